"""A second opinion on the shortlist, from a fine-tuned copy of the encoder.

A tuned encoder memorises the links that it is trained on. So it is trained without the leaves of
one fold, which the ranker's first member has not seen either. The weights that blend the two
opinions are fitted on those leaves.
"""

from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array, Indices
from ..embedding import archive
from . import calibration, networks, ranker, towers
from .encoder import Encoder, Progress, Stream, key_of, keys_as_array, silent
from .evidence import Evidence, Terms
from .examples import Examples
from .judge import BATCH, Judge, Verdict
from .learning import Lessons
from .lists import reduce

_MOST_HELD = 3000
_N_OPINIONS = 5


class TunedEncoder(Encoder):
    """The frozen encoder with some of its weights replaced."""

    frozen: Encoder

    def __init__(self, weights: dict[str, Tensor]) -> None:
        self.weights, self.expected = weights, None

    @cached_property
    def network(self) -> Any:
        _ = self.frozen.probe  # which refuses another model
        network = towers.trainable_copy(self.frozen.network)
        if self.weights.keys() != towers.tuned_weights(network).keys():
            raise ValueError(
                f"The weights of {self.frozen.name!r} had other names when this placer was tuned. "
                "Use that release of transformers, or fit the placer again."
            )
        network.load_state_dict(self.weights, strict=False)
        return network

    @cached_property
    def _exact(self) -> Stream:
        return partial(networks.stream, self.network)


class Tuned(torch.nn.Module):
    """The tuned encoder and its heads, with the weight of each opinion, and their calibration."""

    trust: Tensor
    calibration: Tensor

    def __init__(self, encoder: TunedEncoder, heads: towers.Heads) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, heads
        self.known: dict[bytes, Array] = {}
        self.register_buffer("trust", torch.eye(_N_OPINIONS, dtype=torch.float32)[0].clone())
        self.register_buffer("calibration", torch.zeros(2, 3, dtype=torch.float32))

    def follow(self, evidence: Evidence, progress: Progress) -> None:
        """Have a vector for each node."""
        texts = [words.text for words in evidence.words]
        self._vectors = self.encoder.encode(texts, progress, self.known)
        self.known = dict(zip(map(key_of, texts), self._vectors, strict=True))

    @torch.no_grad()
    def opinions(self, evidence: Evidence, terms: Terms, verdict: Verdict) -> Tensor:
        """Of each candidate: the ranker's, the two heads', its own likeness, its children's."""
        nodes, texts = verdict.nodes, [words.text for words in terms.words]
        ours = torch.from_numpy(self.encoder.encode(texts, silent, self.known))
        table = (ours @ torch.from_numpy(self._vectors).T).numpy()
        table[evidence.hidden_by(terms).nonzero()] = -np.inf
        children = evidence.children.take(nodes.ravel())
        rows = children.owners // nodes.shape[1]
        votes = np.exp(15 * (table[rows, children.values] - table.max(1)[rows]))
        vote = np.log(reduce(np.add, votes, children.offsets) + 0.02).reshape(nodes.shape)
        theirs = torch.from_numpy(self._vectors[nodes])
        likeness = towers.SHARPNESS * (ours.unsqueeze(1) * theirs).sum(2)
        tuned = *self.heads(ours, theirs), likeness, torch.from_numpy(vote)
        return torch.stack([verdict.scores[:, :-1], *tuned], 2)

    def probabilities(self, evidence: Evidence, terms: Terms, verdict: Verdict) -> Array:
        scores = blend(self.opinions(evidence, terms, verdict), self.trust, verdict)
        return calibration.apply(self.calibration, scores, terms.defined)


def blend(opinions: Tensor, trust: Tensor, verdict: Verdict) -> Tensor:
    """The candidates share anew the probability that the ranker gave to them together."""
    shares = (opinions @ trust).masked_fill(~verdict.cases.valid, ranker.UNLIKELY).log_softmax(1)
    theirs, none = verdict.scores[:, :-1], verdict.scores[:, -1:]
    return torch.cat([shares + theirs.logsumexp(1, keepdim=True), none], 1)


