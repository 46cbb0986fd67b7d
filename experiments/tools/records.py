"""Keep one record a run in a JSON file, resume from it, and sum it up."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rown_geoopt.io import require_writable, write_atomically

Record = dict[str, Any]


def run_all(runs: Iterable[Record], measure: Callable[..., Record], path: Path) -> list[Record]:
    """The results of ``measure(**settings)`` for each run; those in the file are not repeated."""
    path.parent.mkdir(parents=True, exist_ok=True)
    require_writable(path)
    stored, records = _read(path), []
    for settings in runs:
        record = _find(settings, stored)
        if record is None:
            record = settings | measure(**settings)
            stored.append(record)
            write_atomically(path, json.dumps(stored, indent=1).encode())
            print(record, flush=True)
        records.append(record)
    return records


def missing_runs(runs: Iterable[Record], path: Path) -> list[Record]:
    """The runs that `run_all` would measure, in its order."""
    stored, missing = _read(path), []
    for settings in runs:
        if _find(settings, stored + missing) is None:
            missing.append(settings)
    return missing


def print_table(records: list[Record], keys: Sequence[str], columns: Sequence[str]) -> None:
    """A Markdown table of the mean ± the standard deviation of the runs that share ``keys``."""
    groups = defaultdict(list)
    for record in records:
        groups[tuple(str(record[key]) for key in keys)].append(record)
    rows = [[*keys, "runs", *columns], ["---"] * (len(keys) + 1 + len(columns))]
    for group, members in groups.items():
        cells = (_spread([member[column] for member in members]) for column in columns)
        rows.append([*group, str(len(members)), *cells])
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n")


def _read(path: Path) -> list[Record]:
    return json.loads(path.read_text()) if path.exists() else []


def _find(settings: Record, records: list[Record]) -> Record | None:
    return next((record for record in records if settings.items() <= record.items()), None)


def _spread(values: list[float]) -> str:
    deviation = f" ± {np.std(values, ddof=1):.4f}" if len(values) > 1 else ""
    return f"{np.mean(values):.4f}{deviation}"
