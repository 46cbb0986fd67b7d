"""What there is to draw: points, with what is known of each."""

import dataclasses
import os
import re
from collections import Counter
from typing import Any, Self

import numpy as np
import torch

import rown_geoopt as rg

from .._arguments import require_choice, require_integer
from ..hierarchy.names import Directory
from ..io.models import holds_model
from ..reduction import Result, methods
from ..reduction.spaces import as_cloud, as_matrix, guess_space, is_planar, take_rows
from .branches import top_branches
from .checks import as_edges

_SYNSET = re.compile(r"(.+)\.[nvars]\.\d\d")
_SAMPLE_FOR_MEDOID = 2000


@dataclasses.dataclass(frozen=True)
class Scene:
    """Points to lay out and draw. Get one from `read` or `from_model`, or fill in the fields."""

    points: np.ndarray
    input_space: str = "poincare"
    """``"poincare"``, ``"lorentz"`` or ``"euclidean"``, as in `COSNE`."""
    k: float = 1.0
    """The points' space has curvature -1/k."""
    names: list[str] | None = None
    """The text to show for each point."""
    colorings: dict[str, Any] = dataclasses.field(default_factory=dict)
    """Classes or numbers, one for each point, under their titles. The first is the default."""
    root: int | None = None
    """The row to hold at the centre."""
    importance: np.ndarray | None = None
    """Decides which names and edges are shown first."""
    edges: np.ndarray | None = None
    """Pairs of rows: a child and its parent."""
    model: "rg.HierarchyEmbedding | None" = None
    """The model whose nodes are the rows."""

    def __post_init__(self) -> None:
        as_cloud(self.points, self.input_space, self.k, name="the points")
        object.__setattr__(self, "points", as_matrix(self.points))

    def __len__(self) -> int:
        return self.points.shape[0]

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        input_space: str | None = None,
        k: float | None = None,
        **columns: Any,
    ) -> Self:
        """From a saved model, or from a file that `rown_geoopt.io.read_points` takes.

        The points' space is guessed unless given; ``columns`` go to the reader.
        """
        if holds_model(path, input_space=input_space, k=k, **columns):
            return cls.from_model(rg.HierarchyEmbedding.load(path))
        return cls._from_points(rg.io.read_points(path, **columns), input_space, k)

    @classmethod
    def _from_points(cls, points: "rg.io.Points", input_space: str | None, k: float | None) -> Self:
        (X, names, labels), k = points, 1.0 if k is None else k
        colorings = {} if labels is None else {"label": labels}
        return cls(X, input_space or guess_space(X, k), k, names, colorings)

    @classmethod
    def from_model(cls, model: "rg.HierarchyEmbedding") -> Self:
        """A fitted model's means, coloured by branch, depth or spread."""
        hierarchy, table = model.hierarchy_, model.table_
        names = [_readable(label) for label in hierarchy.labels]
        branch = top_branches(hierarchy).tolist()
        repeats = Counter(names[top] for top in set(branch) - {-1})
        titles = {
            top: names[top] if repeats[names[top]] == 1 else str(hierarchy.names[top])
            for top in set(branch) - {-1}
        }
        colorings = {
            "branch": [titles.get(top) for top in branch],
            "depth": hierarchy.depth.astype(float),
            "spread": model.spread(hierarchy.names),
        }
        roots = np.flatnonzero(hierarchy.depth == 0)
        return cls(
            model.loc_.detach().cpu().numpy().copy(),
            table.members.space.name,
            names=names,
            colorings=colorings,
            root=int(roots[0]) if len(roots) == 1 else None,
            importance=hierarchy.n_descendants,
            edges=hierarchy.edges,
            model=model,
        )

    @property
    def is_planar(self) -> bool:
        """Whether the points can be drawn as they are."""
        return is_planar(self.points, self.input_space)

    def find(self, text: str) -> int:
        """The row of a name; of the most central point with a label; or of that number, from 0."""
        if self.model is not None:
            return self.model.hierarchy_.index(text)
        names, labels = self.names or [], list(self.colorings.get("label", []))
        if text in names:
            return names.index(text)
        if text in labels:
            rows = torch.tensor([row for row, label in enumerate(labels) if label == text])
            members = as_cloud(self.points, self.input_space, self.k)[rows[:_SAMPLE_FOR_MEDOID]]
            return int(rows[members.as_distance(members.separations(members)).sum(1).argmin()])
        if text.isdecimal() and int(text) < len(self):
            return int(text)
        if known := list(dict.fromkeys(names + labels)):
            return self.find(known[Directory(list(known), known).find(text)])  # or suggest some
        raise ValueError(
            f"The points have no names, so {text!r} must be a row's number, from 0 to "
            f"{len(self) - 1:,}."
        )

    def coloring(self, title: str | None = None) -> tuple[str, Any]:
        """The title and values of one of `colorings`, by default the first if there is one."""
        if title is None:
            return next(iter(self.colorings.items()), ("", None))
        if not self.colorings:
            raise ValueError(f"Cannot colour by {title!r}: these points have no labels.")
        require_choice("color", title, self.colorings)
        return title, self.colorings[title]

    def rooted_at(self, text: str) -> Self:
        """The scene with the row that `find` gives as its root."""
        return dataclasses.replace(self, root=self.find(text))

    def sample(self, size: int, random_state: int = 0, *, by_importance: bool = False) -> Self:
        """At most ``size`` random points with the root among them, without edges or model.

        ``by_importance`` takes the most important ones, draws only among equals, and keeps their
        edges. Of a model, that is the top of its hierarchy: each node comes with its ancestors.
        """
        require_integer("size", size, least=2)
        if size >= len(self):
            return self
        is_other = np.arange(len(self)) != self.root
        keys = [np.random.default_rng(random_state).random(len(self))]
        if by_importance and self.importance is not None:
            keys.append(-np.asarray(self.importance, dtype=float))
        rows, edges = np.sort(np.lexsort([*keys, is_other])[:size]), None
        if by_importance and self.edges is not None:
            edges = as_edges(self.edges, len(self))
            edges = rows.searchsorted(edges[np.isin(edges, rows).all(1)])

        def take(values: Any) -> Any:
            return None if values is None else [values[row] for row in rows]

        return type(self)(
            take_rows(self.points, self.input_space, rows),
            self.input_space,
            self.k,
            take(self.names),
            {title: take(values) for title, values in self.colorings.items()},
            None if self.root is None else int(rows.searchsorted(self.root)),
            None if self.importance is None else self.importance[rows],
            edges,
        )

    def lay_out(self, method: str | None = None, **settings: Any) -> Result:
        """Run one of `rown_geoopt.reduction.METHODS`, or ``"none"`` to keep planar points.

        The default is ``"none"`` for points of the hyperbolic plane, and ``"cosne"`` for others.
        """
        given: dict[str, Any] = {"input_space": self.input_space, "k": self.k, "root": self.root}
        return methods.lay_out(self.points, method, **given | settings)


def _readable(label: str) -> str:
    """A synset's name as its words: ``sea_lion.n.01`` is ``sea lion``."""
    synset = _SYNSET.fullmatch(label)
    return synset[1].replace("_", " ") if synset else label
