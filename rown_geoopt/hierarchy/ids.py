"""The style of a hierarchy's names, and new names in that style."""

import itertools
import re
import string
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from .names import Name

_SERIAL = re.compile(r"(\S*[^\d\s]|)([0-9]{1,30})")
_UUID = re.compile(r"(.*)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SAMPLE = 1000
_SLUGS: list[Callable[[list[str]], str]] = [
    lambda words: "-".join(words).lower(),
    lambda words: "_".join(words).lower(),
    lambda words: "_".join(words).upper(),
    "_".join,
    lambda words: "".join(word[0].upper() + word[1:] for word in words),
    lambda words: "".join(words[:1]).lower() + "".join(map(str.capitalize, words[1:])),
]
"""The ways in which people make an id of a label's words."""


def last_serial(names: Sequence[Name], others: Iterable[str] = ()) -> str | None:
    """The highest of the names and ``others``, if the names count on from a common prefix.

    >>> last_serial(["SO:0012", "SO:0007", "BFO:0099"], ["SO:0013"])
    'SO:0013'
    """
    sample = [_SERIAL.fullmatch(str(name)) for name in names[:: len(names) // _SAMPLE + 1]]
    prefixes = Counter(found[1] for found in sample if found)
    if 2 * prefixes.total() <= len(sample) or 2 * len(prefixes) > prefixes.total() + 1:
        return None
    prefix = prefixes.most_common(1)[0][0]
    ids = map(_SERIAL.fullmatch, map(str, itertools.chain(names, others)))
    return max((id for id in ids if id and id[1] == prefix), key=lambda id: int(id[2]))[0]


def path_separator(links: Sequence[tuple[str, str]]) -> str | None:
    """What stands between the levels, if most children's names are paths through their parents.

    >>> path_separator([("Toys > Dolls", "Toys"), ("Toys > Kites", "Toys")])
    ' > '
    """
    steps = (child[len(parent) :] for child, parent in links if child.startswith(parent))
    pattern = re.compile(r"(\s*(?:[>/\\|;→›»]+|::)\s*)(?!\d+$).")
    return _usual((found[1] for found in map(pattern.match, steps) if found), len(links))


class Namer:
    """Names new nodes as the old ones are named: by path, code, serial number or label."""

    def __init__(
        self, names: list[Name], labels: list[str], links: list[tuple[str, str]], used: list[str]
    ) -> None:
        """``links`` are the names of children and parents, and ``used`` the retired ids."""
        self._names, self._labels, self._links = names, labels, links
        self._taken = {*map(str, names), *used}
        self._last = last_serial(names, used)
        self.separator = path_separator(links)
        self._is_padded = len({len(str(name)) for name in names}) == 1
        steps = [self._step(*link) for link in links]
        self._is_coded = 10 * sum(map(bool, steps)) >= 8 * len(links) > 8

    def name(self, label: str, parent: Name) -> Name:
        """A name that is not yet taken."""
        name = next((n for n in self._choices(label, str(parent)) if n not in self._taken), None)
        if name is None:
            raise ValueError(
                f"The new node {label!r} would have a name that another node has, or once had. "
                "Give it a label of its own."
            )
        self._taken.add(name)
        return int(name) if isinstance(parent, int) and re.fullmatch(r"[1-9]\d*", name) else name

    def _choices(self, label: str, parent: str) -> Iterable[str]:
        if self.separator:
            return [parent + self.separator + label]
        if self._is_coded:
            return self._codes(parent)
        if self._last and (last := _SERIAL.fullmatch(self._last)):
            return (last[1] + str(n).zfill(len(last[2])) for n in itertools.count(int(last[2]) + 1))
        pairs = list(zip(map(str, self._names), self._labels, strict=True))[:_SAMPLE]
        if 2 * sum(name == text for name, text in pairs) > len(pairs):
            return [label]
        name = _spelt_like(pairs, label, parent)
        return itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))

    def _stem(self, code: str) -> str:
        """Without the zeros that pad all codes to one length."""
        return code.rstrip("0") if self._is_padded else code

    def _step(self, child: str, parent: str) -> re.Match[str] | None:
        """The mark and the digits that a child's code adds to its parent's."""
        child, parent = self._stem(child), self._stem(parent)
        is_below = child.startswith(parent)
        return re.fullmatch(r"(\W?)([0-9]{1,9})", child[len(parent) :]) if is_below else None

    def _codes(self, parent: str) -> Iterator[str]:
        """Those after the last child's, then those before it, and then ones with a letter."""
        stem, width = self._stem(parent), len(parent) * self._is_padded
        children = [child for child, above in self._links if above == parent]
        if children and not any(child.startswith(stem) for child in children):  # as in 31-33
            stem = self._stem(max(children))[:-1]
        steps = [step for child in children if (step := self._step(child, stem))]
        start = max((int(step[2]) for step in steps), default=0)
        if not steps:  # the children of a code of about this length show the form
            coded = (link for link in self._links if self._step(*link))
            like = min(coded, key=lambda link: abs(len(self._stem(link[1])) - len(stem)))
            steps = [step for step in [self._step(*like)] if step]
        mark, digits = steps[0][1], min(len(step[2]) for step in steps)
        later = itertools.count(start + 1) if mark else range(start + 1, 10**digits)
        for number in itertools.chain(later, range(1, start)):
            yield (stem + mark + str(number).zfill(digits)).ljust(width, "0")
        for length in itertools.count(1):
            yield from (stem + letter * length for letter in string.ascii_uppercase)


def _spelt_like(pairs: list[tuple[str, str]], label: str, parent: str) -> str:
    """An id like those of these names and labels: a UUID, or the label's words after a prefix."""
    prefix = _usual((found[1] for name, _ in pairs if (found := _UUID.fullmatch(name))), len(pairs))
    if prefix is not None:
        return prefix + str(uuid.uuid5(uuid.NAMESPACE_URL, f"{parent}/{label}"))

    def slug(spell: Callable[[list[str]], str], text: str) -> str:
        return spell(re.findall(r"[^\W_]+", text)) or "node"

    best = max(_SLUGS, key=lambda way: sum(name.endswith(slug(way, text)) for name, text in pairs))
    prefix = _usual((re.sub(r"[^/#:]*$", "", name) for name, _ in pairs), len(pairs))
    return (prefix or "") + slug(best, label)


def _usual(values: Iterable[str], n_all: int) -> str | None:
    """The value that more than half of ``n_all`` things have, if any."""
    return next((value for value, n in Counter(values).most_common(1) if 2 * n > n_all), None)
