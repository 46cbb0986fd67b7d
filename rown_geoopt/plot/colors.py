"""Colours for classes and for numbers, with their key."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize, to_rgba_array
from matplotlib.lines import Line2D

from .text import font, shorten

# From the palettes of Okabe and Ito and of Paul Tol, made for colour-blind readers.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC6677", "#332288", "#56B4E9"),
    *("#882255", "#999933", "#D55E00", "#AA4499", "#117733", "#DDCC77"),
)
OTHER = "#B4B4B4"


class Classes(NamedTuple):
    names: list[str]
    """Of the classes that get a colour of the palette, in its order."""
    numbers: np.ndarray
    """Each point's place in ``names``, or -1 for all others."""

    @property
    def key(self) -> list[tuple[str, str]]:
        """Each name with its colour."""
        entries = list(zip(self.names, PALETTE, strict=False))
        return entries + [("other", OTHER)] * bool((self.numbers < 0).any())


def classify(values: Sequence[Any]) -> Classes:
    """Give the most frequent values a colour each. None, NaN and empty text are in no class."""
    texts = ["" if value is None or _is_nan(value) else str(value) for value in values]
    counts = Counter(filter(None, texts))
    names = [name for name, _ in counts.most_common(len(PALETTE))]
    try:
        names.sort(key=float)
    except ValueError:
        names.sort(key=str.casefold)
    places = {name: place for place, name in enumerate(names)}
    return Classes(names, np.array([places.get(text, -1) for text in texts]))


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def as_quantities(values: Sequence[Any]) -> np.ndarray | None:
    """The values as floats, if they are floats, or numbers too many to be classes."""
    try:
        numbers = np.array(list(values), dtype=float)
    except (TypeError, ValueError):
        return None
    n_levels = len(np.unique(numbers[np.isfinite(numbers)]))
    are_floats = np.asarray(values).dtype.kind == "f"
    return numbers if n_levels > (0 if are_floats else len(PALETTE)) else None


class Coloring:
    """A colour for each point, in ``rgba``."""

    def __init__(self, values: Sequence[Any] | None, size: int) -> None:
        self._classes, self._scale = None, None
        if values is None:
            self.rgba = to_rgba_array(PALETTE[:1])[np.zeros(size, dtype=int)]
        elif (numbers := as_quantities(values)) is not None:
            finite = np.ma.masked_invalid(numbers)
            viridis = colormaps["viridis"].with_extremes(bad=OTHER)
            low, high = finite.min(), finite.max()
            is_skewed = low > 0 and high > 8 * np.ma.median(finite)
            self._scale = ScalarMappable((LogNorm if is_skewed else Normalize)(low, high), viridis)
            self.rgba = self._scale.to_rgba(finite)
        else:
            self._classes = classify(values)
            self.rgba = to_rgba_array([*PALETTE, OTHER])[self._classes.numbers]

    def add_key(self, ax: Axes, title: str) -> None:
        """A legend or a colour bar, to the right of ``ax``."""
        if self._scale is not None:
            bar = ax.figure.colorbar(self._scale, cax=ax.inset_axes((1.03, 0.55, 0.025, 0.38)))
            bar.set_label(title, **font(title))
        elif self._classes is not None:
            entries = self._classes.key
            handles = [Line2D([], [], marker="o", linestyle="", color=c) for _, c in entries]
            legend = ax.legend(
                handles,
                ["class"] * len(entries),  # a leading underscore or a $ would mean something here
                title=title or None,
                loc="upper left",
                bbox_to_anchor=(1.0, 0.97),
                alignment="left",
                frameon=False,
                handletextpad=0.2,
            )
            legend.get_title().set(**font(title))
            for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
                text.set(text=shorten(name), **font(name))
