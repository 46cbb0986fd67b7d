"""What a parent's cell means when it is no id as it stands: a respelt one, or a list."""

import re

from ..messages import quote, some, warn
from .ids import SCIENTIFIC, Ids
from .word_columns import as_list

_BRACKETS = re.compile(r"(?s)[\[({](.*)[\])}]")


def resolve(
    pairs: list[tuple[str, str]], ids: Ids, is_plural: bool, has_exact: bool
) -> dict[str, list[str]]:
    """The parents that the cell of each ``(child, cell)`` pair names, though it is no id.

    ``is_plural`` says that the header speaks of several, ``has_exact`` that other cells are ids.
    """
    cells = sorted({cell for _, cell in pairs})
    numbers = {cell: id for cell in cells if (id := ids.match(cell))}
    for child, cell in pairs:  # 00 may lie below 0
        if numbers.get(cell) == child and (child + cell).isdecimal():
            del numbers[cell]
    if has_exact:
        _leave_lists(numbers, ids)
    _mention_rounded(list(numbers))
    marks = [mark for mark in "|;\n," if any(mark in cell for cell in cells)]
    marks = [mark for mark in marks if not any(mark in id for id in ids.ids)]
    known, parents, doubtful = set(cells), {}, []
    for cell in cells:
        parts = [numbers[cell]] if cell in numbers else _split(cell, ids, known, marks, is_plural)
        parents[cell] = parts
        if parts == [cell] and any(
            ids.match(part) for part in _parts(cell, "[|;,]") if part != cell
        ):
            doubtful.append(cell)
    if doubtful:
        warn(
            f"Each of these was read as one parent, though a part of it is an id: {some(doubtful)}"
            ". If it lists several, separate them with |."
        )
    return parents


def _leave_lists(numbers: dict[str, str], ids: Ids) -> None:
    """In a column that also has plain ids, 2,0 may list two. Then it is no number."""
    lists = [c for c in numbers if len(parts := set(c.split(","))) > 1 and ids.ids >= parts]
    if lists:
        warn(
            f"The parent {quote(lists[0])} was read as a list of ids, and not as the number "
            f"{numbers[lists[0]]}. Separate ids with |, and write numbers without a comma."
        )
    for cell in lists:
        del numbers[cell]


def _split(cell: str, ids: Ids, known: set[str], marks: list[str], is_plural: bool) -> list[str]:
    """``marks`` are the separators that stand in no id."""

    def matched(parts: list[str]) -> list[str]:
        return [ids.match(part) or part for part in parts]

    if (texts := as_list(cell)) is not None:
        return matched(texts)
    bracketed = _BRACKETS.fullmatch(cell)
    inner = bracketed[1] if bracketed else cell
    has_codes = all(re.search(r"\d", word) for word in inner.split())
    for separator in r"[|;\n]", r"[|;,\n]", r"[\s,]" if is_plural or has_codes else ",":
        if all(map(ids.match, parts := _parts(inner, separator))) and (parts or bracketed):
            return matched(parts)
    for mark in marks:
        parts = _parts(inner, re.escape(mark))
        is_known = any(part in known or ids.match(part) for part in parts)
        if mark == ",":
            is_list = (is_plural or bracketed) and (is_known or bracketed or ", " not in cell)
        else:
            is_list = mark == "|" or is_plural or is_known
        if len(parts) > 1 and is_list:
            return matched(parts)
    return matched([inner.strip()]) if bracketed and is_plural else [cell]


def _parts(cell: str, separator: str) -> list[str]:
    return [name for part in re.split(separator, cell) if (name := part.strip())]


def _mention_rounded(cells: list[str]) -> None:
    found = filter(None, map(SCIENTIFIC.fullmatch, cells))
    if rounded := [cell[0] for cell in found if int(cell[2]) > len(cell[1] or "")]:
        warn(
            f"Parents that a spreadsheet may have rounded were read as exact: {some(rounded)}. "
            "Format their column as text, and enter them again."
        )
