"""What a parent's cell means when it is no id as it stands: a respelt id, a list, or no parent."""

import re
from collections.abc import Collection, Set
from decimal import Decimal
from functools import cached_property

from ..messages import doubt, quote
from .rows import NOTHING
from .words import as_list

_WHOLE = re.compile(r"'?(-?\d{1,30})(?:[.,]0+)?")
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:[,. '’]\d{3}){1,9})(?:[.,]00?)?")
_SCIENTIFIC = re.compile(r"\d(?:[.,](\d{1,20}))?[eE]\+?(\d\d?)")
_BRACKETS = re.compile(r"(?s)[\[({](.*)[\])}]")
_NO_ID = re.compile(r"(?i)#|false|no parent|.*owl[#:]Thing|0+(-0+)+")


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
    if _SCIENTIFIC.fullmatch(cell) and (value := Decimal(cell.replace(",", "."))) == int(value):
        numbers.add(int(value))
    return numbers


def mentioned(cells: Collection[str]) -> set[str]:
    """The cells and their parts, with one spelling for each number, to compare columns by."""
    found = set(cells)
    for cell in list(filter(re.compile(r"[|;,\[]").search, found)):
        found.update(part.strip("[]'\" ") for part in re.split("[|;,]", cell))
    odd = {cell for cell in found if cell[:1] in "0'" or cell[0].isdecimal() != cell.isdecimal()}
    return (found - odd | {str(min(numbers_in(cell), default=cell)) for cell in odd}) - {"0", ""}


class Ids:
    """The nodes that have a row, to be found under any spelling of their numbers.

    ``are_listed`` says that every node should have a row, so that 0 may mean no parent.
    """

    def __init__(self, ids: Set[str], are_listed: bool = False) -> None:
        self.ids, self._are_listed = ids, are_listed

    def match(self, cell: str) -> str | None:
        """The id itself, or else the only one that is the same number."""
        for spelling in cell, " ".join(cell.split()):
            if spelling in self.ids:
                return spelling
        numbers = numbers_in(cell)
        if not numbers or self._are_dotted:
            return None
        found = {str(number) for number in numbers if str(number) in self.ids}
        found.update(id for number in numbers for id in self._respelt.get(number, []))
        return found.pop() if len(found) == 1 else None

    def parents(self, cells: Set[str], is_plural: bool, as_is: bool) -> dict[str, list[str]]:
        """The parents in each cell that is no id. ``is_plural`` if the heading is a plural."""
        odd = sorted(cells - self.ids - {""})
        marks = [mark for mark in "|;\n," if any(mark in cell for cell in odd)]
        marks = [mark for mark in marks if not any(mark in id for id in self.ids)]
        has_plain_ids = not cells.isdisjoint(self.ids)
        found = {}
        for cell in odd:
            if id := self.match(cell):
                found[cell] = [id]
                rounded = _SCIENTIFIC.fullmatch(cell)
                if rounded and int(rounded[2]) > len(rounded[1] or ""):
                    doubt(
                        f"The parent {quote(cell)} may be rounded. Enter it again as text.", as_is
                    )
                if has_plain_ids and len(parts := set(cell.split(","))) > 1 and self.ids >= parts:
                    raise ValueError(
                        f"The parent {quote(cell)} may be one number, or a list of ids. Separate "
                        "ids with |, and write numbers without a comma."
                    )
            elif self._means_none(cell):
                found[cell] = []
            else:
                found[cell] = self._split(cell, cells, marks, is_plural)
                if found[cell] == [cell] and any(map(self.match, _parts(cell, "[|;,]"))):
                    doubt(f"If {quote(cell)} lists several parents, separate them with |.", as_is)
        return found

    def _means_none(self, cell: str) -> bool:
        numbers = numbers_in(cell)
        if numbers == {0} or cell.casefold() in ("root", "top"):  # a name, if it is like the others
            are_numbers = any(map(numbers_in, self.ids))
            return (self._are_listed and are_numbers) or (bool(numbers) and not are_numbers)
        is_placeholder = self._are_listed and bool(_NO_ID.fullmatch(cell))
        return is_placeholder or numbers == {-1} or bool(NOTHING.fullmatch(cell))

    def _split(self, cell: str, known: Set[str], marks: list[str], is_plural: bool) -> list[str]:
        """``marks`` are the separators that stand in no id."""

        def matched(parts: list[str]) -> list[str]:
            return [self.match(part) or part for part in parts]

        if (texts := as_list(cell)) is not None:
            return matched(texts)
        bracketed = _BRACKETS.fullmatch(cell)
        inner = bracketed[1] if bracketed else cell
        has_codes = all(re.search(r"\d", word) for word in inner.split())
        for separator in r"\|", r"[|;\n]", r"[|;,\n]", r"[\s,]" if is_plural or has_codes else ",":
            if all(map(self.match, parts := _parts(inner, separator))) and (parts or bracketed):
                return matched(parts)
        for mark in marks:
            parts = _parts(inner, re.escape(mark))
            is_known = any(part in known or self.match(part) for part in parts)
            if mark == ",":
                is_list = (is_plural or bracketed) and (is_known or bracketed or ", " not in cell)
            else:
                is_list = mark == "|" or is_plural or is_known
            if len(parts) > 1 and is_list:
                return matched(parts)
        return matched([inner.strip()]) if bracketed and is_plural else [cell]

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


def _parts(cell: str, separator: str) -> list[str]:
    return [name for part in re.split(separator, cell) if (name := part.strip())]
