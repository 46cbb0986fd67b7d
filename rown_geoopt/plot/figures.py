"""Whole figures of a scene."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..reduction import METHODS, Result
from . import panels
from .files import SourcedFigure
from .layouts import as_drawn
from .scene import Scene
from .text import font, shorten

_MOST_EDGES = 7000
_MOST_CONTOURS = 40


def picture(
    scene: Scene,
    result: Result,
    *,
    color: str | None = None,
    title: str = "",
    **options: Any,
) -> Figure:
    """One layout of a scene. ``color`` names one of its colourings; ``options`` go to `disk`.

    The scores in its title are those of the picture as it is drawn; `lay_out` makes the layout
    that suits it. Of many edges, those of the most important nodes are drawn. A 2-d model that is
    drawn as it is gets the contours of the most important nodes too.
    """
    result = as_drawn(scene, result, options.get("scale", "readable"), options.get("center"))
    figure = SourcedFigure(scene.permissions, figsize=(11.5, 9.6), layout="compressed")
    ax, details = figure.add_subplot(), [f"{len(scene):,} points"]
    if scene.edges is not None and "edges" not in options:
        order = _by_importance(scene, scene.edges[:, 0])
        most = len(order) if len(order) <= _MOST_EDGES else _MOST_EDGES // 5
        options["edges"] = scene.edges[order[:most]]
        details += [f"the top {most:,} of {len(order):,} edges"] * (most < len(order))
    is_own = result.method == "none" and result.space == "poincare"
    if is_own and scene.model is not None and scene.hierarchy is not None:
        rows = _by_importance(scene, np.arange(len(scene)))[:_MOST_CONTOURS]
        options["distributions"] = scene.model.distribution([scene.model.names_[i] for i in rows])
        details.append(f"50% and 90% contours of the top {len(rows)}")
    if scene.is_trajectory and result.quality and (n := result.quality.tears):
        details.append(f"torn in {n:,} place{'s' * (n > 1)}")
    if (center := options.get("center")) is not None:
        details.append(
            f"centred on {shorten(scene.names[center]) if scene.names else f'row {center}'}"
        )
    _draw(ax, scene, result, color, **options)
    heading = ": ".join(filter(None, [title, METHODS.get(result.method)]))
    text = "\n".join(filter(None, [heading, ", ".join(details), _scores(result, ", ")]))
    ax.set_title(text, loc="left", size=10, linespacing=1.4, **font(text))
    return figure


def comparison(
    scene: Scene,
    results: Sequence[Result],
    *,
    color: str | None = None,
    title: str = "",
    titles: Sequence[str] | None = None,
    scale: str = "readable",
) -> Figure:
    """Layouts of one scene side by side, each under its method or ``titles``, time and scores."""
    if not results:
        raise ValueError("There are no results to compare; give at least one.")
    n_rows = math.ceil(len(results) / 4)
    n_columns = math.ceil(len(results) / n_rows)
    figure = SourcedFigure(scene.permissions, figsize=(4.4 * n_columns + 1.8, 5.5 * n_rows + 0.3))
    figure.set_layout_engine("compressed", h_pad=0.15)
    results = [as_drawn(scene, result, scale, None) for result in results]
    titles = titles or [METHODS.get(result.method, "As given") for result in results]
    for place, (result, name) in enumerate(zip(results, titles, strict=True), 1):
        ax = figure.add_subplot(n_rows, n_columns, place)
        _draw(ax, scene, result, color, scale=scale, max_labels=0, legend=place == n_columns)
        ax.set_xlabel(ax.get_xlabel().replace("; ", ";\n"))
        text = f"{name}  ({result.seconds:.1f} s)\n" + _scores(result, "\n")
        ax.set_title(text, size=10, linespacing=1.4, **font(text))
    if title:
        figure.suptitle(title, **font(title))
    return figure


def _draw(ax: Axes, scene: Scene, result: Result, color: str | None, **options: Any) -> None:
    color, colors = scene.coloring(color)
    names, key = scene.names if scene.shows_names else None, [color, scene.meaning(color)]
    shared = {"colors": colors, "names": names, "importance": scene.importance, "ax": ax}
    options["legend"] = options.get("legend", True) and ": ".join(filter(None, key))
    options.setdefault("root", scene.root)
    if result.space == "poincare":
        panels.disk(result.layout, has_depth=scene.has_depth, **shared | options)
        return
    options.pop("center", None)
    options.pop("scale", None)
    panels.plane(result.layout, **shared | options)


def _by_importance(scene: Scene, rows: np.ndarray) -> np.ndarray:
    importance = np.zeros(len(scene)) if scene.importance is None else scene.importance
    return np.argsort(-importance[rows], kind="stable")


def _scores(result: Result, separator: str) -> str:
    if (scores := result.quality) is None:
        return ""
    radii = (
        ""
        if math.isnan(scores.radius_correlation)
        else f"radii {scores.radius_correlation:.3f}, of "
    )
    return (
        f"recall of {scores.n_neighbors} neighbours {scores.recall:.2f}, trustworthiness "
        f"{scores.trustworthiness:.3f}{separator}rank correlation of {radii}"
        f"distances {scores.distance_correlation:.2f}"
    )
