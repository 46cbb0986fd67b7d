"""The parent of each code: 1.2 for 1.2.3, 311 for 3111, and the range 31-33 for 311."""

import itertools
import re
from typing import NamedTuple

_RANGE = re.compile(r"([^-–]+)[-–]([^-–]+)")


class Parents(NamedTuple):
    of: dict[str, str]
    """Roots are left out."""
    orphans: list[str]
    """The codes whose parent seems to be missing."""
    are_numbered: bool
    """Whether dots, dashes or ranges mark the levels, so that none is one by chance."""


def find_parents(codes: list[str]) -> Parents:
    """``codes`` are distinct, and in the file's order."""
    if codes and all(re.fullmatch(r"\d+[.,]0", code) for code in codes):  # numbers, as floats
        whole = {re.sub("[.,]0$", "", code): code for code in codes}
        of, orphans, are_numbered = find_parents(list(whole))
        of = {whole[child]: whole[parent] for child, parent in of.items()}
        return Parents(of, [whole[code] for code in orphans], are_numbered)
    dashed = [code for code in codes if re.search("[-–]", code)]
    ranges = dashed if all(map(_bounds, dashed)) else []
    plain = [code for code in codes if not (ranges and _bounds(code))]
    keys = {code: _segments(code) for code in plain}
    if any(len(key) > 1 for key in keys.values()) and not _nest_within_segments(keys):
        found = _by_segments(keys)
    else:
        found = _with_zeros(plain) or _by_prefix({"".join(keys[code]): code for code in plain})
    inside = {}
    for code in (code for code in codes if ranges and code not in found.of):
        around = [other for other in ranges if other != code and _covers(other, code)]
        if around:  # the narrowest
            inside[code] = max(around, key=lambda one: sum(_covers(o, one) for o in around))
    orphans = [code for code in found.orphans if code not in inside]
    return Parents(found.of | inside, orphans, found.are_numbered or bool(inside))


def _segments(code: str) -> tuple[str, ...]:
    return tuple(re.split("[-–._]", code.rstrip(".")))


def _nest_within_segments(keys: dict[str, tuple[str, ...]]) -> bool:
    """Whether 01.11 lies below 01.1, as in NACE. An outline's 1.11 follows its 1.10 instead."""
    known = set(keys.values())
    long = [key for key in known if len(key) == 2 and len(key[1]) > 1 and key[1].isdecimal()]
    n_counted = sum((top, str(int(last) - 1)) in known for top, last in long)
    n_nested = sum((top, last[:-1]) in known for top, last in long)
    return max(map(len, known)) == 2 and n_counted < 0.9 * len(long) <= n_nested


def _by_segments(keys: dict[str, tuple[str, ...]]) -> Parents:
    codes = {key: code for code, key in keys.items()}
    for key, code in list(codes.items()):  # 1.0 heads 1.1, unless there is a 1
        bare = tuple(reversed(list(itertools.dropwhile(_is_zero, reversed(key)))))
        if bare and codes.setdefault(bare, code) == code:
            keys[code] = bare
    parents, orphans = {}, []
    for code, key in keys.items():
        if above := next((key[:n] for n in range(len(key) - 1, 0, -1) if key[:n] in codes), ()):
            parents[code] = codes[above]
        if len(above) < len(key) - 1:
            orphans.append(code)
    return Parents(parents, orphans, are_numbered=True)


def _is_zero(segment: str) -> bool:
    return not segment.strip("0")


def _with_zeros(codes: list[str]) -> Parents | None:
    """If the first codes are out of order until each gets a zero in front, they have lost it."""
    digits = ["".join(_segments(code)) for code in codes]
    turn = next((i for i in range(1, len(digits)) if digits[i] < digits[i - 1]), 0)
    padded = ["0" + code for code in digits[:turn]] + digits[turn:]
    if not (turn and padded == sorted(padded) and all(map(str.isdecimal, digits))):
        return None
    parents = _by_prefix(dict(zip(padded, codes, strict=True)))
    return None if parents.of.keys().isdisjoint(codes[:turn]) else parents


def _by_prefix(codes: dict[str, str]) -> Parents:
    parents = {
        code: codes[above]
        for key, code in codes.items()
        if (above := next((key[:n] for n in range(len(key) - 1, 0, -1) if key[:n] in codes), ""))
    }
    roots = {key: code for key, code in codes.items() if code not in parents}
    shortest = min(map(len, roots), default=0)
    orphans = [code for key, code in roots.items() if len(key) > shortest]
    return Parents(parents, orphans, are_numbered=False)


def _bounds(code: str) -> tuple[str, str] | None:
    found = _RANGE.fullmatch(code)
    is_range = found and len(found[1]) == len(found[2]) > 1 and found[1] < found[2]
    return (found[1], found[2]) if found and is_range else None


def _covers(outer: str, code: str) -> bool:
    (low, high), ends = _bounds(outer) or ("", ""), _bounds(code) or [code]
    return all(low <= end[: len(low)] <= high and len(end) >= len(low) for end in ends)
