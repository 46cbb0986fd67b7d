"""Node names: what counts as one, and how to find a node by its name or its words."""

import bisect
import functools
import numbers
import re
import textwrap
import unicodedata
from collections.abc import Sequence

from .words import Words

Name = str | int

_Ids = dict[str, list[tuple[int, str]]]
"""By the short form of an id: each node that has such an id, and how it spells it."""
_ID = re.compile(r"[A-Za-z][\w.-]*[:_]\S+|#\S+")
_SENSES = 40
_CAMEL, _GAP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])"), re.compile(r"[\s_'’]+|(?<=\D)-(?=\w)")
_IRREGULAR = {"children": "child", "feet": "foot", "mice": "mouse", "teeth": "tooth"}
_ENDINGS = [
    (re.compile(r"(kn|w|^l)ives$"), r"\1ife"),
    (re.compile(r"(?<=\w\w[^s\W\d])s$|(?<=\w\w[iu])ses?$"), ""),
    (re.compile(r"(?<=\w\w)ie$"), "y"),
    (re.compile(r"(l|ea|oa|ar)ve$"), r"\1f"),
    (re.compile(r"(?<=\w\w[sxzho])e$"), ""),
    (re.compile(r"(^|\w\w)men$"), r"\1man"),
]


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
    """Finds nodes by label, id or synonym, and says what a name that finds none may mean."""

    def __init__(self, names: list[Name], labels: list[str], words: Words | None = None) -> None:
        self._names, self._labels = names, labels
        self._definitions, self._synonyms, self._former_ids = (
            (words or {}).get(kind, []) for kind in ("definitions", "synonyms", "former_ids")
        )
        self._by_text: dict[str, list[int]] = {}
        for node, (name, label) in enumerate(zip(names, labels, strict=True)):
            for text in {_fold(name), _fold(label), *map(_fold, self._synonyms_of(node))}:
                self._by_text.setdefault(text, []).append(node)

    def find(self, word: object) -> int:
        """The one node that has this label, or else this id, however spelt, or this synonym."""
        text, alike = str(word), self._by_text.get(_fold(word), [])
        if found := [i for i in alike if text in (self._labels[i], str(self._names[i]))]:
            return self._only(found, "have the label", word)
        found = self._with_id(text)
        is_synonym = any(_plain(text) in map(_plain, self._synonyms_of(i)) for i in alike)
        if is_synonym or (self._synonyms and len(alike) > 1 and not found):
            found += alike  # capitals do not tell senses apart: "mars" may well mean the planet
        if found:
            return self._only(list(dict.fromkeys(found)), "go by", word)
        raise UnknownNodeError(f"There is no node {word!r}. {self._hint(_fold(word))}")

    def _synonyms_of(self, node: int) -> tuple[str, ...]:
        return self._synonyms[node] if self._synonyms else ()

    def _with_id(self, text: str) -> list[int]:
        """An IRI also finds a short id, but no IRI of another address that ends as it does."""
        live, former = (ids.get(_short(text), []) for ids in self._by_id)
        for entries in live, former:
            exact = [node for node, id in entries if id == text]
            near = [node for node, id in entries if not (_is_iri(id) and _is_iri(text))]
            if exact or near:
                return exact or near
        return []

    @functools.cached_property
    def _by_id(self) -> tuple[_Ids, _Ids]:
        live: _Ids = {}
        former: _Ids = {}
        for node, name in enumerate(self._names):
            if isinstance(name, str) and _ID.fullmatch(name):
                live.setdefault(_short(name), []).append((node, name))
        for node, ids in enumerate(self._former_ids):
            for id in ids:
                former.setdefault(_short(id), []).append((node, id))
        return live, former

    def _only(self, nodes: list[int], claim: str, word: object) -> int:
        if len(nodes) == 1:
            return nodes[0]
        start = f"{len(nodes):,} nodes {claim} {word!r}. Give the name of one:"
        if not self._definitions:
            raise UnknownNodeError(f"{start} {self._list(nodes)}.")
        names = {node: _fold(self._names[node]) for node in nodes}
        nodes = sorted(nodes, key=lambda i: (not names[i].startswith(f"{_fold(word)}."), names[i]))
        more = [f"and {len(nodes) - _SENSES:,} more"] if len(nodes) > _SENSES else []
        raise UnknownNodeError("\n  ".join([start, *map(self._sense, nodes[:_SENSES]), *more]))

    def _sense(self, node: int) -> str:
        title, text = self._title(node), self._definitions[node]
        start = next(iter(textwrap.wrap(line := one_line(text), 60)), "")
        return f"{title}: {start}{'...' * (start != line)}" if start else title

    def _hint(self, text: str) -> str:
        if senses := self._beginning_with(f"{text}.n.") or self._beginning_with(f"{text}.v."):
            return f"Did you mean {self._list(self._nodes(senses), most=_SENSES)}?"
        longer = sorted(
            self._beginning_with(text),
            key=lambda other: (other[len(text) :][:1].isalnum(), len(other)),
        )
        if near := longer[:5] or self._resembling(text):
            return f"Did you mean {self._list(self._nodes(near), texts=near)}?"
        return f"Names look like {self._list([0])}."

    @functools.cached_property
    def _texts(self) -> list[str]:
        return sorted(self._by_text)

    @functools.cached_property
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

    def _list(self, nodes: list[int], most: int = 10, texts: Sequence[str] = ()) -> str:
        shown = [self._title(node, texts) for node in nodes[:most]]
        more = f" and {len(nodes) - most:,} more" if len(nodes) > most else ""
        return ", ".join(shown) + more

    def _title(self, node: int, texts: Sequence[str] = ()) -> str:
        """With the synonym by which it is one of ``texts``, if its name does not show that."""
        name, label = self._names[node], self._labels[node]
        shown = {_fold(name).partition(".n.")[0], _fold(label)}
        reasons = [word for word in self._synonyms_of(node) if _fold(word) in texts]
        if reasons and shown.isdisjoint(texts):
            return f"{describe(name, label)} for {reasons[0]!r}"
        return describe(name, label)


def describe(name: Name, label: str) -> str:
    """A node in a message: its name, and its label where that says more."""
    return repr(name) if _fold(name).endswith(_fold(label)) else f"{name!r} ({label})"


def one_line(text: str) -> str:
    """A file's text for a terminal, which would obey its line breaks and control characters."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", " ".join(text.split()))


def spelling_key(text: str) -> str:
    """One key for a name's spellings: singular or plural, in any case, with or without spaces.

    >>> {spelling_key(text) for text in ("ClawHammer", "claw hammers", "Claw-hammer")}
    {'clawhammer'}
    """
    spaced = _CAMEL.sub(" ", unicodedata.normalize("NFKC", text)).casefold()
    return "".join(map(_stem, _GAP.split(spaced)))


@functools.lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    """What an English noun shares with its plural. It need not be a word: horses gives hors."""
    word = _IRREGULAR.get(word, word)
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word


def _is_iri(id: str) -> bool:
    return "://" in id or id.startswith("#")


def _short(id: str) -> str:
    """``SO_0000704``, for that, for ``SO:0000704`` and for an IRI that ends in either."""
    return (re.split("[/#]", id.rstrip("/#"))[-1] if _is_iri(id) else id).replace(":", "_")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace(" ", "_")


def _fold(text: object) -> str:
    return _plain(str(text)).casefold()
