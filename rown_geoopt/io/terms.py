"""New terms from a file: one on each line, or one in each row of a table."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from .delimited import find_separator, split_text
from .graphs.cells import are_numbers, filled_columns, id_columns, mention_unused, titles_of
from .graphs.graph import Builder
from .graphs.word_columns import add_words, find_word_columns
from .messages import option, quote, warn
from .source import decode, reading
from .table import SAMPLE, SPACES, Column, Row, Table, find_columns, too_many_cells
from .workbook import is_workbook, read_workbook

Term = tuple[str, str, tuple[str, ...]]
"""A name, a definition and synonyms."""
Given = dict[str, Column | None]

_WHOLE_LINES = "\x1f"
_COLON = r":\s|:$|："
"""Not that of HP:0001, 16:9 or acyl-CoA:cholesterol."""
_OTHER_MARKS = r"\s[-–—=]+\s|—", r"\|", ";", ","
_BULLET = re.compile(r"([-*•]|\d+[.)])\s+")
_NAMES = [
    re.compile(rf"(\w+ ){{0,2}}({word})s?( [a-z]{{2}})?")
    for word in ("label|preflabel", "name", "term", "title|word|concept|category|product|item")
]
"""Patterns of a header's words, the likeliest first."""
_OTHER_FORMAT = re.compile(
    r'\s*(\[\s*["{[]|\{\s*["\\]|<[?!a-zA-Z].*>|%PDF|format-version:|\[Term\]|@prefix)'
)


def read_terms(
    path: str | os.PathLike[str],
    name_column: Column | None = None,
    definition_column: Column | None = None,
    synonym_column: Column | None = None,
    encoding: str | None = None,
) -> list[Term]:
    """A header says which column is which. Without one, a name comes before its definition."""
    given = {
        "name_column": name_column,
        "definition_column": definition_column,
        "synonym_column": synonym_column,
    }
    with reading(path) as content:
        if is_workbook(content):
            terms = _from_table(read_workbook(content), given)
        else:
            is_csv = ".csv" in Path(Path(path).name.lower()).suffixes
            terms = _from_text(decode(content, encoding), is_csv, given)
        if not terms:
            raise ValueError("It has no terms. Write one on each line, as name: definition.")
        return [(_plain(a), _plain(b), tuple(map(_plain, c))) for a, b, c in terms]


