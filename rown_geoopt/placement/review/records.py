"""The records that pass between the placer, the audit, the sheets and the explorer."""

from dataclasses import dataclass
from typing import NamedTuple

from ...hierarchy import Name

NEW_TERM, EXISTING_TERM = "new term", "existing term"
MISSING, DOUBTFUL = "missing parent", "doubtful link"
DUPLICATE, SHARED_DEFINITION = "duplicate", "shared definition"
KINDS = NEW_TERM, EXISTING_TERM, MISSING, DOUBTFUL, DUPLICATE, SHARED_DEFINITION


@dataclass(frozen=True)
class Finding:
    """Something for a curator to look at.

    Attributes
    ----------
    kind : str
        ``"missing parent"``, ``"doubtful link"``, ``"duplicate"`` or ``"shared definition"``.
    score : float
        From 0 to 1. It ranks the findings of one kind, the highest first, and is no probability.
    node : Name
    doubted : Name or None
        The parent in a doubtful link.
    suggested : Name
        The missing parent, the better parent, the duplicate to keep, or the other node that has
        the definition.
    evidence : str
        In sentences.
    probability, doubted_probability : float or None
        That the suggested node, or the doubted one, is the parent, going by the node's text.
    """

    kind: str
    score: float
    node: Name
    doubted: Name | None
    suggested: Name
    evidence: str
    probability: float | None = None
    doubted_probability: float | None = None


class Mention(NamedTuple):
    """A node as a sheet names it: by its id, by its label, or by both."""

    id: str
    label: str = ""
    probability: float | None = None
    """That it is the parent."""

    @classmethod
    def of(cls, name: Name, probability: float | None = None) -> "Mention":
        """By a name that no spreadsheet has touched, which the repeat as its label says."""
        return cls(str(name), str(name), None if probability is None else float(probability))


class Suggestion(NamedTuple):
    """A change to a hierarchy, for a curator to judge. It is one row of a sheet."""

    place: str
    """Where it stands, for a message: "Line 7"."""
    kind: str
    node: Mention
    """For a new term, its name."""
    candidates: list[Mention]
    """The parents to choose among, or the node that may be the same."""
    doubted: Mention | None = None
    score: float | None = None
    text: str = ""
    """A new term's definition, or a finding's evidence."""
    synonyms: tuple[str, ...] = ()
    status: str = ""
    """That of a `Placement`, such as "fits nowhere"."""
    present_parents: str = ""
    """The labels of the node's parents when the change was suggested, as `joined` gives them."""
    differs_from: tuple[str, ...] = ()
    """The ids of the nodes that have a new term's name and, the curator says, another meaning."""


def joined(texts: list[str] | tuple[str, ...]) -> str:
    """Several texts in one cell."""
    return " | ".join(texts)
