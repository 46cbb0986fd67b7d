"""One encoder for terms and parents, fine-tuned so that a term lies within its parent's RoWN."""

import copy
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from .._arrays import Array, Indices
from ..embedding import archive
from .encoder import Progress
from .networks import embed_all
from .ranker import UNLIKELY
from .terms import Words

CHECKPOINT = archive.Kind(
    "rown_geoopt.Tuning", version=1, noun="checkpoint of a tuning", if_damaged="", if_foreign=""
)
_EPOCHS, _DIM, _SIBLINGS = 4, 64, 3
_RATES = 1.5e-4, 1e-3
"""Of the encoder, and of the heads."""
SHARPNESS = 20.0
_SECONDS_BETWEEN_CHECKPOINTS = 60.0


class Heads(torch.nn.Module):
    """Two scores for a term under a parent: the log-density of the parent's RoWN, and a cosine."""

    def __init__(self, width: int) -> None:
        from ..nn import DistributionHead  # and so geoopt, which an untuned placer can spare

        super().__init__()
        with torch.random.fork_rng(devices=[]):  # `start` replaces the random weights
            self.rown = DistributionHead(width, min(_DIM, width), initial_scale=0.25)
        self.turn = torch.nn.Parameter(torch.zeros(width, width))
        self.float()

    @torch.no_grad()
    def start(self, vectors: Array) -> None:
        """The means begin as the vectors' principal components."""
        sample, dim = torch.from_numpy(vectors[:: 1 + len(vectors) // 10_000]), self.rown.dim
        axes = torch.linalg.eigh(sample.T.cov()).eigenvectors[:, -dim:].T
        self.rown.linear.weight[:dim], self.rown.linear.bias[:dim] = axes, -axes @ sample.mean(0)

    def forward(self, terms: Tensor, parents: Tensor) -> Tensor:
        """Shape ``(2, n, m)``, for terms ``(n, width)`` and parents ``(n or 1, m, width)``."""
        turned = normalize(terms + terms @ self.turn, dim=1).unsqueeze(1)
        density = self.rown(parents).log_prob(self.rown(turned).loc)
        return torch.stack([density, SHARPNESS * (turned * parents).sum(2)])


class TuningLinks(NamedTuple):
    """The links that the encoder is tuned on."""

    words: list[Words]
    parents: sparse.csr_array
    children: Indices
    rivals: Indices
    """For each of the children, a few nodes that the ranker mistakes for its parent."""


def trainable_copy(network: Any) -> Any:
    """All but the tables of tokens can change; those are half of the weights, and seldom read."""
    network = copy.deepcopy(network).requires_grad_(True)
    for module in network.modules():
        if isinstance(module, torch.nn.Embedding | torch.nn.EmbeddingBag):
            module.requires_grad_(False)
    return network


def tuned_weights(network: Any) -> dict[str, Tensor]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad}


def _batches(links: TuningLinks, random: np.random.Generator) -> list[Indices]:
    """Places in ``children``. Siblings come in small groups, since they share texts to encode."""
    first_parent = links.parents.indices[links.parents.indptr[links.children]]
    size, batches = int(np.clip(len(first_parent) // 70, 16, 128)), []
    for _ in range(_EPOCHS):
        family = random.permutation(len(links.words))[first_parent]
        order = np.lexsort([random.random(len(family)), family])
        groups = np.split(order, range(_SIBLINGS, len(order), _SIBLINGS))
        order = np.concatenate([groups[i] for i in random.permutation(len(groups))])
        batches += np.array_split(order, 1 + len(order) // size)
    return batches


def _loss(
    network: Any, heads: Heads, links: TuningLinks, places: Indices, random: np.random.Generator
) -> Tensor:
    """A softmax of each child's parents against the batch's other parents and rivals."""
    children, rivals = links.children[places], links.rivals[places]
    rivals = rivals[np.arange(len(places)), random.integers(rivals.shape[1], size=len(places))]
    above = links.parents[children]
    others = np.union1d(above.indices, rivals)
    texts = [links.words[node].text for node in (*children, *others)]
    for row in np.flatnonzero(random.random(len(children)) < 0.1):
        texts[row] = links.words[children[row]].names[0]
    terms, parents = embed_all(network, texts).split([len(children), len(others)])
    right = torch.from_numpy(above[:, others].toarray() > 0).to(terms.device)
    itself = torch.from_numpy(children[:, None] == others).to(terms.device)
    scores = heads(terms, parents.unsqueeze(0)).masked_fill(itself, UNLIKELY)
    return (scores.logsumexp(2) - scores.masked_fill(~right, UNLIKELY).logsumexp(2)).mean()


def train(
    network: Any, heads: Heads, links: TuningLinks, seed: int, file: Path | None, progress: Progress
) -> None:
    """Fine-tune in place, going on from the checkpoint ``file`` if there is one."""
    batches = _batches(links, np.random.default_rng(seed))
    groups = list(tuned_weights(network).values()), list(heads.parameters())
    weights = [weight for group in groups for weight in group]
    optimizer = torch.optim.AdamW([{"params": group} for group in groups], fused=True)
    first = _restore(file, weights, optimizer) if file is not None and file.exists() else 0
    saved = time.monotonic()
    for step in range(first, len(batches)):
        for group, rate in zip(optimizer.param_groups, _RATES, strict=True):
            group["lr"] = rate * min(10 * (step + 1), len(batches) - step) / len(batches)
        optimizer.zero_grad()
        with torch.enable_grad():
            random = np.random.default_rng([seed, step])
            _loss(network, heads, links, batches[step], random).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        is_due = time.monotonic() - saved >= _SECONDS_BETWEEN_CHECKPOINTS
        if file is not None and (is_due or step + 1 == len(batches)):
            _save(file, step + 1, weights, optimizer if step + 1 < len(batches) else None)
            saved = time.monotonic()
        progress("tuning", step + 1, len(batches))
    optimizer.zero_grad()


def _save(
    file: Path, steps: int, weights: list[Tensor], optimizer: torch.optim.Optimizer | None
) -> None:
    tensors = {f"weight {i}": weight.detach() for i, weight in enumerate(weights)}
    for i, state in ({} if optimizer is None else optimizer.state_dict()["state"]).items():
        tensors |= {f"{name} {i}": value for name, value in state.items()}
    arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
    file.parent.mkdir(parents=True, exist_ok=True)
    archive.write(file, CHECKPOINT, arrays | {"steps": np.array([steps])})


@torch.no_grad()
def _restore(file: Path, weights: list[Tensor], optimizer: torch.optim.Optimizer) -> int:
    """The steps that the checkpoint has done; 0 if it is damaged, so that they are done again."""
    try:
        arrays, state = archive.read(file, CHECKPOINT), optimizer.state_dict()
    except ValueError:
        return 0
    steps = arrays.pop("steps").item()
    for key, array in arrays.items():
        name, number = key.split()
        if name == "weight":
            weights[int(number)].copy_(torch.from_numpy(array))
        else:
            value = torch.from_numpy(array)
            state["state"].setdefault(int(number), {})[name] = value[0] if name == "step" else value
    optimizer.load_state_dict(state)
    return steps
