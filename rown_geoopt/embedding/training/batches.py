"""The feeds as a user's own loop takes them: batches of a hierarchy's closure."""

from collections.abc import Iterator

import numpy as np

from ..._arguments import require_integer
from ..._devices import Device, as_device
from ...hierarchy import Hierarchy
from ...nn import Batch, Scores
from .. import backends
from ..backends.proposals import N_NEGATIVES
from .feeds import Feed, NodeFeed, PairFeed
from .pairs import closure_of

Seed = int | np.random.Generator | None


class Batches:
    _kind: type[Feed]

    def __init__(
        self,
        hierarchy: Hierarchy,
        batch_size: int | None = None,
        random_state: Seed = None,
        *,
        device: Device = "cpu",
    ) -> None:
        if batch_size is not None:
            require_integer("batch_size", batch_size)
        random, device = np.random.default_rng(random_state), as_device(device)
        backend = backends.choose("auto", device)
        self._feed = self._kind(closure_of(hierarchy), batch_size, random, backend, device)

    def __len__(self) -> int:
        return len(self._feed)

    def __iter__(self) -> Iterator[Batch]:
        return (share.batch for share in self._feed)  # type: ignore[misc]

    def remember(self, batch: Batch, scores: Scores) -> None:
        """Do nothing: these negatives do not depend on the past."""


class NodeBatches(Batches):
    """Batches for `ranking_loss`: nodes, each with all its ancestors and 32 negatives.

    Iterating is one epoch, which visits every node with an ancestor once. Half of a node's
    negatives are the hardest that it has met, as far as `remember` was told. The others are fresh:
    uniform ones, general ones, and ones from nearby in the graph.

    Parameters
    ----------
    hierarchy
        The graph to draw from.
    batch_size
        Nodes in a batch; a tenth of them by default.
    random_state
        A seed or a NumPy generator.
    device
        Where the batches are drawn. The host only sends the order of the nodes, once an epoch.

    Examples
    --------
    >>> h = Hierarchy.from_edges([("cat", "mammal"), ("dog", "mammal"), ("mammal", "animal")])
    >>> batch = next(iter(NodeBatches(h, batch_size=3, random_state=0)))
    >>> batch.nodes.shape, batch.ancestors.shape, batch.negatives.shape
    (torch.Size([3]), torch.Size([5]), torch.Size([3, 32]))
    """

    _kind = NodeFeed

    def remember(self, batch: Batch, scores: Scores) -> None:
        """Keep each node's best-scoring negatives, to offer them again."""
        hard, tensors = self._feed.hard, (batch.nodes, batch.negatives, scores.negatives.detach())
        nodes, negatives, values = (tensor.to(hard.device) for tensor in tensors)
        fits = values.shape == negatives.shape == (len(nodes), N_NEGATIVES)
        if fits and nodes.is_cpu:  # the kernels check no index
            arrays = nodes.numpy(), negatives.numpy()
            fits = all(-1 <= a.min() <= a.max() < len(hard) for a in arrays)
        if not fits:
            raise ValueError("remember takes one of this object's batches, whole, and its scores.")
        self._feed.remember(nodes, negatives, values)


class PairBatches(Batches):
    """Batches for `margin_loss`, as in the paper: pairs of the closure, with one uniform negative.

    Iterating is one epoch, which visits every pair once. A batch has at most ``batch_size`` pairs:
    by default the paper's 50,000, or a tenth of the pairs if that is fewer. The other arguments are
    those of `NodeBatches`.
    """

    _kind = PairFeed
