"""What a fitted placer can say of the hierarchy's own nodes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..._arguments import require_integer
from ..._arrays import Array
from ...embedding.lookups import rows_of_pairs
from ...hierarchy import Name
from ..encoder import Progress
from ..evidence import Evidence
from ..judge import Judge
from ..review.records import Finding
from .auditor import Auditor


class AuditQuestions:
    """The part of `TermPlacer` that audits. Each node is judged with its own links left out."""

    _current: Callable[..., Evidence]
    _judge: Judge
    _settings: dict[str, Any]
    _last_auditor: Auditor | None = None

    def _auditor(self) -> Auditor:
        evidence = self._current()
        if self._last_auditor is None or self._last_auditor.evidence is not evidence:
            self._last_auditor = Auditor(evidence, self._judge, self._settings["random_state"])
        return self._last_auditor

    def missing_parents(self, name: Name, top: int = 10) -> list[tuple[Name, float]]:
        """Nodes that may be a further or a better parent, with scores from 0 to 1, the best first.

        None is an ancestor or a descendant now, or tied to the node by another relation such as
        ``part_of``. There are at most 128. The first call learns from the hierarchy, which takes
        up to a minute.
        """
        require_integer("top", top)
        auditor = self._auditor()
        hierarchy = auditor.evidence.hierarchy
        found, [scores] = auditor.missing(np.array([hierarchy.index(name)]), lambda *_: None)
        order, names = np.argsort(-scores, kind="stable"), hierarchy.names
        best = order[found.cases.valid[0].numpy()[order]][:top]
        return [(names[found.nodes[0, place]], float(scores[place])) for place in best]

    def plausibility(self, pairs: Iterable[Sequence[Name]]) -> Array:
        """For each ``(child, parent)``, a score from 0 to 1 of the direct link. Low means doubtful.

        The link need not be in the hierarchy; if it is, it is left out. One that would close a
        cycle gets 0. The scores rank links, and are no probabilities.
        """
        auditor = self._auditor()
        rows = rows_of_pairs(auditor.evidence.hierarchy, pairs, "plausibility", "parent")
        return auditor.plausibility(rows) if len(rows) else np.zeros(0)

    def audit(self, top: int = 500, *, callback: Progress | None = None) -> list[Finding]:
        """Up to ``top`` each of missing parents, doubtful links, duplicates and shared definitions.

        ``callback`` is as for `fit`.
        """
        require_integer("top", top)
        return self._auditor().findings(top, callback or (lambda *_: None))
