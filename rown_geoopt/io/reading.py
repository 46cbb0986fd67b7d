"""The choice of a reader for a hierarchy or a network."""

import contextlib
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .._arguments import require_choice
from .formats.choice import HIERARCHIES, NETWORKS, TABLE, Format, format_of
from .messages import option
from .options import ReadOptions
from .record import Record, Source
from .relations import IS_A, relation_key
from .source import decode, reading
from .tables import read_table
from .tables.edges import find_columns
from .tables.workbook import is_workbook


def read_hierarchy(
    path: str | os.PathLike[str], options: ReadOptions, remembered: Mapping[str, Any]
) -> Record:
    """``remembered`` are the options of an earlier release, which count where they still apply."""
    if options.format is not None:
        require_choice(option("format"), options.format, HIERARCHIES)
    with reading(path) as content:
        is_unicode = not remembered or re.match(rb"\xff\xfe|\xfe\xff", content) or _is_utf8(content)
        encoding = options.encoding or (None if is_unicode else remembered.get("encoding"))
        source = _source(path, content, encoding)
        name = options.format or format_of(source, HIERARCHIES)
        if name == "ncbi" and options.parent_column is not None:  # it is a table like any
            name = None
        format = HIERARCHIES[name] if name else TABLE
        only_is_a = set(map(relation_key, options.relations or ())) == {relation_key(IS_A)}
        _require_applicable(options, [*format.options, *["relations"] * only_is_a], name)
        if remembered and not (format is TABLE and _is_written(content)):
            options = _with_remembered(options, remembered, format, source)
        return format.read(source, options)


def read_network(path: str | os.PathLike[str], options: ReadOptions) -> Record:
    if options.format is not None:
        require_choice(option("format"), options.format, NETWORKS)
    with reading(path) as content:
        source = _source(path, content, options.encoding)
        name = options.format or format_of(source, NETWORKS)
        format = NETWORKS[name or "edges"]
        _require_applicable(options, format.options, name)
        return format.read(source, options)


def read_pairs(path: str | os.PathLike[str], options: ReadOptions) -> list[tuple[str, str]]:
    """The child and the parent in each row of a table. They need not form a hierarchy."""
    with reading(path) as content:
        table = read_table(content, options)
        columns = find_columns(table)
        if columns is None:
            raise ValueError(
                f"Nothing shows which columns hold the pairs. {table.show()} Set "
                f"{option('child_column')} and {option('parent_column')}."
            )
        pairs = [(row.cell(columns.child), row.cell(columns.parents[0])) for row in table.rows]
        for row, pair in zip(table.rows, pairs, strict=True):
            if not all(pair):
                raise ValueError(
                    f"Line {row.line} has no pair of names. Complete it, or delete it."
                )
        return pairs


def _source(path: str | os.PathLike[str], content: bytes, encoding: str | None) -> Source:
    text = "" if is_workbook(content) else decode(content, encoding)
    return Source(Path(path).expanduser(), content, text)


def _require_applicable(options: ReadOptions, apply: Sequence[str], format: str | None) -> None:
    for name in options.given():
        if name not in ("format", "encoding", "as_is", "partial", *apply):
            raise ValueError(f"{option(name)} does not apply to {format or 'this kind of table'}.")


def _with_remembered(
    options: ReadOptions, remembered: Mapping[str, Any], format: Format, source: Source
) -> ReadOptions:
    kept = {*format.options} - {"sheet" if source.text else "separator"}
    if format is TABLE and HIERARCHIES.get(remembered.get("format", "")) is TABLE:
        kept.add("format")
    return ReadOptions(**{key: remembered[key] for key in kept & {*remembered}} | options.given())


def _is_utf8(content: bytes) -> bool:
    return len(content.decode("utf-8", "ignore").encode()) == len(content)


def _is_written(content: bytes) -> bool:
    """Whether it is a table of `Hierarchy.write`, whose columns are not the earlier release's."""
    with contextlib.suppress(ValueError), warnings.catch_warnings(action="ignore"):
        return read_table(content).is_written
    return False