def fit_trust(opinions: Tensor, verdict: Verdict, truth: Tensor) -> Tensor:
    """The likeliest weights of the opinions, near those that trust the ranker alone."""
    plain = torch.eye(opinions.shape[2], dtype=opinions.dtype)[0]

    def loss(change: Tensor) -> Tensor:
        scores = blend(opinions, plain + change, verdict)
        return (ranker.surprise(scores, truth).sum() + 5 * change.square().sum()) / len(truth)

    return plain + calibration.minimise(loss, len(plain))


def held_out(examples: Examples, lessons: Lessons) -> Indices:
    """The examples that neither the towers nor the ranker's first member learn from."""
    return np.flatnonzero(examples.typical & (lessons.folds == 0))[:_MOST_HELD]


def links_without(
    held: Indices, evidence: Evidence, examples: Examples, lessons: Lessons, scores: Tensor
) -> towers.TuningLinks:
    """A node's rivals are the ranker's best wrong answers, or else its grandparent."""
    rivals = np.repeat(evidence.up[evidence.up][:, None], 3, axis=1)
    wrong = scores[:, :-1].masked_fill(lessons.truth, 2 * ranker.UNLIKELY).topk(3).indices.numpy()
    plain = (examples.own >= 0) & (examples.hidden == examples.own) & ~examples.bare
    rivals[examples.own[plain]] = np.take_along_axis(lessons.nodes, wrong, 1)[plain]
    rivals = np.where(np.isin(rivals, held), evidence.up[rivals], rivals)
    children = np.setdiff1d(np.flatnonzero(evidence.hierarchy.depth), held)
    return towers.TuningLinks(evidence.words, evidence.parents, children, rivals[children])


def tune(
    evidence: Evidence,
    frozen: Encoder,
    judge: Judge,
    examples: Examples,
    lessons: Lessons,
    seed: int,
    progress: Progress,
) -> Tuned:
    rows, scores = held_out(examples, lessons), ranker.scores_of(judge.ranker, lessons.cases)[0]
    links = links_without(np.unique(examples.own[rows]), evidence, examples, lessons, scores)
    network, heads = towers.trainable_copy(frozen.network), towers.Heads(evidence.vectors.shape[2])
    heads.start(evidence.vectors[:, 0])
    file = None
    if frozen.folder is not None:
        work = {
            "texts": keys_as_array([key_of(words.text) for words in links.words]),
            "edges": evidence.hierarchy.edges,
            "children": links.children,
            "vector": evidence.vectors[0],
            "seed": archive.encode(seed),
        }
        file = frozen.folder / f"{archive.digest(work)[:24]}.tuning"
    towers.train(network, heads.to(frozen.device), links, seed, file, progress)
    weights = {k: w.detach().half().cpu() for k, w in towers.tuned_weights(network).items()}
    tuned = Tuned(TunedEncoder(weights), heads.cpu())
    tuned.encoder.frozen = frozen
    tuned.follow(evidence, progress)
    if len(rows):
        opinions, verdict = held_opinions(tuned, evidence, examples, lessons, rows, scores)
        tuned.trust = fit_trust(opinions, verdict, lessons.truth[rows])
        blended = blend(opinions, tuned.trust, verdict)
        tuned.calibration = calibration.fit(blended, lessons.truth[rows], lessons.defined[rows])
    return tuned


def held_opinions(
    tuned: Tuned,
    evidence: Evidence,
    examples: Examples,
    lessons: Lessons,
    rows: Indices,
    scores: Tensor,
) -> tuple[Tensor, Verdict]:
    def verdict(some: Indices) -> Verdict:
        return Verdict(lessons.nodes[some], lessons.cases.take(some), scores[some])

    parts = np.array_split(rows, 1 + len(rows) // BATCH)
    opinions = [tuned.opinions(evidence, examples.terms(evidence, p), verdict(p)) for p in parts]
    return torch.cat(opinions), verdict(rows)
