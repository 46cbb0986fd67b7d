"""What a backend offers: drawing batches, training steps, rankings and divergences."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from ..._arrays import Array, Indices, Ragged
from ..._team import Team
from ...distributions.members import Members
from ...nn import DistributionEmbedding, Scores
from ...nn.losses import Loss
from .proposals import Neighbourhood


class Deal(NamedTuple):
    """A batch that is not drawn yet: nodes, each with its row of ``partners``.

    A stepper that gets one also does the work of `Sampler.mixed` and `Sampler.keep_hardest`, a few
    nodes at a time, so that their pairs never leave the processor's cache.
    """

    nodes: Tensor
    partners: Ragged
    hard: Tensor
    near: Neighbourhood
    seed: int


class Sampler(ABC):
    """The lookups and the random choices of a batch. On the CPU all backends draw alike.

    A node's ``partners`` are never its negatives. ``parent`` is a forest over the nodes, with -1
    for a root, along which hard negatives are sought. A row of ``hard`` holds a node's hardest
    negatives, or -1. ``favour`` is as in `proposals.as_neighbourhood`.
    """

    def __init__(
        self,
        partners: Ragged,
        parent: Indices,
        random: np.random.Generator,
        device: torch.device,
        favour: int = 1,
    ) -> None:
        self._partners, self._parent, self._random, self._device = partners, parent, random, device
        self._favour = favour

    def normal(self, *shape: int) -> Tensor:
        return torch.from_numpy(self._random.standard_normal(shape))

    def below(self, bound: int, *shape: int) -> Tensor:
        return torch.from_numpy(self._random.integers(bound, size=shape))

    def defer(self, nodes: Tensor, partners: Ragged, hard: Tensor) -> Deal | None:
        """What stands for `take` and `mixed`, if this backend's stepper takes a `Deal`."""
        return None

    @abstractmethod
    def take(self, offsets: Tensor, values: Tensor, rows: Tensor, size: int) -> tuple[Tensor, ...]:
        """The ``size`` values in some rows of a `Ragged`, and for each the place of its row."""

    @abstractmethod
    def mixed(self, nodes: Tensor, hard: Tensor) -> Tensor:
        """For each node, its hard negatives and fresh ones."""

    @abstractmethod
    def uniform(self, nodes: Tensor, first: int) -> Tensor:
        """One uniform negative for each node. ``first`` is their place in the whole batch."""

    @abstractmethod
    def keep_hardest(self, hard: Tensor, nodes: Tensor, negatives: Tensor, scores: Tensor) -> None:
        """Store each node's best-scoring negatives, the best first."""


class Stepper(Protocol):
    """Trains one table, which nothing else may change between its steps."""

    def backward(
        self, batch: Any, weights: Tensor, noise: Tensor, loss: Loss
    ) -> tuple[Tensor, Scores | None]:
        """Find the gradient of this process's share, a `Batch` or a `Deal`, and give its loss.

        A stepper that takes no `Deal` gives the scores too. The ``weights`` of a `Deal` are those
        of all its ``partners``, or empty for 1 throughout.
        """

    def step(
        self, optimizer: Optimizer, held: dict[str, Tensor], meanwhile: Callable[[], object]
    ) -> None:
        """Move the rows that the team touched, but for those that a mask in ``held`` marks.

        Also call ``meanwhile``, which does not need the table, and so may run at the same time.
        """


class Ranker(Protocol):
    """Ranks its targets by their mean log-density at the samples that its noise gives a source."""

    def count_ahead(self, sources: Members, wanted: Ragged, selves: Indices) -> Indices:
        """For each source's ``wanted`` targets, the number of others that score at least as well.

        ``selves`` has the target that each source is, which does not count, or -1.
        """


Divergences = Callable[[Members, Members, Array], Array]
"""Takes sources, targets and noise. A single source or target pairs with all on the other side."""


class Backend(NamedTuple):
    sampler: type[Sampler]
    stepper: Callable[[DistributionEmbedding, Team, bool], Stepper]
    """The last argument says whether all the nodes of a batch count as touched."""
    ranker: Callable[[Members, Array, torch.device], Ranker]
    estimate: Divergences
    """-KL(source ‖ target), from the samples that the noise gives the source."""
