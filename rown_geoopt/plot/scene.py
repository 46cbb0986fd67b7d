"""What there is to draw: points, with what is known of each."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, singledispatch
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.sparse import coo_array, csgraph

from .._arguments import require_choice, require_integer
from ..hierarchy import Graph, Hierarchy
from ..hierarchy.names import Directory
from ..io.atomic import PUBLIC
from ..io.points import Points
from ..reduction.cloud import PointSet
from ..reduction.spaces import as_input, as_matrix, guess_space, is_planar, take_rows
from .branches import top_branches, top_hubs
from .checks import as_edges
from .colors import medoid

if TYPE_CHECKING:
    from ..embedding import Embedding

_SYNSET = re.compile(r"(.+)\.[nvars]\.\d\d")
_BARCODE = re.compile("[ACGT]{12}")
_MEANINGS = {
    "branch": "a node with several parents counts under the deepest",
    "spread": "the root mean square distance of a node's samples from its mean",
    "hub": "the first one that is reached by following strongest ties to busier nodes",
    "degree": "the number of edges",
}


@dataclasses.dataclass(frozen=True)
class Scene:
    """Points to draw. Get one from `from_model` or `from_points`, or fill in the fields."""

    points: np.ndarray
    input_space: str = "poincare"
    """``"poincare"``, ``"lorentz"``, ``"euclidean"`` or ``"precomputed"``, as in `COSNE`."""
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
    model: "Embedding | None" = None
    """The model whose nodes are the rows."""
    metric: Any = "euclidean"
    """How features are compared, as in `COSNE`."""
    shows_names: bool = True
    """Whether a still picture shows the points' names, as well as those of their classes."""
    _sampled: "tuple[Scene, np.ndarray] | None" = dataclasses.field(default=None, repr=False)

    def __post_init__(self) -> None:
        as_input(self.points, self.input_space, self.k, self.metric)
        object.__setattr__(self, "points", as_matrix(self.points))

    def __len__(self) -> int:
        return self.points.shape[0]

    @classmethod
    def from_points(
        cls,
        points: Points,
        input_space: str | None = None,
        k: float | None = None,
        metric: Any = None,
    ) -> Self:
        """From what `rown_geoopt.io.read_points` returns.

        Unless the file or an argument says what space they lie in, `guess_space` must be sure.
        """
        X, names = points.coordinates, points.names
        space = input_space or ("euclidean" if metric else points.space) or guess_space(X, k)
        return cls(
            X,
            space,
            1.0 if k is None else k,
            names,
            {} if points.labels is None else {points.label_title: points.labels},
            metric=metric or "euclidean",
            shows_names=not (names and all(map(_BARCODE.search, names[:20]))),
        )

    @classmethod
    def from_model(cls, model: "Embedding") -> Self:
        """A model's means, coloured by spread and by what its hierarchy or graph tells of them."""
        nodes, points = model.nodes_, model.loc_.detach().cpu().numpy().copy()
        names = [_readable(label) for label in nodes.labels]
        fields = _structure(nodes, names)
        fields["colorings"]["spread"] = model.spread(nodes.names)
        return cls(points, model.table_.members.space.name, 1.0, names, model=model, **fields)

    @cached_property
    def cloud(self) -> PointSet:
        """The points, with the distances between them."""
        return as_input(self.points, self.input_space, self.k, self.metric)

    @property
    def is_hyperbolic(self) -> bool:
        return self.input_space in ("poincare", "lorentz")

    @property
    def has_depth(self) -> bool:
        """Whether there is a root to count depth from, or the origin of a hyperbolic space."""
        return self.is_hyperbolic or self.root is not None

    @property
    def depths(self) -> np.ndarray:
        """Each point's distance from the root or the origin; without depth, from the middle."""
        return self.cloud.radii_from(self.cloud.centre(self.root)).numpy()

    @property
    def is_trajectory(self) -> bool:
        """Whether they are flat points that develop from a root, and no model's nodes."""
        return self.root is not None and not self.is_hyperbolic and self.origin[0].model is None

    @property
    def is_planar(self) -> bool:
        """Whether the points can be drawn as they are."""
        return is_planar(self.points, self.input_space)

    @property
    def hierarchy(self) -> Hierarchy | None:
        """That of the model, if it has one."""
        return getattr(self.model, "hierarchy_", None)

    @property
    def origin(self) -> "tuple[Scene, np.ndarray]":
        """The scene that this is a sample of, or else itself; and its points' rows there."""
        return self._sampled or (self, np.arange(len(self)))

    @property
    def permissions(self) -> int:
        """The most that a file made from it may allow, if its model was read from a private one."""
        return PUBLIC if (model := self.origin[0].model) is None else model.permissions_

    def find(self, text: str) -> int:
        """The row of a name; of the most central point of a class; or of that number, from 0."""
        if self.model is not None:
            return self.model.nodes_.index(text)
        known = list(self.names or [])
        if text in known:
            return known.index(text)
        for values in self.colorings.values():
            if rows := [row for row, value in enumerate(values) if value == text]:
                return medoid(self.cloud, np.array(rows))
            known += [value for value in values if isinstance(value, str) and value]
        if text.isdecimal() and int(text) < len(self):
            return int(text)
        if known := list(dict.fromkeys(known)):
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

    def meaning(self, title: str) -> str:
        """What a colouring shows, if it is one of ours."""
        whole = self.origin[0]
        if title == "depth" and title not in self.colorings:
            return f"the distance from the {'origin' if self.root is None else 'root'}"
        root = "a root" if self.root is None or not self.names else self.names[self.root]
        meanings = _MEANINGS | {"depth": f"links from {root}"}
        if whole.edges is not None and len(whole.edges) < len(whole):  # as in a tree
            del meanings["branch"]
        return "" if whole.model is None else meanings.get(title, "")

    def rooted_at(self, text: str) -> Self:
        """The scene with the row that `find` gives as its root, from which depth counts."""
        root, colorings, (whole, rows) = self.find(text), self.colorings, self.origin
        if whole.hierarchy is not None:
            colorings = colorings | {"depth": _depth_from(rows[root], whole.hierarchy)[rows]}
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
        if by_importance and self.hierarchy is not None:
            kept = np.union1d(kept, self.hierarchy.closure.take(kept).values)
        is_other = ~np.isin(np.arange(len(self)), kept)
        size, (whole, own_rows) = max(size, int((~is_other).sum())), self.origin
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
            metric=self.metric,
            shows_names=self.shows_names,
            _sampled=(whole, own_rows[rows]),
        )


