"""Colours for classes and for numbers, with their key."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize, to_hex, to_rgba_array
from matplotlib.lines import Line2D

from ..reduction.cloud import Cloud, PointSet
from .text import font, wrap

# From the palettes of Okabe and Ito and of Paul Tol, made for colour-blind readers.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC6677", "#332288", "#56B4E9"),
    *("#882255", "#999933", "#D55E00", "#AA4499", "#117733", "#DDCC77"),
)
OTHER = "#B4B4B4"
_MOST_CLASSES = 100
_LINES_A_COLUMN = 34
_SAMPLE_FOR_CAPTION = 200

# Oklab (Ottosson, 2020), in which distances are about as the eye sees them.
_TO_CONES = np.array([[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]])
_TO_LAB = np.array([[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]])


def palette(size: int) -> list[str]:
    """`PALETTE`, and then each time the colour that is least like grey and all before it."""

    def seen(rgb: np.ndarray) -> np.ndarray:
        return np.cbrt(rgb**2.2 @ _TO_CONES.T) @ _TO_LAB.T

    grid = np.array(list(itertools.product(np.linspace(0.05, 0.95, 12), repeat=3)))
    lightness, chroma = seen(grid)[:, 0], np.hypot(*seen(grid)[:, 1:].T)
    grid = grid[(abs(lightness - 0.6) < 0.24) & (abs(chroma - 0.13) < 0.08)]  # not pale or garish
    colors = list(PALETTE[:size])
    while len(colors) < size:
        taken = seen(to_rgba_array([*colors, OTHER])[:, :3])
        gaps = np.linalg.norm(seen(grid)[:, None] - taken, axis=-1).min(1)
        colors.append(to_hex(grid[gaps.argmax()]))
    return colors


def medoid(cloud: PointSet, rows: np.ndarray, most: int = 2000) -> int:
    """The most central of some rows, or of an even sample of them."""
    rows = rows[:: math.ceil(len(rows) / most)].copy()
    members = cloud[torch.from_numpy(rows)]
    return int(rows[members.all_distances().sum(1).argmin()])


class Classes(NamedTuple):
    key: list[tuple[str, str]]
    """Each class's name and colour. If some points are in none, their entry is the last."""
    numbers: np.ndarray
    """Each point's place in ``key``."""

    def captions(self, layout: Cloud, names: Sequence[Any] | None) -> list[tuple[int, str]]:
        """Where to write each class's name, the largest first, unless a member has that name."""
        members = [np.flatnonzero(self.numbers == place) for place in range(len(self.key))]
        return [
            (medoid(layout, rows, _SAMPLE_FOR_CAPTION), name)
            for rows, (name, color) in sorted(
                zip(members, self.key, strict=True), key=lambda pair: -len(pair[0])
            )
            if color != OTHER and not (names and any(names[row] == name for row in rows.tolist()))
        ]


def classify(values: Sequence[Any]) -> Classes:
    """Give the most frequent values a colour each. None, NaN and empty text are in no class."""
    texts = ["" if value is None or _is_nan(value) else str(value) for value in values]
    counts = Counter(filter(None, texts))
    names = [name for name, _ in counts.most_common(_MOST_CLASSES)]
    try:
        names.sort(key=float)
    except ValueError:
        names.sort(key=str.casefold)
    places = {name: place for place, name in enumerate(names)}
    numbers = np.array([places.get(text, len(names)) for text in texts])
    rest = [("all the rest" if "other" in places else "other", OTHER)]
    key = list(zip(names, palette(len(names)), strict=True))
    return Classes(key + rest * bool(numbers.max() == len(names)), numbers)


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def as_quantities(values: Sequence[Any]) -> np.ndarray | None:
    """The values as floats, unless they are classes: text, a few numbers, or those of clusters."""
    try:
        numbers = np.array(list(values), dtype=float)
    except (TypeError, ValueError):
        return None
    levels = np.unique(numbers[np.isfinite(numbers)])
    if np.asarray(values).dtype.kind == "f":
        return numbers if len(levels) else None
    are_clusters = len(levels) <= min(_MOST_CLASSES, len(numbers) / 2) and not (levels % 1).any()
    return None if are_clusters or len(levels) <= len(PALETTE) else numbers


def _limits(values: np.ndarray) -> tuple[float, float, Any]:
    """The ends of a scale, and which of them leave out outliers that would take half of it."""
    low, first, last, high = np.quantile(values, [0, 0.05, 0.95, 1])
    if low > 0 and high > 8 * np.median(values):  # on a logarithmic scale
        below, within, above = np.diff(np.log([low, first, last, high]))
    else:
        below, within, above = np.diff([low, first, last, high])
    cuts_low, cuts_high = bool(below > within > 0), bool(above > within > 0)
    beyond = ["neither", "min", "max", "both"][cuts_low + 2 * cuts_high]
    return first if cuts_low else low, last if cuts_high else high, beyond


class Coloring:
    """A colour for each point, in ``rgba``: of its place in ``classes``, or else on ``scale``."""

    def __init__(self, values: Sequence[Any] | None, size: int) -> None:
        self.classes, self.scale = None, None
        if values is None:
            self.rgba = to_rgba_array(PALETTE[:1])[np.zeros(size, dtype=int)]
        elif (numbers := as_quantities(values)) is not None:
            finite = np.ma.masked_invalid(numbers)
            viridis = colormaps["viridis"].with_extremes(bad=OTHER)
            low, high, self._beyond = _limits(finite.compressed())
            is_skewed = low > 0 and high > 8 * np.ma.median(finite)
            self.scale = ScalarMappable((LogNorm if is_skewed else Normalize)(low, high), viridis)
            self.rgba = self.scale.to_rgba(finite)
        else:
            self.classes = classify(values)
            self.rgba = to_rgba_array([c for _, c in self.classes.key])[self.classes.numbers]

    def add_key(self, ax: Axes, title: str) -> None:
        """A legend or a colour bar, to the right of ``ax``."""
        if self.scale is not None:
            bar = ax.figure.colorbar(
                self.scale, cax=ax.inset_axes((1.03, 0.55, 0.025, 0.38)), extend=self._beyond
            )
            bar.set_label(wrap(title, 44), **font(title))
        elif self.classes is not None:
            names = [wrap(name) for name, _ in self.classes.key]
            dot: dict[str, Any] = {"marker": "o", "linestyle": ""}
            legend = ax.legend(
                [Line2D([], [], color=color, **dot) for _, color in self.classes.key],
                ["class"] * len(names),  # a leading underscore or a $ would mean something here
                title=wrap(title) or None,
                loc="upper left",
                bbox_to_anchor=(1.0, 0.97),
                ncols=math.ceil(sum(1 + name.count("\n") for name in names) / _LINES_A_COLUMN),
                alignment="left",
                frameon=False,
                handletextpad=0.2,
                columnspacing=0.5,
            )
            legend.get_title().set(**font(title))
            for text, name in zip(legend.get_texts(), names, strict=True):
                text.set(text=name, **font(name))
