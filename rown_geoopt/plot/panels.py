"""One layout on one pair of axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Circle

from .._arguments import require_integer
from ..reduction.cloud import Cloud
from . import curves
from .checks import as_edges, as_layout, one_a_point
from .colors import Coloring
from .radial import TrueDisk, View
from .text import BACKING, Labels

_RASTER_ABOVE = 5000  # points; a vector file of more opens slowly
_GUIDES, _CAPTIONS = "#C8C8C8", "#666666"


def disk(
    points: Any,
    *,
    colors: Any = None,
    names: Sequence[Any] | None = None,
    importance: Any = None,
    edges: Any = None,
    center: int | None = None,
    root: int | None = None,
    scale: str = "readable",
    has_depth: bool | None = None,
    distributions: Any = None,
    masses: Sequence[float] = (0.5, 0.9),
    max_labels: int = 60,
    legend: bool | str = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw points of the unit Poincaré disk, such as a layout by `COSNE`.

    Parameters
    ----------
    points
        Shape ``(n, 2)``.
    colors
        A class or a number for each point. The 100 largest classes get a colour each, and their
        names are written on them. Floats, and other numbers that seldom repeat, get a continuous
        scale.
    names, importance, max_labels
        A text for each point. Up to ``max_labels`` are shown where there is room, in order of
        ``importance``, or else from the centre outwards.
    edges
        Pairs of row numbers to join by geodesics, each in the colour of its first point.
    center
        The number of a row to bring to the middle, by an isometry. The readable scale then
        magnifies its neighbourhood.
    root
        The same without the magnifying, where there is no ``center``.
    scale
        ``"readable"`` stretches radii so that the points fill the disk; ``"true"`` does not. A
        layout within radius 1 is only magnified. A caption says which it is.
    has_depth
        Whether the distance from the middle means something. If not, there are no rings and no
        stretch. By default it does if there is a root, or a point lies beyond radius 1; `COSNE`
        keeps points without depth nearer than that.
    distributions, masses
        A batch of 2-d hyperbolic distributions, drawn as by `densities`.
    legend
        Whether to explain the colours, or a title under which to.
    ax
        Where to draw; a new pyplot figure by default.
    """
    cloud = as_layout(points, "poincare")
    marks = _Marks(cloud, colors, names, importance, edges, max_labels)
    project = View(cloud, scale, root, center, has_depth)
    if center is not None:
        marks.focus(project.radii)
    places = project(cloud)
    ax = _blank(ax, *(((0.0, 0.0), 1.0) if project.disk.has_rim else _frame(places)))
    _draw_guides(ax, project.disk, places)
    marks.draw_edges(ax, project(curves.geodesics(*cloud.points[marks.edges.T])))
    if curves.is_mixture(distributions):
        segments = list(project(curves.mixture_contours(distributions, masses)))
        ax.add_collection(LineCollection(segments, colors=_CAPTIONS, linewidths=0.8))
    elif distributions is not None:
        lines = curves.contours(distributions, sorted(masses))
        shapes = project(lines), project(curves.principal_axes(distributions, lines))
        is_one_each = len(lines) == len(cloud)
        greys = to_rgba_array([_CAPTIONS] * len(lines))
        _draw_contours(ax, *shapes, marks.coloring.rgba if is_one_each else greys)
    marks.draw_points(ax, places, project.radii, legend)
    return ax


def densities(distributions: Any, *, masses: Sequence[float] = (0.5, 0.9), **options: Any) -> Axes:
    """Draw a batch of 2-d hyperbolic distributions: means, density contours and principal axes.

    The contours enclose the shares ``masses`` of the probability. ``options`` are those of `disk`,
    with an entry for each distribution; here ``scale`` is ``"true"`` by default. A mixture is
    drawn as the contours of its whole density, with a point and an entry for each component.
    """
    means, options = curves.means_of(distributions).to_array(), {"scale": "true"} | options
    return disk(means, distributions=distributions, masses=masses, **options)