@singledispatch
def _structure(nodes: object, shown: list[str]) -> dict[str, Any]:
    """The fields of a scene that a model's nodes give. Words come with the most frequent first."""
    return {"colorings": {}, "importance": np.arange(len(shown))[::-1]}


@_structure.register
def _of_graph(graph: Graph, shown: list[str]) -> dict[str, Any]:
    degree, hubs = graph.importance, _titles(top_hubs(graph), shown, graph.names)
    edges = np.take_along_axis(graph.edges, degree[graph.edges].argsort(kind="stable"), 1)
    colorings = {"hub": hubs, "degree": degree.astype(float)}
    return {"colorings": colorings, "importance": degree, "edges": edges}


@_structure.register
def _of_hierarchy(hierarchy: Hierarchy, shown: list[str]) -> dict[str, Any]:
    branches = _titles(top_branches(hierarchy), shown, hierarchy.names)
    return {
        "colorings": {"branch": branches, "depth": hierarchy.depth.astype(float)},
        "importance": hierarchy.importance,
        "edges": hierarchy.edges,
        "root": int(hierarchy.depth.argmin()) if len(hierarchy.roots) == 1 else None,
    }


def _titles(tops: np.ndarray, shown: list[str], names: list[Any]) -> list[str | None]:
    """For each row the text of its top, or that one's name if it has a namesake; None for -1."""
    distinct = set(tops.tolist()) - {-1}
    repeats = Counter(shown[top] for top in distinct)
    titles = {top: shown[top] if repeats[shown[top]] == 1 else str(names[top]) for top in distinct}
    return [titles.get(top) for top in tops.tolist()]


def _depth_from(root: int, hierarchy: Hierarchy) -> np.ndarray:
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