def _plain(text: str) -> str:
    """As it would be typed, so that a name is found among the nodes'."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def split_term(text: str, mark: str = _COLON) -> Term:
    """A term as it is typed.

    >>> split_term("pug: a dog: small"), split_term("16:9 screen")
    (('pug', 'a dog: small', ()), ('16:9 screen', '', ()))
    """
    name, definition, *_ = *re.split(mark, text.strip(), maxsplit=1), ""
    return name.strip(), definition.strip(), ()


def _from_text(text: str, is_csv: bool, given: Given) -> list[Term]:
    if _OTHER_FORMAT.match(text):
        raise ValueError("It is neither a list nor a table. Save the terms as text, CSV or xlsx.")
    top = text.split("\n")[:25]
    for separator in "\t;,|":  # a header shows its separator best
        rows = [Row(1, line.split(separator)) for line in top]
        if any(len(row.filled) > 1 and _is_header(row, given, surely=True) for row in rows):
            return _from_table(split_text(text, separator), given)
    lines = [line for line in text.split("\n") if line.strip()]
    if any("\t" in line.strip() for line in lines):
        return _from_table(split_text(text, "\t"), given)
    n_typed = sum(bool(re.match(rf'[^,;"]*({_COLON})', line)) for line in lines)
    has_quoted_cell = re.search(r'(?m)[,;]"|^"[^"]*"[,;]', text)
    if (is_csv and 2 * n_typed <= len(lines)) or has_quoted_cell or any(given.values()):
        separator = find_separator(text)
        return _from_table(split_text(text, "," if separator == SPACES else separator), given)
    return _from_table(split_text(text, _WHOLE_LINES), given)


def _name_columns(header: list[str]) -> Iterator[int]:
    titles, words = titles_of(header), find_word_columns(header, len(header), {}).places
    for pattern in _NAMES:
        found = [i for i, title in enumerate(titles) if pattern.fullmatch(title) and i not in words]
        yield from (i for i in found if not re.search("parent|broader", titles[i]))


def _is_header(row: Row, given: Given, surely: bool = False) -> bool:
    """``surely`` asks for more than a word like "name", which may be a term or the end of one."""
    cells = [cell.strip(' "') for cell in row.cells]
    wanted = {str(column).casefold() for column in given.values() if not str(column).isdecimal()}
    if wanted.intersection(map(str.casefold, cells)) - {"none"}:
        return True
    if any(len(cell.split()) > 5 or re.search(r":\s+\S", cell) for cell in cells):
        return False
    names = list(_name_columns(cells))
    if len(row.filled) == 1:
        return bool(names) and bool(re.fullmatch(r"(new |term )?\w+", titles_of(cells)[names[0]]))
    has_words = bool(find_word_columns(cells, len(cells), {}).places)
    return has_words or (bool(names) and (not surely or bool(id_columns(cells))))


def _from_table(table: Table, given: Given) -> list[Term]:
    rows = list(table.rows)
    header = _find_header(rows, table.comment, given)
    if header is not None:
        repeated = header.cells if len(header.filled) > 1 else None  # of files joined end to end
        above = [row for row in rows if row.line < header.line]
        if len(above) > 2 or (above and above[-1].line + 1 == header.line):
            warn(f"Line {header.line} was taken for the header, and those above it were left out.")
        rows = [row for row in rows if row.line > header.line and row.cells != repeated]
    if not rows:
        return []
    if header is not None and table.separator:
        for row in rows:
            if any(row.cells[len(header.cells) :]):
                raise too_many_cells(row, len(header.cells))
    columns = sorted({i for row in rows for i, cell in enumerate(row.cells) if cell})
    if len(columns) == 1 and (header is None or len(header.filled) == 1):
        find_columns(header.cells if header else [], columns[0] + 1, **given)
        return _from_lines([row.cell(columns[0]) for row in rows])
    if header is None and given["name_column"] is None:
        rows, given = _without_header(rows, columns, given)
    return _from_columns(header.cells if header else [], rows, columns, given)


def _find_header(rows: list[Row], comment: Row | None, given: Given) -> Row | None:
    """The first row, or one below titles: those are narrower, or stand apart."""
    width = max((len(row.filled) for row in rows[:SAMPLE]), default=0)
    for place, row in enumerate(rows[:20]):
        if len(row.filled) > 1:
            is_top = all(len(above.filled) == 1 for above in rows[:place])
            if _is_header(row, given, surely=not is_top):
                return row
        elif width == 1 and _is_header(row, given):
            is_apart = place < 4 and row.line > rows[place - 1].line + 1
            if not place or is_apart:
                return row
    if comment and len(comment.filled) > 1 and _is_header(comment, given, surely=True):
        return comment
    return rows[0] if rows and _is_header(rows[0], given) and len(rows[0].filled) == width else None


def _from_lines(lines: list[str]) -> list[Term]:
    if all(map(_BULLET.match, lines)):
        lines = [_BULLET.sub("", line, count=1) for line in lines]
    if re.fullmatch(r"(?i)(name|term): (definition|description)", lines[0]):
        lines = lines[1:]
    for mark in _COLON, *_OTHER_MARKS:
        terms = [split_term(line, mark) for line in lines]
        defined = [term for term in terms if term[1]]
        if mark == _COLON:
            usual = terms
        if 2 * len(defined) > len(terms) and (mark == _COLON or _define(defined)):
            return terms
    return usual


def _define(pairs: Sequence[Term]) -> bool:
    """Whether the second texts read like definitions of the first."""
    first, second = (sum(len(pair[i]) for pair in pairs) / len(pairs) for i in range(2))
    return second > max(1.3 * first, 15)


def _without_header(rows: list[Row], columns: list[int], given: Given) -> tuple[list[Row], Given]:
    """Two columns, besides any of numbers, are a name and its definition if they look it."""
    texts = [i for i in columns if not are_numbers({row.cell(i) for row in rows[1:]} - {""})]
    texts = columns if len(rows) == 1 else texts
    pairs = [(row.cell(texts[0]), row.cell(texts[-1]), ()) for row in rows if texts]
    pairs = [pair for pair in pairs if pair[1]]
    are_codes = all(re.fullmatch(r"\S*\d\d\S*", pair[0]) for pair in pairs[1:] or pairs)
    if len(texts) != 2 or not _define(pairs) or are_codes:
        widest = max(rows, key=lambda row: len(row.filled))
        raise ValueError(
            f"No header says which column has the names; line {widest.line} is "
            f"{widest.cells[:6]}. Head the columns name and definition, or set "
            f"{option('name_column')} and {option('definition_column')}."
        )
    if len(rows) > 2 and [" " in pair[1] for pair in pairs[:4]] == [False] + [True] * len(
        pairs[1:4]
    ):
        warn(f"Line {rows[0].line}, {quote(' '.join(rows[0].filled))}, was left out as a header.")
        rows = rows[1:]
    elif len(rows[0].filled) == 1 and 2 * len(pairs) > len(rows):
        warn(f"Line {rows[0].line}, {quote(rows[0].filled[0])}, was read as a term, not a title.")
    return rows, given | {"name_column": texts[0] + 1, "definition_column": texts[1] + 1}


def _from_columns(
    header: list[str], rows: list[Row], filled: list[int], given: Given
) -> list[Term]:
    width = max(len(header), filled[-1] + 1)
    [name] = find_columns(header, width, name_column=given["name_column"])
    others = {argument: column for argument, column in given.items() if argument != "name_column"}
    words = find_word_columns(header, width, others, [name])
    if name is None:
        free = [i for i in filled_columns(rows) if i not in (*words.places, *id_columns(header))]
        free = [i for i in free if not are_numbers({row.cell(i) for row in rows} - {""})]
        name = next((i for i in _name_columns(header) if i in free), None)
        name = free[0] if name is None and len(free) == 1 else name
    if name is None:
        raise ValueError(
            f"None of the columns {header} is clearly that of the names. Head it name, or set "
            f"{option('name_column')}."
        )
    used = {name, *words.places} - set(words.former_ids)
    mention_unused(
        [cell if i in filled else "" for i, cell in enumerate(header)],
        used,
        f"To use one, set {option('name_column')}, or that of the definition or the synonyms.",
    )
    builder = Builder()
    add_words(builder, words._replace(former_ids=[]), ((str(row.line), row) for row in rows))
    terms = []
    for row in rows:
        key = str(row.line)
        terms.append(
            (row.cell(name), builder.definitions.get(key, ""), tuple(builder.synonyms.get(key, ())))
        )
        if not any(terms[-1][:2]):
            raise ValueError(f"Line {row.line} has no name. Give it one, or delete the line.")
    return terms
