"""The estimator."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Self

import numpy as np

from .._arguments import require_choice, require_integer, require_positive
from .._devices import Device, as_device
from .._team import Group, Team
from ..distributions.families import get_family
from ..hierarchy import Hierarchy, Name
from . import backends, extension, releases
from .base import NotFittedError
from .queries import Queries
from .releases import Changes
from .scoring import reconstruction
from .scoring.divergences import N_SAMPLES, draw_noise
from .scoring.reconstruction import Evaluation
from .training import recipes, warm
from .training.checkpoints import Snapshot, edition_of
from .training.loop import Epoch, Plan, Training
from .training.recipes import EDITION, RECIPES

__all__ = ["HierarchyEmbedding", "NotFittedError"]


@dataclasses.dataclass(eq=False, repr=False)
class HierarchyEmbedding(Queries):
    """Embed a hierarchy as one distribution a node, with ancestors near in KL divergence.

    Parameters
    ----------
    dim
        The dimension of the space. A hyperbolic one has curvature -1.
    family
        ``"rown"``, ``"diagonal"``, ``"isotropic"``, ``"full"`` or ``"euclidean"``.
    objective
        ``"ranking"``; ``"compact"``, the same from a tight start that gives up depth; ``"paper"``,
        the RoWN paper's recipe as published; ``"margin"``, its Equation 5 with Riemannian Adam; or
        ``"links"``, which learns from the edges without taking their closure.
    epochs
        Passes over the nodes (80; ``"links"``: 30), or over the pairs (``"margin"``: 1,000;
        ``"paper"``: 10,000).
    learning_rate
        The peak rate of the means: 0.06; ``"margin"``: 0.1; ``"links"``: 0.08; ``"paper"``: 0.6.
        The scales' rate follows it.
    batch_size
        Nodes in a step (a tenth by default), or pairs (a tenth, up to 50,000).
    engine
        What draws negatives, trains, scores and answers: ``"compiled"``, for the CPU and the five
        families; ``"torch"``, for any device and any family; or ``"cuda"``, Triton kernels that
        have not yet run on a GPU. ``"auto"`` takes the faster of the first two.
    random_state
        A seed. With one, a fit repeats exactly; a compiled one on any number of threads.
    device
        Where `fit`, `extend`, `update` and `evaluate` compute. The fitted model is kept on the CPU.

    Attributes
    ----------
    hierarchy_ : Hierarchy
        What the model was fitted to.
    table_ : rown_geoopt.nn.DistributionEmbedding
        The distributions, in float64, with a row for each of `names_`.
    loss_curve_ : list[float]
        The loss of each epoch.

    Examples
    --------
    >>> h = Hierarchy.from_edges([("cat", "mammal"), ("mammal", "animal"), ("bird", "animal")])
    >>> model = HierarchyEmbedding(dim=5, random_state=0).fit(h)
    >>> model.evaluate().mean_average_precision
    1.0
    >>> sorted(name for name, score in model.ancestors("cat", top=2))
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
    _takes = "hierarchy"

    def _validate(self) -> None:
        super()._validate()
        require_choice("objective", self.objective, RECIPES)

    def _plan(self, backend: backends.Backend, group: Group, edition: int = EDITION) -> Plan:
        recipe = recipes.choose(self.objective, get_family(self.family), self.dim, edition)
        return self._plan_for(recipe, backend, group, edition)

    def fit(
        self,
        hierarchy: Hierarchy,
        y: None = None,
        *,
        callback: Callable[[Epoch], object] | None = None,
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
        if not isinstance(hierarchy, Hierarchy):
            raise TypeError(
                f"fit takes a Hierarchy, got {type(hierarchy).__name__}. Build one with "
                "Hierarchy.from_edges or Hierarchy.from_networkx, or use GraphEmbedding."
            )
        self._validate()
        require_positive("checkpoint_every", checkpoint_every)
        device = as_device(self.device)
        backend = backends.choose(self.engine, device, get_family(self.family))
        plan = self._plan(
            backend, process_group, edition_of(checkpoint, Team(process_group, device))
        )
        table, random = self._begin(len(hierarchy))
        plan.recipe.start(table, hierarchy, random)
        training = Training(table, plan.recipe.pairs(hierarchy, table), plan, random)
        if plan.recipe.pins_root and len(hierarchy.roots) == 1:
            training.hold("loc", hierarchy.depth == 0)
        return self._run(training, hierarchy, callback, checkpoint, checkpoint_every)

    def extend(
        self,
        edges: Hierarchy | Iterable[Sequence[Name]],
        *,
        callback: Callable[[Epoch], object] | None = None,
        process_group: Group = None,
    ) -> Self:
        """Add the nodes that are new in ``edges``, and leave the old ones exactly as they are.

        ``edges`` are ``(child, parent)`` pairs of names, or a `Hierarchy`; they may repeat old
        ones. The new nodes get the last rows, and are trained with the settings of the fit. The
        other arguments are those of `fit`. To remove, move or rename nodes too, use `update`.
        """
        more = edges if isinstance(edges, Hierarchy) else Hierarchy._from_edges(edges)
        hierarchy = extension.merge(self.hierarchy_, more)
        self._train_on(hierarchy, warm.extend, callback, process_group)
        return self

    def update(
        self,
        release: Hierarchy | Iterable[Sequence[Name]],
        *,
        callback: Callable[[Epoch], object] | None = None,
        process_group: Group = None,
    ) -> Changes:
        """Follow a whole new release of the hierarchy, in place, and return what changed.

        The model gets the release's nodes in their order, with their edges and words. Nodes whose
        ancestors stay the same move little. If the update fails or is interrupted, the model stays
        as it was. The arguments are those of `extend`.

        Examples
        --------
        >>> h = Hierarchy.from_edges([("whale", "fish"), ("fish", "animal"), ("dodo", "animal")])
        >>> model = HierarchyEmbedding(random_state=0).fit(h)
        >>> changes = model.update([("whale", "mammal"), ("mammal", "animal"), ("fish", "animal")])
        >>> changes.added, changes.removed, changes.moved
        (['mammal'], ['dodo'], {'whale': (['fish'], ['mammal'])})
        """
        new = release if isinstance(release, Hierarchy) else Hierarchy._from_edges(release)
        changes, rows = releases.compare(self.hierarchy_, new)
        releases.require_overlap(self.hierarchy_, new, rows)
        is_calm = releases.same_ancestors(self.hierarchy_, new, rows)
        if is_calm.all():
            table = self._as_fitted()._new_table(len(new), seed=0)
            warm.copy_rows(table, self.table_, rows)
            self.hierarchy_, self.table_ = new, table
        else:
            prepare = partial(warm.update, rows=rows, is_calm=is_calm)
            self._train_on(new, prepare, callback, process_group)
        return changes

    def _recipe(self) -> recipes.Recipe:
        objective, table = self._fitted_with["objective"], self.table_
        return recipes.choose(objective, table.family, table.dim, self._edition)

    def _as_fitted(self) -> "HierarchyEmbedding":
        return HierarchyEmbedding(**self._fitted_with, device=self.device)

    def _train_on(
        self,
        hierarchy: Hierarchy,
        prepare: Callable[..., Training],
        callback: Callable[[Epoch], object] | None,
        group: Group,
    ) -> None:
        """Take another hierarchy, with a table that ``prepare`` starts from the present one."""
        again = self._as_fitted()
        plan = again._plan(self._backend(as_device(self.device)), group, self._edition)
        table, random = again._begin(len(hierarchy))
        training = prepare(table, self.table_, hierarchy, plan, random)
        Snapshot(training, self._fitted_with, hierarchy).broadcast()
        for epoch in training:
            if callback is not None:
                callback(epoch)
        self.hierarchy_, self.table_ = hierarchy, table.cpu()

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
        require_integer("n_samples", n_samples)
        require_integer("random_state", random_state, least=0)
        scored = np.flatnonzero(self.hierarchy_.n_ancestors)
        if nodes is not None:
            names = [nodes] if isinstance(nodes, str) else nodes
            scored = scored[np.isin(scored, [self.hierarchy_.index(name) for name in names])]
            if not len(scored):
                raise ValueError("None of the given nodes has an ancestor; name some that have.")
        self._require_finite()
        members, device = self._members, as_device(self.device)
        noise, team = draw_noise(members.dim, n_samples, random_state), Team(process_group, device)
        ranker = self._backend(device).ranker(members, noise, device)
        closure = self.hierarchy_.closure
        return reconstruction.evaluate(ranker, members, closure, scored, n_samples, team, callback)
