"""The estimator for a hierarchy."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self, overload

import numpy as np

from .._arguments import require_choice, require_integer
from .._arrays import Array, Indices
from ..hierarchy import Hierarchy, Name
from ..hierarchy.changes import Change, Changes, compare
from . import archive, extension, releases, storage
from .base import Embedding
from .lookups import Ranked, rows_of, rows_of_pairs
from .scoring.divergences import N_SAMPLES, Divergences, draw_noise

if TYPE_CHECKING:
    from .._devices import Device
    from .._team import Group
    from ..nn import DistributionEmbedding
    from .scoring.reconstruction import Evaluation
    from .training.fitting import Callback
    from .training.loop import Training

Edges = Hierarchy | Iterable[Sequence[Name]] | str | os.PathLike[str]


@dataclasses.dataclass(eq=False, repr=False)
class HierarchyEmbedding(Embedding):
    """Embed a hierarchy as one distribution a node, with ancestors near in KL divergence.

    Parameters
    ----------
    dim
        The dimension of the space. A hyperbolic one has curvature -1.
    family
        ``"rown"``, ``"diagonal"``, ``"isotropic"``, ``"full"`` or ``"euclidean"``.
    objective
        ``"ranking"``; ``"compact"``, the same from a tight start that gives up depth; ``"paper"``,
        the RoWN paper's recipe as published; or ``"links"``, which learns from the edges without
        taking their closure.
    epochs
        Passes over the nodes (80; ``"links"``: 30), or over the pairs (``"paper"``: 10,000).
    learning_rate
        The peak rate of the means: 0.06; ``"links"``: 0.08; ``"paper"``: 0.6.
        The scales' rate follows it.
    batch_size
        Nodes in a step (a tenth by default), or pairs (a tenth, up to 50,000).
    engine
        What trains and scores: ``"compiled"``, for the CPU and the five families; ``"cuda"``, for a
        GPU; or ``"torch"``, for any device and any family. ``"auto"`` chooses among them.
    random_state
        A seed. With one, a fit repeats exactly; a compiled one on any number of threads.
    device
        Where `fit`, `extend`, `update` and `evaluate` compute. The fitted model is kept on the CPU.

    Attributes
    ----------
    own_changes_ : list
        What `extend` and `revise` changed in the hierarchy, one fact at a time.

    Examples
    --------
    >>> h = Hierarchy.from_edges([("cat", "mammal"), ("mammal", "animal"), ("bird", "animal")])
    >>> model = HierarchyEmbedding(dim=5, random_state=0).fit(h)
    >>> model.evaluate().mean_average_precision
    1.0
    >>> sorted(name for name, score in model.ancestors("cat"))
    ['animal', 'mammal']
    """

    dim: int = 10
    family: str = "rown"
    _: dataclasses.KW_ONLY
    objective: str = "ranking"
    epochs: int | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    engine: str = "auto"
    random_state: int | None = None
    device: Device = "cpu"
    _file = storage.MODEL
    _in_wedges = False

    @property
    def hierarchy_(self) -> Hierarchy:
        """What the model was fitted to, with the changes since."""
        return self.nodes_

    def fit(
        self,
        hierarchy: Hierarchy,
        y: None = None,
        *,
        callback: Callback = None,
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_every: float = 10.0,
        process_group: Group = None,
    ) -> Self:
        """Train a new embedding. If that fails or is interrupted, the model stays as it was.

        Parameters
        ----------
        hierarchy
            The nodes to embed, and their edges.
        y
            Ignored, as by scikit-learn's other unsupervised estimators.
        callback
            Called after each epoch.
        checkpoint
            A file that keeps the fit's progress. If it exists, the fit goes on from there, and ends
            exactly where an unbroken one would. It is never deleted.
        checkpoint_every
            The checkpoint is written after the first epoch that ends this many seconds after the
            last write.
        process_group
            The processes of `torch.distributed` that split each batch. All make this call, and all
            get the model. Only the first reads and writes the checkpoint.
        """
        from ..distributions.families import get_family
        from .training import checkpoints, fitting, recipes

        if not isinstance(hierarchy, Hierarchy):
            raise TypeError(
                f"fit takes a Hierarchy, got {type(hierarchy).__name__}. Build one with "
                "Hierarchy.from_edges or Hierarchy.from_networkx, or use GraphEmbedding."
            )
        self._validate()
        require_choice("objective", self.objective, recipes.RECIPES)
        settings, family = self._settings(), get_family(self.family)
        recipe = recipes.choose(self.objective, family, self.dim)
        setup = fitting.set_up(recipe, settings, self.device, process_group)
        if recipe is recipes.WEDGES and not checkpoints.began_in_wedges(checkpoint, setup.team):
            setup = setup._replace(recipe=recipes.choose(self.objective, family, 2, False))
        training = fitting.start(*self._begin(len(hierarchy)), hierarchy, setup)
        table = fitting.run(training, settings, hierarchy, callback, checkpoint, checkpoint_every)
        self._in_wedges = setup.recipe is recipes.WEDGES
        if hierarchy is not vars(self).get("nodes_"):
            self.own_changes_: list[Change] = []
        vars(self).pop("threshold_", None)
        return self._adopt(hierarchy, table, training.losses)

    def extend(
        self,
        edges: Edges,
        *,
        force: bool = False,
        callback: Callback = None,
        process_group: Group = None,
    ) -> Self:
        """Add the nodes that are new in ``edges``, and leave the old ones exactly as they are.

        ``edges`` are ``(child, parent)`` pairs of names, a `Hierarchy`, or a file, which is read as
        the model's own was. They may repeat old edges, but not move an old node. Unless ``force``
        is set, another definition of an old node is refused, and so is a new parent whose name
        resembles an old node's. The new nodes get the last rows, and are trained with the settings
        of the fit. The other arguments are those of `fit`.
        """
        from .training import warm

        old = self.hierarchy_
        merged = extension.merge(old, self._as_hierarchy(edges, partial=True), force)
        own = compare(old, merged)[0].recorded(self.own_changes_)
        self._take(merged, self._trained(merged, warm.extend, callback, process_group), own)
        return self

    def update(
        self,
        release: Edges,
        *,
        force: bool = False,
        callback: Callback = None,
        process_group: Group = None,
    ) -> Changes:
        """Follow a whole new release of the hierarchy, in place, and return what changed.

        The model gets the release's nodes in their order, with their edges and words. Nodes whose
        ancestors stay the same move little. Unless ``force`` is set, a release is refused that
        drops more than a tenth of the nodes, links or words, or undoes one of `own_changes_`. If
        the update fails or is interrupted, the model stays as it was. The other arguments are
        those of `extend`.

        Examples
        --------
        >>> h = Hierarchy.from_edges([("whale", "fish"), ("fish", "animal"), ("dodo", "animal")])
        >>> model = HierarchyEmbedding(random_state=0).fit(h)
        >>> changes = model.update([("whale", "mammal"), ("mammal", "animal"), ("fish", "animal")])
        >>> changes.added, changes.removed, changes.moved
        (['mammal'], ['dodo'], {'whale': (['fish'], ['mammal'])})
        """
        old, new = self.hierarchy_, self._as_hierarchy(release)
        changes, rows = compare(old, new)
        releases.require_overlap(old, new, rows)
        if not force:
            releases.require_no_loss(old, new, rows, changes.undoes(self.own_changes_))
        table = self._following(new, rows, callback, process_group)
        self._take(new, table, changes.surviving(self.own_changes_))
        return changes

    def revise(
        self, edited: Hierarchy, *, callback: Callback = None, process_group: Group = None
    ) -> Changes:
        """As `update`, for the model's hierarchy with edits of your own. It remembers those."""
        changes, rows = compare(self.hierarchy_, edited)
        releases.require_overlap(self.hierarchy_, edited, rows)
        table = self._following(edited, rows, callback, process_group)
        self._take(edited, table, changes.recorded(self.own_changes_))
        return changes

    def _as_hierarchy(self, edges: Edges, **options: bool) -> Hierarchy:
        if isinstance(edges, str | os.PathLike):
            return self.hierarchy_.read_release(edges, **options)
        return edges if isinstance(edges, Hierarchy) else Hierarchy._from_edges(edges)

    def _take(self, hierarchy: Hierarchy, table: DistributionEmbedding, own: list[Change]) -> None:
        """The last step of a change, so that one which fails leaves the model whole."""
        self._origin = self._origin._replace(permissions=self.permissions_)
        self.nodes_, self.table_, self.own_changes_ = hierarchy, table, own
        vars(self).pop("threshold_", None)

    def _following(
        self, new: Hierarchy, rows: Indices, callback: Callback, group: Group
    ) -> DistributionEmbedding:
        """The table for ``new``, whose nodes have these old ``rows``, or -1."""
        from .training import warm

        is_calm = releases.same_ancestors(self.hierarchy_, new, rows)
        if is_calm.all():
            table = self._as_fitted()._new_table(len(new), seed=0)
            warm.copy_rows(table, self.table_, rows)
            return table
        return self._trained(new, partial(warm.update, rows=rows, is_calm=is_calm), callback, group)

    def _trained(
        self,
        hierarchy: Hierarchy,
        prepare: Callable[..., Training],
        callback: Callback,
        group: Group,
    ) -> DistributionEmbedding:
        """A table for another hierarchy, which ``prepare`` starts from the present one."""
        from .training import fitting, recipes

        old, settings = self.table_, self._fitted_with
        objective = settings["objective"].replace("margin", "paper")  # stored; the same loss
        recipe = recipes.choose(objective, old.family, old.dim, self._in_wedges)
        setup = fitting.set_up(recipe, settings | {"engine": "torch"}, self.device, group)
        setup = setup._replace(backend=self._backend(self.device))  # that of the fit may be absent
        table, random = self._as_fitted()._begin(len(hierarchy))
        training = prepare(table, old, hierarchy, setup, random)
        return fitting.run(training, settings, hierarchy, callback)

    def evaluate(
        self,
        nodes: Iterable[Name] | None = None,
        *,
        n_samples: int = N_SAMPLES,
        random_state: int = 0,
        callback: Callable[[int, int], object] | None = None,
        process_group: Group = None,
    ) -> Evaluation:
        """Rank all other nodes by KL divergence from each node, and see where its ancestors fall.

        Parameters
        ----------
        nodes
            The names of the nodes to score; all by default. They are still ranked against all.
        n_samples, random_state
            The size and the seed of the Monte Carlo estimate of each divergence.
        callback
            Called now and then with the number of nodes done and their total, in this process.
        process_group
            The processes of `torch.distributed` that split the nodes. All make this call with the
            same model and arguments, and all get the whole result.
        """
        from .scoring import reconstruction

        require_integer("n_samples", n_samples)
        require_integer("random_state", random_state, least=0)
        scored = np.flatnonzero(self.hierarchy_.n_ancestors)
        if nodes is not None:
            scored = scored[np.isin(scored, rows_of(self.hierarchy_, nodes))]
            if not len(scored):
                raise ValueError("None of the given nodes has an ancestor; name some that have.")
        noise = draw_noise(self._rows.means.shape[1], n_samples, random_state)
        closure = self.hierarchy_.closure
        return reconstruction.evaluate(self, noise, closure, scored, process_group, callback)

    def is_a(self, pairs: Iterable[Sequence[Name]]) -> Array:
        """For each ``(child, ancestor)`` pair, -KL(child ‖ ancestor): the higher, the likelier.

        It is estimated from the samples that `evaluate` uses by default.
        """
        return self._is_a.of(rows_of_pairs(self.hierarchy_, pairs, "is_a", "ancestor"))

    def ancestors(self, name: Name, top: int = 5) -> Ranked:
        """Up to ``top`` of the node's ancestors with their `is_a` scores, the best first.

        They are those of the hierarchy. A model with a `threshold_` adds the nodes that it
        predicts, unless the hierarchy has them below this one.
        """
        return self._relatives(name, top, upwards=True)

    def descendants(self, name: Name, top: int = 5) -> Ranked:
        """Likewise, the nodes below it."""
        return self._relatives(name, top, upwards=False)

    def _relatives(self, name: Name, top: int, upwards: bool) -> Ranked:
        require_integer("top", top)
        hierarchy, node = self.hierarchy_, self.hierarchy_.index(name)
        above, below = (
            rows_of(hierarchy, find(name)) for find in (hierarchy.ancestors, hierarchy.descendants)
        )
        floors = np.full(len(hierarchy), np.inf if self.threshold_ is None else self.threshold_)
        floors[above], floors[below] = (-np.inf, np.inf) if upwards else (np.inf, -np.inf)
        floors[node] = np.inf
        others = np.flatnonzero(floors < np.inf)
        pairs = np.column_stack(np.broadcast_arrays(node, others))[:, :: 1 if upwards else -1]
        best = self._is_a.best(pairs, top, floors[others])
        return self._named(others[best], self._is_a.of(pairs[best]))

    def parent(self, name: Name) -> Name | None:
        """The node's parent in the hierarchy: the deepest of several, or None for a root."""
        return next(iter(self.hierarchy_.parents(name)), None)

    @overload
    def generality(self, name: Name) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def generality(self, name: Iterable[Name]) -> Array: ...
    def generality(self, name: Name | Iterable[Name]) -> float | Array:
        """The share of the other nodes whose covariance has a smaller determinant: from 0 to 1.

        Several names give an array.
        """
        rows, widths = rows_of(self.hierarchy_, name), self._laws.log_widths()
        return np.searchsorted(np.sort(widths), widths[rows]) / (len(widths) - 1)

    @cached_property
    def threshold_(self) -> float | None:
        """With ``objective="links"``, the `is_a` score above which a pair is predicted."""
        if self._fitted_with["objective"] != "links":
            return None
        from .scoring.links import own_threshold

        return own_threshold(self.hierarchy_, self._is_a)

    @property
    def _is_a(self) -> Divergences:
        return self._divergences(draw_noise(self._rows.means.shape[1]))

    def _extras(self) -> dict[str, Array]:
        facts: dict[str, object] = {"wedges": self._in_wedges, "threshold": self.threshold_}
        facts["own_changes"] = [change._asdict() for change in self.own_changes_]
        return {name: archive.encode(value) for name, value in facts.items()}

    def _restore(self, extras: dict[str, Array]) -> None:
        facts = {name: archive.decode(array) for name, array in extras.items()}
        is_planar = (self.dim, self.family, self.objective) == (2, "rown", "ranking")
        self._in_wedges = is_planar and storage.lies_in_wedges(facts)
        self.own_changes_ = storage.own_changes(extras)
        if "threshold" in facts:
            self.threshold_ = facts["threshold"]
