"""A table from text, whose separator has to be found."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from .messages import quote
from .table import NUMBER, SAMPLE, SPACES, Row, Table

_VALUE = rf"{NUMBER}(?<!,)"  # a comma at the end is a separator
_VECTOR = re.compile(  # a word, numbers and perhaps a label; or two numbers
    rf"\s*\S+[ \t]+{_VALUE}(?: +{_VALUE}(?= |$))+(?: +[^\s,;|]+)? *| *{_VALUE} +{_VALUE} *"
)
_BESIDE_LINEAGE = re.compile(  # an id before it, or counts after it
    r"[\w.:-]*\d,[^\W\d][^,]*[;|][^,]*(,[\d.]+)*|[^,]*[;|] ?[^\W\d][^,;|]*(,[\d.]+)+"
)
_COMMENT = re.compile(r"#+(?:\s|$)|```|sep=.$")
_WORD = re.compile(r'"([^"]+)"(?![^ \t])|([^ \t]+)')


def split_text(text: str, separator: str | None = None, has_vectors: bool = False) -> Table:
    """Split at ``separator``, or else at the one that the first lines use.

    ``has_vectors`` says that the text may be word vectors, in whose words a quote is a letter.
    """
    separator = separator or find_separator(text)
    lines, comment = text.split("\n"), ""
    for line in itertools.takewhile(lambda line: _is_comment(line) or not line.strip(), lines):
        comment = line.lstrip("# ") or comment
    kept = ["" if _is_comment(line) else line for line in lines]
    header = Row(0, [cell.strip() for cell in comment.split(separator)]) if comment else None
    if separator == SPACES:
        rows = _split_at_spaces(kept, _word_pattern(kept) if has_vectors else _WORD)
    else:
        rows = _split_at(separator, kept)
    filled = (row for row in rows if any(row.cells))
    return Table(filled, separator, header, lambda row: lines[row.line - 1])


def _is_comment(line: str) -> bool:
    """Word vectors have an entry for ``#``, and spreadsheets a column of that name."""
    return bool(_COMMENT.match(line)) and line[:2] != "#\t" and not _VECTOR.fullmatch(line)


def find_separator(text: str) -> str:
    """The separator that splits the most lines, and at least half of them or all below a title."""
    # CleverCSV and csv.Sniffer, on which pandas relies, prefer the mark that gives more columns.
    # So they split a lineage beside its id at the semicolons, and "Nuts, seeds;Food" at the comma.
    first = itertools.islice(re.finditer("(?m)^.*", text), 10 * SAMPLE)
    lines = [line[0] for line in first if not _is_comment(line[0])]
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
    if "\t" not in common and all(map(_BESIDE_LINEAGE.fullmatch, unquoted or [""])):
        return ","
    has_bare_comma = any(re.search(r"\D,\S|,[^\s\d]", line) for line in unquoted)
    if len(common) > 1 and (common[0] == "\t" or not has_bare_comma):
        return common[0]  # the commas are those of prose, or decimal marks
    return max(common, key=counts.__getitem__, default=SPACES)


def _word_pattern(lines: list[str]) -> re.Pattern[str]:
    """word2vec quotes nothing. R quotes every name, and pandas those that hold a space."""
    filled = [line for line in lines if line]
    if filled and re.fullmatch(r"\s*\d+ +\d+\s*", filled[0]):
        return re.compile(r"()([^ \t]+)")
    if all(line.startswith('"') for line in filled[1:]):
        return _WORD
    return re.compile(r'(?:"([^"]* [^"]*)"(?![^ \t]))|([^ \t]+)')


def _split_at_spaces(lines: list[str], word: re.Pattern[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.isascii() and '"' not in line:
            yield Row(number, line.split())
        else:  # a word may hold a no-break space
            yield Row(number, [quoted or bare for quoted, bare in word.findall(line)])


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