def plane(
    points: Any,
    *,
    colors: Any = None,
    names: Sequence[Any] | None = None,
    importance: Any = None,
    edges: Any = None,
    root: int | None = None,
    max_labels: int = 60,
    legend: bool | str = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a flat layout, such as t-SNE's, in the style and with the options of `disk`."""
    cloud = as_layout(points, "euclidean")
    marks, places = _Marks(cloud, colors, names, importance, edges, max_labels), cloud.to_array()
    ax = _blank(ax, *_frame(places, None if root is None else cloud.centre(root).numpy()))
    ax.set_frame_on(True)
    ax.spines[:].set(color=_GUIDES)
    _caption(ax, "The Euclidean plane.")
    marks.draw_edges(ax, places[marks.edges])
    marks.draw_points(ax, places, np.hypot(*(places - places.mean(0)).T), legend)
    return ax


class _Marks:
    """What both kinds of panel draw, checked before anything is drawn."""

    def __init__(
        self, cloud: Cloud, colors: Any, names: Any, importance: Any, edges: Any, max_labels: int
    ) -> None:
        require_integer("max_labels", max_labels, least=0)
        size, self._cloud, self._max_labels = len(cloud), cloud, max_labels
        self.coloring = Coloring(one_a_point("colors", colors, size), size)
        self._names = one_a_point("names", names, size)
        self._importance = np.array(
            one_a_point("importance", importance, size) or [0] * size, float
        )
        self._crowd = np.full(size, size)  # the more points, the smaller each
        self.edges = as_edges(edges, size)

    def focus(self, distances: np.ndarray) -> None:
        """Favour the points that are nearest, in size and in their claim to a label."""
        ranks = 1 + distances.argsort().argsort()
        self._importance = (1 + self._importance) / ranks
        self._crowd = np.minimum(self._crowd, 1000 + 10 * ranks)

    def draw_edges(self, ax: Axes, lines: np.ndarray) -> None:
        if len(lines):
            alpha = float(np.clip(12 / len(lines) ** 0.5, 0.06, 0.6))
            style: dict[str, Any] = {"colors": self.coloring.rgba[self.edges[:, 0]], "alpha": alpha}
            ax.add_collection(
                LineCollection(
                    list(lines), linewidths=0.6, rasterized=len(lines) > _RASTER_ABOVE, **style
                )
            )

    def draw_points(
        self, ax: Axes, places: np.ndarray, radii: np.ndarray, legend: bool | str
    ) -> None:
        size = len(places)
        mixed = np.random.default_rng(0).permutation(size)  # or the last class hides the others
        ax.scatter(
            places[mixed, 0],
            places[mixed, 1],
            c=self.coloring.rgba[mixed],
            s=np.clip(1200 / self._crowd[mixed] ** 0.62, 0.5, 36),
            linewidths=0,
            rasterized=size > _RASTER_ABOVE,
            zorder=3,
        )
        if self._max_labels and (labels := self._labels(radii)):
            rows, texts = zip(*labels, strict=True)
            ax.add_artist(Labels(places[list(rows)], texts, self._max_labels))
        if legend:
            self.coloring.add_key(ax, "" if legend is True else legend)

    def _labels(self, radii: np.ndarray) -> list[tuple[int, str]]:
        """Rows with their texts, in the order of their claim: the middle, classes, other points."""
        classes, names = self.coloring.classes, self._names
        captions = [] if classes is None else classes.captions(self._cloud, names)
        order = np.lexsort([radii, -self._importance, radii > 0])
        named = [] if names is None else [(row, str(names[row])) for row in order]
        n_first = int(radii.min() == 0)
        return named[:n_first] + captions + named[n_first:]


def _frame(places: np.ndarray, middle: Any = None) -> tuple[Any, float]:
    """The middle of a square round the places, and half its side, with room for their names."""
    middle = (places.min(0) + places.max(0)) / 2 if middle is None else middle
    return middle, 1.04 * float(np.abs(places - middle).max()) or 1.0


def _blank(ax: Axes | None, middle: Sequence[float] | np.ndarray, reach: float) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(9, 7.5), layout="compressed").add_subplot()
    (x, y), reach = middle, 1.03 * reach
    ax.set(aspect="equal", xlim=(x - reach, x + reach), ylim=(y - reach, y + reach))
    ax.set(xticks=[], yticks=[], frame_on=False)
    return ax


def _caption(ax: Axes, text: str) -> None:
    ax.set_xlabel(text, size=8, color=_CAPTIONS)


def _draw_guides(ax: Axes, view: TrueDisk, places: np.ndarray) -> None:
    """The rim, and the rings with their numbers in the direction that has the fewest points."""
    if view.has_rim:
        ax.add_patch(Circle((0, 0), 1, fill=False, color="#888888", linewidth=0.8))
    counts, angles = np.histogram(np.arctan2(places[:, 1], places[:, 0]), 72, (-np.pi, np.pi))
    angle = angles[(counts + np.roll(counts, 1)).argmin()]
    style: dict[str, Any] = {"ha": "center", "va": "center", "bbox": BACKING, "zorder": 4}
    for radius in view.rings():
        drawn = float(view(np.asarray(radius)))
        ax.add_patch(Circle((0, 0), drawn, fill=False, color=_GUIDES, linewidth=0.5, zorder=0))
        x, y = drawn * np.cos(angle), drawn * np.sin(angle)
        ax.text(x, y, f"{radius:g}", size=7, color=_CAPTIONS, **style)
    _caption(ax, view.caption)


def _draw_contours(ax: Axes, lines: np.ndarray, axes: np.ndarray, colors: np.ndarray) -> None:
    rgba = colors.repeat(lines.shape[1], 0)
    faint = rgba * [1, 1, 1, 0.1]
    outlines = list(lines.reshape(-1, *lines.shape[2:]))
    ax.add_collection(PolyCollection(outlines, facecolors=faint, edgecolors=rgba, linewidths=0.7))
    spokes = list(axes.reshape(-1, *axes.shape[2:]))
    ax.add_collection(LineCollection(spokes, colors=colors.repeat(4, 0), linewidths=0.5))
