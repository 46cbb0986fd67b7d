"""Node names: what counts as one, and how to find a node by its name or label."""

import bisect
import numbers
import unicodedata
from functools import cached_property

Name = str | int


class UnknownNodeError(KeyError, ValueError):
    """The given name picks out no single node. The message lists those that it may mean."""

    def __str__(self) -> str:
        return str(self.args[0])  # a KeyError would quote it


def as_name(value: object) -> Name:
    """``value`` as a plain string or integer, the two kinds that a model file can store."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    raise ValueError(
        f"A node's name must be a string or an integer, got {value!r}. Convert it with str(); "
        "for a root, give no edge to a missing parent."
    )


class Directory:
    """Finds nodes by label, and says what a name that finds none may mean."""

    def __init__(self, names: list[Name], labels: list[str]) -> None:
        self._names, self._labels = names, labels
        self._by_text: dict[str, list[int]] = {}
        for node, (name, label) in enumerate(zip(names, labels, strict=True)):
            for text in {_fold(name), _fold(label)}:
                self._by_text.setdefault(text, []).append(node)

    def find(self, label: object) -> int:
        """The number of the one node that has this label, or this name once written as text."""
        alike = self._by_text.get(_fold(label), [])
        found = [i for i in alike if str(label) in (self._labels[i], str(self._names[i]))]
        if len(found) == 1:
            return found[0]
        if found:
            raise UnknownNodeError(
                f"{len(found):,} nodes have the label {label!r}. Give the name of one: "
                f"{self._list(found)}."
            )
        raise UnknownNodeError(f"There is no node {label!r}. {self._hint(_fold(label))}")

    def _hint(self, text: str) -> str:
        if senses := self._beginning_with(f"{text}.n.") or self._beginning_with(f"{text}.v."):
            return f"Did you mean {self._list(self._nodes(senses), most=40)}?"
        longer = sorted(
            self._beginning_with(text),
            key=lambda other: (other[len(text) :][:1].isalnum(), len(other)),
        )
        if near := longer[:5] or self._resembling(text):
            return f"Did you mean {self._list(self._nodes(near))}?"
        return f"Names look like {self._list([0])}."

    @cached_property
    def _texts(self) -> list[str]:
        return sorted(self._by_text)

    @cached_property
    def _words(self) -> list[str]:
        """Each text without WordNet's ending, which would hide a short word's likeness."""
        return [text.partition(".n.")[0] for text in self._texts]

    def _beginning_with(self, start: str) -> list[str]:
        first, last = (bisect.bisect_left(self._texts, s) for s in (start, start + "\U0010ffff"))
        return self._texts[first:last]

    def _resembling(self, text: str) -> list[str]:
        from rapidfuzz import distance, process

        matches = process.extract(
            text,
            self._texts if ".n." in text else self._words,
            scorer=distance.OSA.normalized_similarity,
            score_cutoff=0.6,
            limit=5,
        )
        return [self._texts[place] for _, _, place in matches]

    def _nodes(self, texts: list[str]) -> list[int]:
        return list(dict.fromkeys(node for text in texts for node in self._by_text[text]))

    def _list(self, nodes: list[int], most: int = 10) -> str:
        shown = [describe(self._names[i], self._labels[i]) for i in nodes[:most]]
        more = f" and {len(nodes) - most:,} more" if len(nodes) > most else ""
        return ", ".join(shown) + more


def describe(name: Name, label: str) -> str:
    """A node in a message: its name, and its label where that says more."""
    return repr(name) if _fold(name).endswith(_fold(label)) else f"{name!r} ({label})"


def _fold(text: object) -> str:
    return unicodedata.normalize("NFKC", str(text)).casefold().replace(" ", "_")
