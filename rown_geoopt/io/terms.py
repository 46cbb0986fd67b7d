"""New terms from a file: one on each line, or one in each row of a table."""

import itertools
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from .messages import doubt, option, quote, warn
from .options import ReadOptions
from .record import Builder
from .source import decode, reading
from .tables import Row, Table, read_table
from .tables.opening import table_of_text
from .tables.rows import CODE, NOTE, NUMBER, mostly
from .tables.text import LINES, find_separator
from .tables.words import add_words, find_label, find_words
from .tables.workbook import is_workbook

Term = tuple[str, str, tuple[str, ...]]
"""A name, a definition and synonyms."""

_MARK = re.compile(r":\s|:$|：|:(?=(?:an?|the) )|(?:\s[-–=]+\s|\s?—|\t)(?=\s*(?:\S+ ){2})")
"""Between a name and its definition; not the colon of HP:0001, nor the dash of "TV - Audio"."""
_DASH = re.compile(r"\s[-–=]+\s|—")
_OTHER_MARKS = re.compile(r"\|"), re.compile(";"), re.compile(",")
_TITLE = re.compile(r"(?i)\b(terms|glossary|vocabulary|list|title|version|draft)\b")
_BULLET = re.compile(r"([-*•]|\d+[.)])\s+")
_UNFINISHED = re.compile(r".*([,:(]|\b(an?|the|of|and|or|with|in|to|for|by|that|which|from|as|is))")
_OTHER_FORMAT = re.compile(
    r'\s*(\[\s*["{[]|\{\s*["\\]|<[?!a-zA-Z].*>|%PDF|format-version:|\[Term\]|@prefix)'
)


def read_list(content: bytes, options: ReadOptions, headings: tuple[str, ...] = ()) -> Table:
    """As `read_table`, but spaces split nothing, and a list of lines is one column."""
    if is_workbook(content):
        return read_table(content, options, headings)
    text = decode(content, options.encoding)
    if _OTHER_FORMAT.match(text):
        raise ValueError("It is neither a list nor a table. Save it as text, CSV or xlsx.")
    separator = find_separator(text, options.separator)
    table = table_of_text(text, options, headings, separator or ",")
    is_headed = len(list(filter(None, table.header))) > 1
    is_typed = 2 * sum(bool(_MARK.search(row.cells[0])) for row in table.sample) > len(table.sample)
    has_long_cells = any("\n" in cell for row in table.sample for cell in row.cells)
    if options.separator or is_headed or has_long_cells or (separator and not is_typed):
        return table
    return table_of_text(text, options, headings, LINES)


def read_terms(path: str | os.PathLike[str], options: ReadOptions | None = None) -> list[Term]:
    """A header says which column is which. Without one, a name comes before its definition."""
    with reading(path) as content:
        table = read_list(content, options or ReadOptions())
        if not table.rows:
            raise ValueError("It has no terms. Write one on each line, as name: definition.")
        if len(table.filled) > 1 or len(list(filter(None, table.header))) > 1:
            return _from_columns(table)
        for argument in "name_column", "definition_column", "synonym_column":
            table.given(argument)
        return _from_lines(table.rows, table.options.as_is)


def split_term(text: str, mark: re.Pattern[str] = _MARK) -> Term:
    """A term as it is typed.

    >>> split_term("pug: a dog: small"), split_term("pug - a small dog"), split_term("16:9 screen")
    (('pug', 'a dog: small', ()), ('pug', 'a small dog', ()), ('16:9 screen', '', ()))
    """
    name, definition, *_ = *mark.split(text.strip(), maxsplit=1), ""
    return name.strip(), definition.strip(), ()


def _from_lines(rows: list[Row], as_is: bool) -> list[Term]:
    lines = [row.filled[0] for row in rows]
    has_bullets = 2 * sum(bool(_BULLET.match(line)) for line in lines) > len(lines)
    if has_bullets:
        lines = [line[found.end() :] if (found := _BULLET.match(line)) else line for line in lines]
    mark = next((mark for mark in (_DASH, _MARK, *_OTHER_MARKS) if _defines(lines, mark)), _MARK)
    terms = [split_term(line, _MARK if _MARK.search(line) else mark) for line in lines]
    start = _count_titles(rows, terms, as_is)
    return _join_wrapped(rows[start:], terms[start:], has_bullets, as_is)


def _join_wrapped(rows: list[Row], terms: list[Term], has_bullets: bool, as_is: bool) -> list[Term]:
    """The terms, once each line that goes on with a definition is added to it."""
    lines = [row.filled[0] for row in rows]
    begins = [
        bool(_BULLET.match(line) if has_bullets else term[1] or line.endswith(":"))
        for line, term in zip(lines, terms, strict=True)
    ]
    width = max(map(len, lines), default=0)
    loose = [i for i in range(1, len(rows)) if not begins[i]]
    follows_full = {i: len(lines[i - 1] + lines[i].split()[0]) >= 0.9 * width for i in loose}
    is_wrapped = sum(lines[i][0].islower() for i in loose) > 1 and all(follows_full.values())
    kept = terms[:1]
    for i, (above, row) in enumerate(itertools.pairwise(rows), 1):
        name, definition, _ = kept[-1]
        may_go_on = (definition or begins[i - 1]) and not (begins[i] or row.is_apart_from(above))
        is_sure = has_bullets or is_wrapped or row.indent > rows[0].indent + 1
        if may_go_on and (is_sure or _goes_on(above, row, name, follows_full[i], as_is)):
            kept[-1] = name, f"{definition} {lines[i]}".strip(), ()
        else:
            kept.append(terms[i])
    return kept


