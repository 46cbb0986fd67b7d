"""Ids as spreadsheets and data frames rewrite them."""

import re
from collections.abc import Set
from decimal import Decimal
from functools import cached_property

_WHOLE = re.compile(r"'?(-?\d{1,30})(?:[.,]0+)?")
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:[,. '’\xa0\u202f]\d{3}){1,9})(?:[.,]00?)?")
SCIENTIFIC = re.compile(r"\d(?:[.,](\d{1,20}))?[eE]\+?(\d\d?)")


def numbers_in(cell: str) -> set[int]:
    """The whole numbers that a cell may stand for.

    >>> [sorted(numbers_in(cell)) for cell in ("007", "1,0", "1.2E+01", "1.000", "1.5")]
    [[7], [1], [12], [1, 1000], []]
    """
    numbers = set()
    if found := _WHOLE.fullmatch(cell):
        numbers.add(int(found[1]))
    if found := _GROUPED.fullmatch(cell):
        numbers.add(int(re.sub(r"\D", "", found[1])))
    if SCIENTIFIC.fullmatch(cell) and (value := Decimal(cell.replace(",", "."))) == int(value):
        numbers.add(int(value))
    return numbers


def plain(cell: str) -> str:
    """One spelling for all those of a number, by which columns can be compared."""
    if cell.isdecimal():
        return cell.lstrip("0") or "0"
    return str(min(numbers_in(cell), default=cell)) if cell[:1].isdecimal() else cell


class Ids:
    """The ids of a table, to be found under any spelling of their numbers."""

    def __init__(self, ids: Set[str]) -> None:
        self.ids = ids

    def match(self, cell: str) -> str | None:
        """The id itself, or else the only one that is the same number."""
        if cell in self.ids:
            return cell
        numbers = numbers_in(cell)
        if not numbers or self._are_dotted:
            return None
        found = {str(number) for number in numbers if str(number) in self.ids}
        found.update(id for number in numbers for id in self._respelt.get(number, []))
        return found.pop() if len(found) == 1 else None

    @cached_property
    def _are_dotted(self) -> bool:
        """Beside 1.1, the id 1.0 is a code and no number."""
        dotted = (id for id in self.ids if "." in id and re.fullmatch(r"\d+(\.\d+)+", id))
        return not all(map(numbers_in, dotted))

    @cached_property
    def _respelt(self) -> dict[int, list[str]]:
        respelt: dict[int, list[str]] = {}
        for id in self.ids:
            for number in numbers_in(id) if id[:1] == "0" or not id.isdecimal() else []:
                respelt.setdefault(number, []).append(id)
        return respelt
