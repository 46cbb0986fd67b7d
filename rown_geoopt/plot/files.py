"""Figures as PNG, SVG or PDF files."""

import contextlib
import io
import os
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..io.atomic import PUBLIC, limited_to
from ..io.messages import warn
from ..io.pictures import MARK, PICTURE, picture_format, require_picture_path, seal

# Without dates, the same figure gives the same file.
_METADATA: dict[str, Any] = {
    "png": {"Software": MARK},
    "svg": {"Creator": MARK, "Date": None},
    "pdf": {"Creator": MARK, "CreationDate": None},
}
_SAVING: Any = {"svg.hashsalt": "rown", "svg.fonttype": "none"}


class SourcedFigure(Figure):
    """A figure that `save` keeps as private as the file that it shows."""

    def __init__(self, permissions: int = PUBLIC, **options: Any) -> None:
        super().__init__(**options)
        self.permissions = permissions


def save(
    figure: Figure | Axes, path: str | os.PathLike[str], *, dpi: float = 150, force: bool = False
) -> None:
    """Write a figure, or that of some axes, as PNG, SVG or PDF: whole or not at all.

    Without ``force``, it replaces only a picture that it wrote, and that nobody has edited.
    """
    require_picture_path(path, force)
    kind, content, whole = picture_format(path), io.BytesIO(), figure.get_figure(root=True)
    assert whole is not None
    with _one_font_warning(kind), matplotlib.rc_context(_SAVING):
        whole.savefig(content, format=kind, dpi=dpi, metadata=_METADATA[kind], bbox_inches="tight")
    with limited_to(whole.permissions if isinstance(whole, SourcedFigure) else PUBLIC):
        PICTURE.write(path, seal(content.getvalue()), force)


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
