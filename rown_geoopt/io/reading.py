"""The choice of a reader for a hierarchy or a network."""

import contextlib
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._arguments import require_choice
from .formats.choice import HIERARCHIES, NETWORKS, declared_encoding, format_of
from .messages import option
from .options import ReadOptions
from .record import Record, Source
from .shape import doubt_shape
from .source import decode, reading
from .tables import read_table
from .tables.edges import find_columns
from .tables.hierarchy import LAYOUTS, hierarchy_of_file
from .tables.network import network_of_file
from .tables.table import WRITTEN
from .tables.workbook import is_workbook

_ALWAYS = ["format", "encoding", "as_is", "partial"]
_OF_TABLES = ["separator", "sheet"]
_OF_NODES = [f"{role}_column" for role in ("child", "parent", "label", "definition", "synonym")]
_OF_EDGES = [f"{role}_column" for role in ("source", "target", "weight")]


def read_hierarchy(
    path: str | os.PathLike[str], options: ReadOptions, remembered: Mapping[str, Any]
) -> Record:
    """``remembered`` are the options of an earlier release, which count where they still apply."""
    if options.format is not None:
        require_choice(option("format"), options.format, [*LAYOUTS, *HIERARCHIES])
    with reading(path) as content:
        is_unicode = not remembered or re.match(rb"\xff\xfe|\xfe\xff", content) or _is_utf8(content)
        encoding = options.encoding or (None if is_unicode else remembered.get("encoding"))
        source = _source(path, content, encoding)
        format = options.format or format_of(source, is_network=False)
        if format == "ncbi" and options.parent_column is not None:  # it is a table like any
            format = None
        known = HIERARCHIES.get(format or "")
        apply = known.options if known else [*_OF_TABLES, *_OF_NODES, "relations"]
        _require_applicable(options, [*apply, "relations"], format or "a table")
        if remembered and (known or not _is_written(content)):
            options = _with_remembered(options, remembered, apply, source)
        if known is None:
            return hierarchy_of_file(source, options)
        record = known.read(source, options)
        if record.turn:
            doubt_shape(record, options)
        return record


def read_network(path: str | os.PathLike[str], options: ReadOptions) -> Record:
    if options.format is not None:
        require_choice(option("format"), options.format, ["edges", *NETWORKS])
    with reading(path) as content:
        source = _source(path, content, options.encoding)
        format = options.format or format_of(source, is_network=True)
        known = NETWORKS.get(format or "")
        apply = known.options if known else _OF_TABLES + _OF_EDGES
        _require_applicable(options, [*apply, "directed"], format or "a network's table")
        record = (known.read if known else network_of_file)(source, options)
    return record if options.directed is None else replace(record, directed=options.directed)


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
    text = "" if is_workbook(content) else decode(content, encoding or declared_encoding(content))
    return Source(Path(path).expanduser(), content, text)


def _require_applicable(options: ReadOptions, apply: Sequence[str], kind: str) -> None:
    for name in options.given():
        if name not in (*_ALWAYS, *apply):
            raise ValueError(f"{option(name)} does not apply to {kind}.")


def _with_remembered(
    options: ReadOptions, remembered: Mapping[str, Any], apply: Sequence[str], source: Source
) -> ReadOptions:
    kept = {*apply} - {"sheet" if source.text else "separator"}
    if "sheet" in apply and remembered.get("format") in LAYOUTS:
        kept.add("format")
    return ReadOptions(**{key: remembered[key] for key in kept & {*remembered}} | options.given())


def _is_utf8(content: bytes) -> bool:
    return len(content.decode("utf-8", "ignore").encode()) == len(content)


def _is_written(content: bytes) -> bool:
    """Whether it is a table of `Hierarchy.write`, whose columns are not the earlier release's."""
    with contextlib.suppress(ValueError), warnings.catch_warnings(action="ignore"):
        return read_table(content).header[: len(WRITTEN)] == WRITTEN
    return False