def _defines(lines: list[str], mark: re.Pattern[str]) -> bool:
    """Whether most lines have the mark, with something like a definition after it."""
    pairs = [term for line in lines if (term := split_term(line, mark))[1]]
    return 2 * len(pairs) > len(lines) and (mark is _MARK or _are_definitions(pairs))


def _are_definitions(pairs: Sequence[Term]) -> bool:
    first, second = (sum(len(pair[i]) for pair in pairs) / len(pairs) for i in range(2))
    return second > max(1.3 * first, 15)


def _count_titles(rows: list[Row], terms: list[Term], as_is: bool) -> int:
    """It takes two signs to make a title: a blank line, no definition, or a title's words."""
    text = rows[0].filled[0]
    if re.fullmatch(r"(?i)(name|term)s?\W+(definition|description)s?", text):
        return 1
    if as_is or len(rows) < 2 or _BULLET.match(text) or rows[1].indent > rows[0].indent + 1:
        return 0
    gaps = [i for i, (a, b) in enumerate(itertools.pairwise(rows[:7]), 1) if b.is_apart_from(a)]
    is_apart = len(gaps) == 1 and gaps[0] <= min(3, len(rows) / 2)
    end = gaps[0] if is_apart else 1
    is_defined = any(term[1] for term in terms[:end])
    is_listed = all(term[1] for term in terms[end : end + 3]) or _BULLET.match(rows[end].filled[0])
    is_unlike = not is_defined and bool(is_listed)
    is_worded = bool(_TITLE.search(terms[0][0]) or (not is_defined and NOTE.fullmatch(text)))
    if is_apart + is_unlike + is_worded < 2 and not text.endswith(":"):
        if is_unlike or (is_apart and end == 1 and not is_defined):
            doubt(f"Line {rows[0].line}, {quote(text)}, may be a title. If so, delete it.", as_is)
        return 0
    warn(f"Line {rows[0].line}, {quote(text)}, was left out as a title.")
    return end


def _goes_on(above: Row, row: Row, name: str, is_full: bool, as_is: bool) -> bool:
    """Whether a line without a mark is the rest of the definition of ``name``.

    ``is_full`` says that the line above is about as long as any, as one that was wrapped is.
    """
    text = row.filled[0]
    is_prose = text.count(" ") > 3 or text.endswith(".") or _UNFINISHED.fullmatch(text.split()[0])
    if _UNFINISHED.fullmatch(above.filled[0]) or (text[0].islower() and is_prose):
        return True
    if text[0].islower() and name[:1].isupper() and is_full:
        return True
    if text.count(" ") > 4 or (
        not text[0].isupper() and is_full and (" " in text or len(above.filled[0]) > 60)
    ):
        doubt(
            f"Line {row.line}, {quote(text)}, may be a term or the rest of the line above. Join "
            "the two lines, or end a term's name with a colon.",
            as_is,
        )
    return False


def _from_columns(table: Table) -> list[Term]:
    name = table.given("name_column")
    if name is None and not table.header:
        name = _name_by_place(table)
    words = find_words(table, [name])._replace(former_ids=[])
    if name is None:
        ids = table.having("id", "index", "parent")
        free = [i for i in table.filled if i not in ids + words.columns]
        free = [i for i in free if not mostly(NUMBER, table.first(i))]
        headed = [i for i in table.having("label", "text") if i in free]
        name = find_label(table, set(table.filled) - set(headed), may_guess=False)
        name = next(iter(headed or free[: len(free) == 1]), None) if name is None else name
    if name is None:
        raise ValueError(
            f"No column is clearly that of the names. {table.show()} Head it name, or set "
            f"{option('name_column')}."
        )
    advice = f"To use one, set {option('definition_column')} or {option('synonym_column')}."
    if table.header:
        table.mention_unused([name, *words.columns, *table.having("id", "index")], advice)
    builder = Builder()
    add_words(builder, table, words, ((str(row.line), row) for row in table.rows))
    terms = []
    for row in table.rows:
        definition = builder.definitions.get(str(row.line), "")
        if not (row.cell(name) or definition):
            raise ValueError(f"Line {row.line} has no name. Give it one, or delete the line.")
        terms.append((row.cell(name), definition, tuple(builder.synonyms.get(str(row.line), ()))))
    return terms


def _name_by_place(table: Table) -> int:
    """Two columns, besides any of numbers, are a name and its definition if they look it."""
    texts = [i for i in table.filled if not mostly(NUMBER, table.first(i))] or [0]
    pairs = [(row.cell(texts[0]), row.cell(texts[-1]), ()) for row in table.rows]
    defined = [pair for pair in pairs if pair[1]]
    if len(texts) != 2 or not _are_definitions(defined) or mostly(CODE, table.first(texts[0])):
        raise ValueError(
            f"Nothing says which column has the names. {table.show()} Head the columns name and "
            f"definition, or set {option('name_column')} and {option('definition_column')}."
        )
    if len(pairs) > 2 and " " not in pairs[0][1] and all(" " in pair[1] for pair in pairs[1:4]):
        table.doubt(
            f"Line {table.rows[0].line}, {quote(pairs[0][0])}, may be a title or a header. Delete "
            f"it, or set {option('name_column')} to its heading."
        )
    table.options = replace(table.options, definition_column=texts[1] + 1)
    return texts[0]
