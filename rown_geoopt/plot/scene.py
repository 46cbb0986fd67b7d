"""What there is to draw: points, with what is known of each."""

import dataclasses
import os
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array, csgraph

import rown_geoopt as rg

from .._arguments import require_choice, require_integer
from ..hierarchy.names import Directory
from ..io.models import holds_model
from ..reduction import Result, methods
from ..reduction.spaces import as_cloud, as_matrix, guess_space, is_planar, take_rows
from .branches import top_branches, top_hubs
from .checks import as_edges
from .colors import medoid

_SYNSET = re.compile(r"(.+)\.[nvars]\.\d\d")
_SPREAD = "the root mean square distance of a node's samples from its mean"
_OF_GRAPHS = {
    "hub": "where a walk to ever busier neighbours leads",
    "degree": "the number of edges",
}


@dataclasses.dataclass(frozen=True)
class Scene:
    """Points to lay out and draw. Get one from `read` or `from_model`, or fill in the fields."""

    points: np.ndarray
    input_space: str = "poincare"
    """``"poincare"``, ``"lorentz"`` or ``"euclidean"``, as in `COSNE`."""
    k: float = 1.0
    """The points' space has curvature -1/k."""
    names: list[str] | None = None
    """The text to show for each point."""
    colorings: dict[str, Any] = dataclasses.field(default_factory=dict)
    """Classes or numbers, one for each point, under their titles. The first is the default."""
    root: int | None = None
    """The row to hold at the centre."""
    importance: np.ndarray | None = None
    """Decides which names and edges are shown first."""
    edges: np.ndarray | None = None
    """Pairs of rows: a child and its parent, or the ends of a graph's edge."""
    model: "rg.HierarchyEmbedding | rg.GraphEmbedding | None" = None
    """The model whose nodes are the rows."""
    _sampled: "tuple[Scene, np.ndarray] | None" = dataclasses.field(default=None, repr=False)

    def __post_init__(self) -> None:
        as_cloud(self.points, self.input_space, self.k, name="the points")
        object.__setattr__(self, "points", as_matrix(self.points))

    def __len__(self) -> int:
        return self.points.shape[0]

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        input_space: str | None = None,
        k: float | None = None,
        **columns: Any,
    ) -> Self:
        """From a saved model, or from a file that `rown_geoopt.io.read_points` takes.

        The points' space is guessed unless given; ``columns`` go to the reader.
        """
        if holds_model(path, input_space=input_space, k=k, **columns):
            return cls.from_model(rg.embedding.load(path))
        return cls._from_points(rg.io.read_points(path, **columns), input_space, k)

    @classmethod
    def _from_points(cls, points: "rg.io.Points", input_space: str | None, k: float | None) -> Self:
        (X, names, labels), k = points, 1.0 if k is None else k
        colorings = {} if labels is None else {"label": labels}
        return cls(X, input_space or guess_space(X, k), k, names, colorings)

    @classmethod
    def from_model(cls, model: "rg.HierarchyEmbedding | rg.GraphEmbedding") -> Self:
        """A model's means, coloured by branch, depth or spread; a graph's by hub or degree."""
        nodes, root = model._nodes, None
        names = [_readable(label) for label in nodes.labels]
        if not isinstance(nodes, rg.Hierarchy):
            ends = nodes.edges
            importance = np.bincount(ends.ravel(), minlength=len(nodes))
            edges = np.take_along_axis(ends, importance[ends].argsort(kind="stable"), 1)
            hubs = _titles(top_hubs(nodes), names, nodes.names)
            colorings = {"hub": hubs, "degree": importance.astype(float)}
        else:
            importance, edges = nodes.n_descendants, nodes.edges
            colorings = {
                "branch": _titles(top_branches(nodes), names, nodes.names),
                "depth": nodes.depth.astype(float),
                "spread": model.spread(nodes.names),
            }
            root = int(nodes.depth.argmin()) if len(nodes.roots) == 1 else None
        points, space = model.loc_.detach().cpu().numpy().copy(), model.table_.members.space.name
        return cls(points, space, 1.0, names, colorings, root, importance, edges, model)

    @property
    def _hierarchy(self) -> "rg.Hierarchy | None":
        """That of the model, if it has one."""
        return getattr(self.model, "hierarchy_", None)

    @property
    def _origin(self) -> "tuple[Scene, np.ndarray]":
        """The scene that this is a sample of, or else itself; and its points' rows there."""
        return self._sampled or (self, np.arange(len(self)))

    @property
    def is_planar(self) -> bool:
        """Whether the points can be drawn as they are."""
        return is_planar(self.points, self.input_space)

    def find(self, text: str) -> int:
        """The row of a name; of the most central point with a label; or of that number, from 0."""
        if self.model is not None:
            return self.model._nodes.index(text)
        names, labels = self.names or [], list(self.colorings.get("label", []))
        if text in names:
            return names.index(text)
        if text in labels:
            rows = np.flatnonzero([label == text for label in labels])
            return medoid(as_cloud(self.points, self.input_space, self.k), rows)
        if text.isdecimal() and int(text) < len(self):
            return int(text)
        if known := list(dict.fromkeys(names + labels)):
            return self.find(known[Directory(list(known), known).find(text)])  # or suggest some
        raise ValueError(
            f"The points have no names, so {text!r} must be a row's number, from 0 to "
            f"{len(self) - 1:,}."
        )

    def coloring(self, title: str | None = None) -> tuple[str, Any]:
        """The title and values of one of `colorings`, by default the first if there is one."""
        if title is None:
            return next(iter(self.colorings.items()), ("", None))
        if not self.colorings:
            raise ValueError(f"Cannot colour by {title!r}: these points have no labels.")
        require_choice("color", title, self.colorings)
        return title, self.colorings[title]

    def _meaning(self, title: str) -> str:
        """What a colouring's numbers are, if they are ours."""
        if self._origin[0]._hierarchy is not None:
            root = "a root" if self.root is None or not self.names else self.names[self.root]
            return {"depth": f"links from {root}", "spread": _SPREAD}.get(title, "")
        if title == "depth" and title not in self.colorings:
            return f"the distance from the {'origin' if self.root is None else 'root'}"
        return "" if self._origin[0].model is None else _OF_GRAPHS.get(title, "")

    def _key_title(self, title: str) -> str:
        return ": ".join(filter(None, [title, self._meaning(title)]))

    def rooted_at(self, text: str) -> Self:
        """The scene with the row that `find` gives as its root, from which depth counts."""
        root, colorings, (whole, rows) = self.find(text), self.colorings, self._origin
        if whole._hierarchy is not None:
            colorings = colorings | {"depth": _depth_from(rows[root], whole._hierarchy)[rows]}
        return dataclasses.replace(self, root=root, colorings=colorings)

    def sample(
        self,
        size: int,
        random_state: int = 0,
        *,
        by_importance: bool = False,
        keep: Iterable[int] = (),
    ) -> Self:
        """``size`` random points, without edges or model.

        The root and the rows in ``keep`` are among them, even if that makes more.
        ``by_importance`` takes the most important ones, draws only among equals, and keeps their
        edges. Of a model, that is the top of its hierarchy: each node comes with its ancestors.
        """
        require_integer("size", size, least=2)
        if size >= len(self):
            return self
        kept = np.array([*keep, *[self.root] * (self.root is not None)], dtype=np.int64)
        if by_importance and self._hierarchy is not None:
            kept = np.union1d(kept, self._hierarchy.closure.take(kept).values)
        is_other = ~np.isin(np.arange(len(self)), kept)
        size, (whole, own_rows) = max(size, int((~is_other).sum())), self._origin
        keys = [np.random.default_rng(random_state).random(len(self))]
        if by_importance and self.importance is not None:
            keys.append(-np.asarray(self.importance, dtype=float))
        rows, edges = np.sort(np.lexsort([*keys, is_other])[:size]), None
        if by_importance and self.edges is not None:
            edges = as_edges(self.edges, len(self))
            edges = rows.searchsorted(edges[np.isin(edges, rows).all(1)])

        def take(values: Any) -> Any:
            return None if values is None else [values[row] for row in rows]

        return type(self)(
            take_rows(self.points, self.input_space, rows),
            self.input_space,
            self.k,
            take(self.names),
            {title: take(values) for title, values in self.colorings.items()},
            None if self.root is None else int(rows.searchsorted(self.root)),
            None if self.importance is None else self.importance[rows],
            edges,
            _sampled=(whole, own_rows[rows]),
        )

    def lay_out(self, method: str | None = None, **settings: Any) -> Result:
        """Run one of `rown_geoopt.reduction.METHODS`, or ``"none"`` to keep planar points.

        The default is ``"none"`` for points of the hyperbolic plane, and ``"cosne"`` for others.
        Every other layout is moved so that the root is at its centre.
        """
        given: dict[str, Any] = {"input_space": self.input_space, "k": self.k, "root": self.root}
        given |= settings
        result = methods.lay_out(self.points, method, **given)
        if given["root"] is None or result.method == "none":
            return result
        cloud = as_cloud(result.layout, result.space)
        if not (centre := cloud.centre(given["root"])).any():
            return result
        return result._replace(layout=cloud.centred_on(centre).to_array())


