"""Figures as PNG, SVG or PDF files."""

import contextlib
import io
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..io import require_writable, write_atomically
from ..io.messages import warn

# Without dates, the same figure gives the same file.
_METADATA: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_SAVING: Any = {"svg.hashsalt": "rown", "svg.fonttype": "none"}


def require_picture_path(path: str | os.PathLike[str]) -> None:
    """Raise the error that `save` would, before long work depends on it."""
    _format(path)
    require_writable(path)


def save(figure: Figure | Axes, path: str | os.PathLike[str], *, dpi: float = 150) -> None:
    """Write a figure, or that of some axes, as PNG, SVG or PDF: whole or not at all."""
    kind, content, whole = _format(path), io.BytesIO(), figure.get_figure(root=True)
    assert whole is not None
    with _one_font_warning(kind), matplotlib.rc_context(_SAVING):
        whole.savefig(content, format=kind, dpi=dpi, metadata=_METADATA[kind], bbox_inches="tight")
    write_atomically(path, content.getvalue())


@contextlib.contextmanager
def _one_font_warning(kind: str) -> Iterator[None]:
    """matplotlib warns of each missing character each time that it meets it."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    others = [one for one in caught if "missing from font" not in str(one.message)]
    for one in others:
        warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)
    if len(others) < len(caught) and kind != "svg":
        warn(
            "Some characters are drawn as boxes, since no font at hand has them. Save as .svg, or "
            "install a font such as Noto Sans CJK."
        )


def _format(path: str | os.PathLike[str]) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in _METADATA:
        raise ValueError(f"Cannot tell the format of {path}; end it in .png, .svg or .pdf.")
    return kind
