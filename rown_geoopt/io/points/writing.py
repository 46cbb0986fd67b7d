"""A layout's coordinates, for other programs."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import write_atomically
from ..export import arrays_in, as_npz
from ..outputs import Output, ending_of
from ..sheets import sheet_output, write_sheet
from .h5ad import is_hdf5, is_our_copy, write_cells
from .points import Points

_RADII = "distance_from_root"
_HEADER = re.compile(rf"name,(label,)?x1,x2,(drawn_x,drawn_y,({_RADII},)?space|{_RADII})")
_ARRAYS = {"points", "names", "labels", "space", "drawn_x", "drawn_y", _RADII}


def _is_our_archive(path: Path) -> bool:
    keys = arrays_in(path)
    return keys <= _ARRAYS and bool(keys & {"drawn_x", _RADII})


def _is_our_sheet(rows: list[list[str]]) -> bool:
    return bool(_HEADER.fullmatch(",".join(rows[0]))) and max(map(len, rows)) == len(rows[0])


_OUTPUTS = {
    ".csv": sheet_output("a layout", _is_our_sheet),
    ".xlsx": sheet_output("a layout", _is_our_sheet),
    ".npz": Output("a layout", _is_our_archive),
    ".h5ad": Output("a layout", is_our_copy),
}


def require_layout_path(
    path: str | os.PathLike[str], source: str | os.PathLike[str], force: bool = False
) -> None:
    """Raise the error that `write_layout` would, before long work depends on it."""
    ending = ending_of(path, _OUTPUTS)
    if ending == ".h5ad" and not is_hdf5(source):
        raise ValueError(f"{path} would be a copy of an .h5ad input. Use .csv, .xlsx or .npz.")
    _OUTPUTS[ending].require(path, force)


def write_layout(
    path: str | os.PathLike[str],
    source: str | os.PathLike[str],
    method: str,
    layout: Points,
    drawn: np.ndarray,
    radii: np.ndarray | None,
    force: bool = False,
) -> None:
    """Save a layout of the file ``source``, in the format that the ending of ``path`` names.

    ``drawn`` has the points' places on the picture, and ``radii`` their distances from the root.
    """
    require_layout_path(path, source, force)
    ending, points = Path(path).suffix.lower(), layout.coordinates
    more: dict[str, Any] = {"drawn_x": drawn[:, 0], "drawn_y": drawn[:, 1], _RADII: radii}
    more = {title: values.tolist() for title, values in more.items() if values is not None}
    if ending == ".h5ad":
        write_cells(path, source, {f"X_{method}": drawn}, {f"{method}_{_RADII}": radii})
    elif ending == ".npz":
        arrays = {"points": points, "names": layout.names, "labels": layout.labels} | more
        write_atomically(path, as_npz(space=layout.space, **arrays))
    else:
        columns: dict[str, Any] = {"name": layout.names or range(len(points))}
        columns |= {} if layout.labels is None else {"label": layout.labels}
        columns |= {f"x{i}": x for i, x in enumerate(points.T.tolist(), 1)} | more
        columns["space"] = [layout.space] * len(points)
        write_sheet(path, [list(columns), *zip(*columns.values(), strict=True)])
