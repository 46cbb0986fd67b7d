"""The parent of each code: 1.2 for 1.2.3, 311 for 3111, 1100 for 1110, and 31-33 for 311."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_RANGE = re.compile(r"([^-–]+)[-–]([^-–]+)")


class Parents(NamedTuple):
    of: dict[str, str]
    """Roots are left out."""
    orphans: list[str]
    """The codes whose parent seems to be missing."""
    are_numbered: bool = False
    """Whether dots, dashes or ranges mark the levels, so that none is one by chance."""


def find_parents(codes: list[str]) -> Parents:
    """``codes`` are distinct, and in the file's order."""
    if all(re.fullmatch(r"\d+[.,]0", code) for code in codes):  # whole numbers, as floats
        whole = {code[:-2]: code for code in codes}
        of, orphans, _ = find_parents(list(whole))
        return Parents({whole[a]: whole[b] for a, b in of.items()}, [whole[a] for a in orphans])
    letters = [code for code in codes if code.rstrip(".").isalpha()]
    others = [code for code in codes if not code.rstrip(".").isalpha()]
    begins_with_letter = codes[:1] == letters[:1]
    if begins_with_letter and others and not others[0].startswith(codes[0].rstrip(".")):
        return _in_sections(codes, set(letters), find_parents(others))
    padded, found = _by_padding(codes), _by_marks(codes)
    has_long_ends = found.are_numbered and len(_segments(codes[0])[-1]) > 2  # as 11-1011 has
    if padded.of and len(padded.of) + has_long_ends > len(found.of):
        return padded
    above = _by_padding([code for code in codes if code not in found.of])  # as 510 is, of 512.5
    return found._replace(of=found.of | above.of) if found.are_numbered else found


def _in_sections(codes: list[str], letters: set[str], found: Parents) -> Parents:
    """A section such as NACE's A holds the codes that follow it."""
    of, section = dict(found.of), ""
    for code in codes:
        if code in letters:
            section = code
        elif code not in found.orphans:
            of.setdefault(code, section)
    return Parents(of, found.orphans + sorted(letters - set(of.values())), found.are_numbered)


def _by_marks(codes: list[str]) -> Parents:
    dashed = [code for code in codes if re.search("[-–]", code)]
    ranges = dashed if all(map(_bounds, dashed)) and len(dashed) < 5000 else []
    keys = {code: _segments(code) for code in codes if not (ranges and _bounds(code))}
    if any(len(key) > 1 for key in keys.values()) and not _nest_within_segments(keys):
        found = _by_segments(keys)
    else:
        digits = {"".join(key): code for code, key in keys.items()}
        found = _with_lost_zeros(digits) or _by_prefix(digits)
    inside = {}
    for code in (code for code in codes if ranges and code not in found.of):
        around = [other for other in ranges if other != code and _covers(other, code)]
        if around:  # the narrowest
            inside[code] = max(around, key=lambda one: sum(_covers(o, one) for o in around))
    orphans = [code for code in found.orphans if code not in inside]
    return Parents(found.of | inside, orphans, found.are_numbered or bool(inside))


def _segments(code: str) -> tuple[str, ...]:
    return tuple(re.split("[-–._ ]", code.rstrip(".")))


def _nest_within_segments(keys: dict[str, tuple[str, ...]]) -> bool:
    """Whether 01.11 lies below 01.1, as in NACE. An outline's 1.11 follows its 1.10 instead."""
    known = set(keys.values())
    long = [key for key in known if len(key) == 2 and len(key[1]) > 1 and key[1].isdecimal()]
    n_counted = sum((top, str(int(last) - 1)) in known for top, last in long)
    unlike = [(top, last) for top, last in long if len(top) > 1 or last != "10"]
    n_nested = sum((top, last[:-1]) in known for top, last in unlike)
    tops = {key[0] for key in known}
    are_tops_nested = 2 * sum(top[:-2] in tops and len(top) > 3 for top in tops) >= len(tops)
    return are_tops_nested or (
        max(map(len, known)) == 2 and n_counted < 0.9 * len(long) <= n_nested
    )