def _titles(tops: np.ndarray, shown: list[str], names: list[Any]) -> list[str | None]:
    """For each row the text of its top, or that one's name if it has a namesake; None for -1."""
    distinct = set(tops.tolist()) - {-1}
    repeats = Counter(shown[top] for top in distinct)
    titles = {top: shown[top] if repeats[shown[top]] == 1 else str(names[top]) for top in distinct}
    return [titles.get(top) for top in tops.tolist()]


def _depth_from(root: int, hierarchy: "rg.Hierarchy") -> np.ndarray:
    """Below ``root``, the longest path up to it; elsewhere the shortest either way, or NaN."""
    edges, size = hierarchy.edges, len(hierarchy)
    links = coo_array((np.ones(len(edges)), edges.T.astype(np.int32)), shape=(size, size))
    depth = csgraph.shortest_path(links.tocsr(), "D", directed=False, indices=root)
    if hierarchy.n_descendants[root]:
        below = hierarchy.subtree(hierarchy.names[root])
        depth[list(map(hierarchy.index, below.names))] = below.depth
    return np.where(np.isfinite(depth), depth, np.nan)


def _readable(label: str) -> str:
    """A synset's name as its words: ``sea_lion.n.01`` is ``sea lion``."""
    synset = _SYNSET.fullmatch(label)
    return synset[1].replace("_", " ") if synset else label
