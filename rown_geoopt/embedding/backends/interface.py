"""What a backend offers: drawing batches, training steps, rankings and divergences."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.optim import Optimizer

from ..._arrays import Array, Indices, Ragged
from ..._team import Team
from ...distributions.members import Members
from ...nn import DistributionEmbedding, Scores
from ...nn.losses import Loss
from .sampler import Sampler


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