def _by_segments(keys: dict[str, tuple[str, ...]]) -> Parents:
    codes = {key: code for code, key in keys.items()}
    for key, code in list(codes.items()):  # 1.0 heads 1.1, unless there is a 1
        while len(key) > 1 and not key[-1].strip("0"):
            key = key[:-1]
        if codes.setdefault(key, code) == code:
            keys[code] = key
    parents, orphans = {}, []
    for code, key in keys.items():
        if above := next((key[:n] for n in range(len(key) - 1, 0, -1) if key[:n] in codes), ()):
            parents[code] = codes[above]
        if len(above) < len(key) - 1:
            orphans.append(code)
    return Parents(parents, orphans, are_numbered=True)


def _with_lost_zeros(codes: dict[str, str]) -> Parents | None:
    """If the first codes are out of order until each gets a zero in front, they have lost it."""
    digits = list(codes)
    turn = next((i for i in range(1, len(digits)) if digits[i] < digits[i - 1]), 0)
    mended = ["0" + code for code in digits[:turn]] + digits[turn:]
    if not (turn and mended == sorted(mended) and all(map(str.isdecimal, digits))):
        return None
    parents = _by_prefix(dict(zip(mended, codes.values(), strict=True)))
    return None if parents.of.keys().isdisjoint(list(codes.values())[:turn]) else parents


def _by_prefix(codes: dict[str, str]) -> Parents:
    parents = {
        code: codes[above]
        for key, code in codes.items()
        if (above := next((key[:n] for n in range(len(key) - 1, 0, -1) if key[:n] in codes), ""))
    }
    roots = {key: code for key, code in codes.items() if code not in parents}
    shortest = min(map(len, roots), default=0)
    return Parents(parents, [code for key, code in roots.items() if len(key) > shortest])


def _by_padding(codes: list[str]) -> Parents:
    """Codes of one length, whose final zeros stand for the levels below them."""
    has_checks = all(re.fullmatch(r"\d{4,}-\d", code) for code in codes)  # as in CPV's 03000000-1
    digits = ["".join(_segments(code[:-2] if has_checks else code)) for code in codes]
    width = max(map(len, digits), default=0)
    full = {key.zfill(width): code for key, code in zip(digits, codes, strict=True)}
    is_even = 3 * sum(len(key) == width for key in digits) >= 2 * len(digits)  # zeros may be lost
    if not (is_even and len(full) == len(codes) and any(key.endswith("00") for key in full)):
        return Parents({}, [])

    def share_with_row(keys: Iterable[str]) -> float:
        found = [key.ljust(width, "0") in full for key in keys]
        return sum(found) / len(found) if found else 1.0

    bare = {key: key.rstrip("0") for key in full}
    top = next(n for n in range(1, width + 1) if share_with_row({k[:n] for k in full}) >= 0.75)
    even = [key for key in bare.values() if len(key) > 2 and len(key) % 2 == 0]
    counts_in_pairs = 10 * sum(key[-2] == "0" for key in even) > len(even)  # as 01, 02, ... do
    has_pairs = counts_in_pairs or share_with_row(key[:-1] for key in even) < 0.5
    step = 2 if width >= 6 and width % 2 == 0 and has_pairs else 1
    sizes = {key: max(top, len(bare[key]) + -len(bare[key]) % step) for key in full}
    return _by_prefix({key[: sizes[key]]: code for key, code in full.items()})


def _bounds(code: str) -> tuple[str, str] | None:
    found = _RANGE.fullmatch(code)
    low, high = found.groups() if found else ("", "")
    is_range = len(low) == len(high) > 1 and low < high and low.isdecimal() == high.isdecimal()
    return (low, high) if is_range else None


def _covers(outer: str, code: str) -> bool:
    (low, high), ends = _bounds(outer) or ("", ""), _bounds(code) or [code]
    return all(low <= end[: len(low)] <= high and len(end) >= len(low) for end in ends)
