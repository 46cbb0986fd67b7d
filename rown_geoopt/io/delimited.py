"""A table from text, whose separator has to be found."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from .messages import quote
from .table import NUMBER, SAMPLE, SPACES, Row, Table

_VECTOR = re.compile(  # a word, numbers and perhaps a label; or two numbers
    rf"\s*\S+[ \t]+{NUMBER}(?: +{NUMBER}(?= |$))+(?: +[^\s,;|]+)? *| *{NUMBER} +{NUMBER} *"
)
_COMMENT = re.compile(r"#+(?:\s|$)|```|sep=.$")
_WORD = re.compile(r'"([^"]+)"(?![^ \t])|([^ \t]+)')


def split_text(text: str, separator: str | None = None) -> Table:
    """Split at ``separator``, or else at the one that the first lines use."""
    lines, comment = text.split("\n"), ""
    sample = [line for line in lines[: 10 * SAMPLE] if not _is_comment(line)]
    separator = separator or _find_separator(sample)
    for line in itertools.takewhile(lambda line: _is_comment(line) or not line.strip(), lines):
        comment = line.lstrip("# ") or comment
    kept = ["" if _is_comment(line) else line for line in lines]
    header = Row(0, [cell.strip() for cell in comment.split(separator)]) if comment else None
    rows = _split_at_spaces(kept) if separator == SPACES else _split_at(separator, kept)
    return Table((row for row in rows if any(row.cells)), separator, header)


def _is_comment(line: str) -> bool:
    """Word vectors have an entry for ``#``, and spreadsheets a column of that name."""
    return bool(_COMMENT.match(line)) and line[:2] != "#\t" and not _VECTOR.fullmatch(line)


def _find_separator(lines: list[str]) -> str:
    """The separator that splits the most lines, and at least half of them or all below a title."""
    blank = next((i for i, line in enumerate(lines[:6]) if not line.strip()), 0)
    below_title = [line for line in lines[blank:] if line.strip()]
    sample = (below_title if len(below_title) > 1 else list(filter(str.strip, lines)))[:SAMPLE]
    if 2 * sum(bool(_VECTOR.fullmatch(line)) for line in sample) > len(sample):
        return SPACES  # whose commas are decimal marks, or words
    unquoted = [re.sub(r'"[^"]*"', "_", line) for line in sample]
    counts = {mark: sum(mark in line for line in unquoted) for mark in "\t;|,"}
    common = [
        mark
        for mark, count in counts.items()
        if 2 * count >= len(sample)
        or (count > 1 and all(mark in line for line in unquoted[-count:]))
    ]
    has_bare_comma = any(re.search(r"\D,\S|,[^\s\d]", line) for line in unquoted)
    if len(common) > 1 and (common[0] == "\t" or not has_bare_comma):
        return common[0]  # the commas are those of prose, or decimal marks
    return max(common, key=counts.__getitem__, default=SPACES)


def _split_at_spaces(lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.isascii() and '"' not in line:
            yield Row(number, line.split())
        else:  # a word may hold a no-break space
            yield Row(number, [quoted or bare for quoted, bare in _WORD.findall(line)])


def _split_at(separator: str, lines: list[str]) -> Iterator[Row]:
    def parse(part: Iterable[str], strict: bool = False) -> Any:
        ended = (line + "\n" for line in part)
        return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)

    reader, done = parse(lines), 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:  # a stray quote would swallow lines in silence
                list(parse(lines[done : reader.line_num], strict=True))
            yield Row(done + 1, list(map(str.strip, cells)))
            done = reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"Line {done + 1}, {quote(lines[done])}, opens a quote that does not close, or has an "
            f'overlong cell ({error}). Within quotes, write a quote as "".'
        ) from error
