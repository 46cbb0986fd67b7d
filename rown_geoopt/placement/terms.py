"""The words of a term, and the texts that the encoder reads."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

from ..hierarchy import Hierarchy

_SYNSET = re.compile(r"(.+)\.[nvasr]\.\d\d")
_WORD = re.compile(r"(?<!\S)(?!\S*\d)\S*[^\W\d]")
"""A stretch without spaces that has a letter, and no digit."""
_NAMES_LENGTH = 60
"""Characters of names before the definition, which a long list of them would crowd out."""
_LONGEST = 1000
"""Characters of a text that are kept: more than the encoder reads."""


class Words(NamedTuple):
    """What is known of a node or of a new term."""

    names: tuple[str, ...]
    """At least one; the first is the usual one."""
    definition: str

    @classmethod
    def of(cls, name: str, definition: str = "", synonyms: Iterable[str] = ()) -> "Words":
        """Tidy the words. WordNet's ``hot_dog.n.01`` is read as ``hot dog``."""
        synset = _SYNSET.fullmatch(name)
        names = (_tidy(text) for text in (synset[1] if synset else name, *synonyms))
        spellings = {text.casefold(): text for text in names if text}
        return cls(tuple(spellings.values()) or ("",), _tidy(definition))

    @property
    def text(self) -> str:
        """The first few names, and the definition."""
        names = self.names[0]
        for name in self.names[1:]:
            if len(names) + len(name) < _NAMES_LENGTH:
                names += f", {name}"
        return ": ".join(filter(None, (names, self.definition)))


def _tidy(text: str) -> str:
    plain = " ".join(text.replace("_", " ").split())[:_LONGEST]
    return plain.encode(errors="replace").decode()  # a tokenizer refuses a lone surrogate


def words_of(hierarchy: Hierarchy) -> list[Words]:
    """The words of each node."""
    return list(map(Words.of, hierarchy.labels, hierarchy.definitions, hierarchy.synonyms))


def checked_words(hierarchy: Hierarchy) -> list[Words]:
    """As `words_of`, but refuses a hierarchy whose nodes mostly have only a number or a code."""
    words = words_of(hierarchy)
    wordless = [some.text for some in words if not _WORD.search(some.text)]
    if 2 * len(wordless) > len(words):
        raise ValueError(
            f"{len(wordless):,} of the {len(words):,} nodes have only a number or a code, such as "
            f"{wordless[0]!r}, so there is no text to compare a term with. Give the hierarchy "
            "labels or definitions, and fit the model again."
        )
    return words


def require_probability(name: str, value: float | None) -> None:
    if value is not None and (isinstance(value, bool | str) or not 0 <= value <= 1):
        raise ValueError(f"{name} must be a probability from 0 to 1, such as 0.9; got {value!r}.")


class Term(NamedTuple):
    """A term as the user gave it."""

    name: str
    definition: str = ""
    synonyms: tuple[str, ...] = ()


def as_terms(terms: Iterable[str | Sequence[Any]]) -> list[Term]:
    if isinstance(terms, str | bytes | Mapping) or hasattr(terms, "columns"):
        raise TypeError(
            f"place takes a list of terms, got a {type(terms).__name__}. Write [name] or "
            "[(name, definition)]; from a dict, pass its .items(); from a data frame, "
            "frame[[name, definition]].to_numpy()."
        )
    return [_as_term(term, number) for number, term in enumerate(terms, 1)]


def blank_if_missing(cell: Any) -> Any:
    """None, NaN and ``pandas.NA`` mean that there is no text."""
    is_missing = not isinstance(cell, Iterable) and str(cell) in ("None", "nan", "<NA>", "NaT")
    return "" if is_missing else cell


def _as_term(given: Any, number: int) -> Term:
    is_row = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | Set)
    parts: list[Any] = list(given) if is_row else [given]
    filled = list(map(blank_if_missing, parts)) + [""] * (3 - len(parts))
    name, definition, synonyms, *rest = filled
    others = list(map(blank_if_missing, synonyms)) if isinstance(synonyms, Iterable) else [synonyms]
    others = [synonyms] if isinstance(synonyms, str) else others
    if rest or not all(isinstance(text, str) for text in (name, definition, *others)):
        raise ValueError(
            f"Term {number} is {reprlib.repr(given)}. Give a name, (name, definition) or "
            "(name, definition, synonyms), all as text."
        )
    if not (_tidy(name) or _tidy(definition)):
        raise ValueError(f"Term {number} is empty. Give it a name, or leave it out.")
    return Term(name.strip(), definition.strip(), tuple(filter(None, map(str.strip, others))))
