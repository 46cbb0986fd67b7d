"""Users' text in a figure: as plain text, in a font that has it, and without overlaps."""

import functools
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation

_LONGEST = 32
_USUAL = 16  # characters; a longer label counts for more than one
_UNPRINTABLE = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_FALLBACKS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans", "WenQuanYi Zen Hei"),
    *("Arial Unicode MS", "PingFang SC", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)

# Where a label may stand beside its point: the direction, and the alignment that goes with it.
_PLACES = (
    (0, 1, "center", "bottom"),
    (0, -1, "center", "top"),
    (1, 0, "left", "center"),
    (-1, 0, "right", "center"),
    (0, 4, "center", "bottom"),
    (0, -4, "center", "top"),
)
_GAP, _MARGIN = 3.5, 3.0  # points

BACKING = {"boxstyle": "round,pad=0.12", "facecolor": "white", "alpha": 0.75, "linewidth": 0}
"""Behind a text among points. An outline would turn it into paths, which cannot be searched."""


def font(text: str) -> dict[str, Any]:
    """The properties under which matplotlib shows ``text`` as it is."""
    plain: dict[str, Any] = {"parse_math": False, "usetex": False}
    return plain if text.isascii() else plain | {"family": ["sans-serif", *_installed_fallbacks()]}


def shorten(text: str) -> str:
    """On one line, and cut if it is long."""
    text = _printable(text)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def wrap(text: str, width: int = _LONGEST) -> str:
    """Whole, on as many lines as it needs."""
    return textwrap.fill(_printable(text), width)


def _printable(text: str) -> str:
    """Without line breaks, and without the control codes that an SVG forbids."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", " ".join(text.split()))


@functools.cache
def _installed_fallbacks() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in _FALLBACKS if name in installed]


class Labels(Artist):
    """Names beside their points, the first ones first, as far as there is room.

    They are placed anew at each drawing, so they stay apart at any size and in any format.
    ``shown`` holds the texts of the last one.
    """

    zorder = 5

    def __init__(self, places: np.ndarray, texts: Sequence[str], most: int) -> None:
        super().__init__()
        self._places, self._texts, self._most = places, texts, most
        self.shown: list[Text] = []
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes is not None
        self.shown, pixels = [], self.axes.transData.transform(self._places)
        margin, frame = _MARGIN * self.axes.figure.dpi / 72, self.axes.bbox
        # Spread the labels over the picture, where importance alone would fill its middle.
        # Each must keep a greater distance from the others than the one before.
        spacings = np.linspace(0.15, 0.7, self._most) * frame.width / max(self._most, 1) ** 0.5
        clearance, spent = np.full(len(pixels), np.inf), 0.0
        taken = [text.get_window_extent(renderer) for text in self.axes.texts]
        dots: list[Bbox] = []
        for row, text in enumerate(self._texts):
            if spent >= self._most:
                break
            if clearance[row] < spacings[int(spent)] or not text:
                continue
            dot = Bbox([pixels[row], pixels[row]]).padded(margin / 2)
            if dot.count_overlaps(taken):
                continue
            for label in (self._text(row, place) for place in _PLACES):
                box = label.get_window_extent(renderer)
                is_inside = frame.contains(box.x0, box.y0) and frame.contains(box.x1, box.y1)
                if is_inside and not box.count_overlaps(taken + dots):
                    self.shown.append(label)
                    spent += max(1, len(label.get_text()) / _USUAL)
                    taken.append(box.padded(margin))
                    dots.append(dot)
                    clearance = np.minimum(clearance, np.hypot(*(pixels - pixels[row]).T))
                    self._mark(row).draw(renderer)
                    break
        for label in self.shown:
            label.draw(renderer)

    def _text(self, row: int, place: tuple[int, int, str, str]) -> Text:
        assert self.axes is not None
        dx, dy, across, up = place
        figure, text = self.axes.figure, self._texts[row]
        shift = ScaledTranslation(dx * _GAP / 72, dy * _GAP / 72, figure.dpi_scale_trans)
        x, y = self._places[row]
        label = Text(x, y, shorten(text), ha=across, va=up, size=8.5, **font(text))
        label.set(figure=figure, transform=self.axes.transData + shift, color="#111111")
        label.set_bbox(BACKING)
        return label

    def _mark(self, row: int) -> Artist:
        assert self.axes is not None
        mark = Line2D(*self._places[row, :, None], marker="o", ms=3.5, mew=0.6, mec="white")
        mark.set(figure=self.axes.figure, transform=self.axes.transData, color="#111111")
        return mark
