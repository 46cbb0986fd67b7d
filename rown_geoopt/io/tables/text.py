"""The cells of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..limits import require_rows
from ..messages import option, quote
from .rows import NUMBER, SAMPLE, Cells, Row, unescape

SPACES, LINES = " ", "\x1f"
"""The separators of a table that is split at white space, and of one that has a single column."""

_MARKS = ["\t", ";", ",", "|"]
_NAMED = {"tab": "\t", r"\t": "\t", "comma": ",", "semicolon": ";", "space": SPACES, "none": LINES}
_COMMENTS = re.compile(r"(?:(?:##.*|[#%]+(?: .*)?|```.*|sep=.|[ \t]*)\n)*+")
_NO_SEPARATOR = re.compile(
    r"(?m)^\S+(?: +[-−]?\d[\d.,e-]*){2,}(?: +[^\s,;|]+)? *$"  # a word and its vector
    r"|^[| ]*[|`+]--+ "  # the lines that `tree` draws
    r'|(?:^|(?<=[\t;,| ]))"(?:[^"]|"")*(?:"|\Z)'  # a quoted cell
    r"|(?<=[^\s,]), (?=\S)"  # a comma in a sentence
    r"|^\t+(?=[-*+•] |\d+[.)] )"  # the indentation of a bullet
    r"|[;|] ?(?=[a-z]__)"  # the ranks of a lineage
    r"|\d,\d+(?: +[-−]?\d[,\d]*)+(?!\S)"  # decimal commas between spaces
)
_WORD = re.compile(r'"([^"]+)"(?![^ \t])|([^ \t]+)')


def find_separator(text: str, given: str | None) -> str | None:
    """The separator that the user gave, or else the one that the lines share, if any."""
    if given is not None:
        if len(separator := _NAMED.get(str(given).lower(), str(given))) != 1 or separator in '"\n':
            raise ValueError(
                f"{option('separator')} must be one character, or one of tab, comma, semicolon, "
                f"space and none; got {given!r}."
            )
        return separator
    blocks = re.split(r"\n *\n", _NO_SEPARATOR.sub("_", _top(text)).strip("\n"))
    lines = max(reversed(blocks), key=lambda block: block.count("\n")).split("\n")[:SAMPLE]
    # Sniffer wants equally many cells in each line, so it is shown each line's marks only once.
    marks = ["".join(mark for mark in _MARKS if mark in line) for line in lines]
    sample = "\n".join(filter(None, marks))
    sniffer = csv.Sniffer()
    sniffer.preferred = _MARKS
    try:
        found = sniffer.sniff(sample, "".join(_MARKS)).delimiter
    except csv.Error:
        return None
    n_marked = sum(map(bool, marks))
    is_below_titles = n_marked > 1 and all(marks[-n_marked:])
    return found if is_below_titles or 2 * n_marked >= len(marks) else None


def loose_separator(text: str) -> str:
    """For columns that are set apart only as the words of a sentence are."""
    lines = list(filter(str.strip, _top(text).split("\n")))[:SAMPLE]
    counts = Counter(line[1:].count(", ") for line in lines)
    return "," if any(n and 2 * often > len(lines) for n, often in counts.items()) else SPACES


def _top(text: str) -> str:
    start = len(_comments(text))
    top = text[start : start + 100_000]
    return top if len(top) < 100_000 else top.rpartition("\n")[0] or top


def _comments(text: str) -> str:
    found = _COMMENTS.match(text)
    return found[0] if found else ""


def split_text(text: str, separator: str) -> Cells:
    require_rows(text)
    lines, start = text.split("\n"), _comments(text).count("\n")
    comments = [line.strip("#% ") for line in lines[:start] if line.strip("#% \t")]
    lines[:start] = [""] * start
    lines[-3:] = ["" if line.strip() == "```" else line for line in lines[-3:]]
    if separator == SPACES:
        return Cells(_split_at_spaces(lines), separator, comments)
    rows: Iterator[Row]
    if separator == LINES:
        rows = (Row(number, [_unquoted(line)]) for number, line in enumerate(lines, 1))
    else:
        rows = _split_at(separator, lines, f'{separator} "' in text)
    if "'" in text:
        rows = (Row(row.line, list(map(unescape, row.cells))) for row in rows)
    return Cells(rows, separator, comments)


def _unquoted(line: str) -> str:
    is_quoted = re.fullmatch(r'"([^"]|"")*"\s*', line)
    return line.rstrip()[1:-1].replace('""', '"') if is_quoted else line


def _split_at_spaces(lines: list[str]) -> Iterator[Row]:
    """R quotes every name, and pandas those with a space. In word vectors a quote is a letter."""
    are_quoted = all(line.startswith('"') for line in lines[1:SAMPLE] if line)
    for number, line in enumerate(lines, 1):
        if line.isascii() and '"' not in line:
            yield Row(number, line.split())
        else:
            found = list(_WORD.finditer(line))
            is_vector = len(found) > 2 and NUMBER.fullmatch(found[1][0]) and not are_quoted
            is_bare = [
                not word[1] or (is_vector and not i and " " not in word[1])
                for i, word in enumerate(found)
            ]
            yield Row(number, [word[not bare] for word, bare in zip(found, is_bare, strict=True)])


def _split_at(separator: str, lines: list[str], is_padded: bool) -> Iterator[Row]:
    def parse(part: list[str], strict: bool) -> Any:
        ended = (line + "\n" for line in part)
        return csv.reader(ended, delimiter=separator, skipinitialspace=is_padded, strict=strict)

    reader, done = parse(lines, strict=False), 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:  # a stray quote would swallow lines in silence
                list(parse(lines[done : reader.line_num], strict=True))
            yield Row(done + 1, cells)
            done = reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"Line {done + 1}, {quote(lines[done])}, opens a quote that does not close, or has an "
            f'overlong cell ({error}). Within quotes, write a quote as "".'
        ) from error
