"""Placed terms, each among the candidates for its parent."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from ..distributions.families import from_noise
from ..embedding import HierarchyEmbedding
from ..placement import Placement
from .files import SourcedFigure
from .text import font, shorten

_MASSES = 0.5, 0.9
_MOST_PARENTS = 8
_TERM, _NODES = "#D55E00", "#0072B2"


def placements(model: HierarchyEmbedding, found: Sequence[Placement]) -> Figure:
    """A panel for each term that `TermPlacer.place` placed, for a model of any dimension.

    It shows the tangent space at the term's mean, where its distribution is a Gaussian, projected
    on the plane in which its candidate parents spread most. The contours hold 50% and 90% of the
    projected distribution. A candidate's area grows with its probability.
    """
    if not found:
        raise ValueError("There are no placements to draw; give at least one.")
    n_columns = min(len(found), 3)
    n_rows = math.ceil(len(found) / n_columns)
    figure = SourcedFigure(
        model.permissions_, figsize=(4.6 * n_columns, 5.8 * n_rows), layout="constrained"
    )
    for place, one in enumerate(found, 1):
        _draw(figure.add_subplot(n_rows, n_columns, place), model, one)
    return figure


@torch.no_grad()
def project(model: HierarchyEmbedding, found: Placement) -> tuple[np.ndarray, np.ndarray]:
    """The candidates in the plane, and a square root of the term's covariance there."""
    if found.distribution is None:
        raise ValueError("The term has no distribution to draw. Place it with distributions=True.")
    names, chances = zip(*found.parents[:_MOST_PARENTS], strict=True)
    loc = model.loc_[[model.hierarchy_.index(name) for name in names]]
    noise = torch.cat([loc.new_zeros(1, model.dim), torch.eye(model.dim).to(loc)])
    mean, *deviations = from_noise(found.distribution, noise)
    points = torch.cat([loc, torch.stack(deviations)])
    space = model.table_.members.space
    steps = space.log(space.spatial(mean), space.spatial(points))
    parents, factor = np.split(steps.cpu().numpy(), [len(names)])
    spread = np.vstack([parents * np.array(chances)[:, None] ** 0.25, 1e-3 * factor])
    plane = np.linalg.svd(spread, full_matrices=False).Vh[:2].T
    return parents @ plane, np.linalg.qr(factor @ plane).R


def _draw(ax: Axes, model: HierarchyEmbedding, found: Placement) -> None:
    (places, factor), hierarchy = project(model, found), model.hierarchy_
    angles = np.linspace(0, 2 * np.pi, 100)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) @ factor
    for mass in _MASSES:
        outline = ring * math.sqrt(-2 * math.log(1 - mass))
        ax.add_patch(Polygon(outline, facecolor=(_TERM, 0.1), edgecolor=_TERM, linewidth=0.7))
    ax.scatter(0, 0, marker="+", s=80, color=_TERM, zorder=4)
    for number, (place, (name, chance)) in enumerate(zip(places, found.parents, strict=False), 1):
        label = shorten(hierarchy.labels[hierarchy.index(name)])
        entry = f"{number}   {chance:.2f}   {label}"
        x, y = place
        ax.scatter(x, y, s=15 + 300 * chance, color=_NODES, alpha=0.6, linewidths=0, label=entry)
        turn = 2.4 * number  # so that the numbers of points that coincide stay apart
        offset = 11 * math.cos(turn), 11 * math.sin(turn)
        ax.annotate(
            str(number), place, offset, textcoords="offset points", ha="center", va="center", size=9
        )
    key = ax.legend(loc="upper left", bbox_to_anchor=(0, -0.13), frameon=False, fontsize=9)
    for text in key.get_texts():
        text.set(**font(text.get_text()))
    title = shorten(found.name or found.definition)
    ax.set_title(title, loc="left", size=11, color=_TERM, **font(title))
    ax.set_xlabel("Distance from the term's mean. Contours hold 50% and 90%.", size=8)
    ax.tick_params(labelsize=8)
    ax.margins(0.1)
    ax.set_aspect("equal", "datalim")
