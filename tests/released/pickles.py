"""Objects as users keep them with joblib or torch.save. This wrote the saved ones, at 64d20dc:

python tests/released/pickles.py tests/released/objects.pickle.xz
"""

import dataclasses
import lzma
import pickle
import sys
from pathlib import Path

import numpy as np
import torch

import rown_geoopt as rg

POINTS = np.random.default_rng(0).normal(size=(40, 3)) / 8


def tree():
    return rg.Hierarchy.from_edges((i, i // 2) for i in range(2, 64))


def model(family="rown"):
    return rg.HierarchyEmbedding(3, family, epochs=20, random_state=0).fit(tree())


def vae():
    return rg.nn.VAE(torch.nn.Linear(4, 4), rg.nn.DistributionHead(4, 2), torch.nn.Linear(2, 4))


def ask(fitted):
    return [*fitted.is_a([(9, 2), (9, 3)]), fitted.evaluate().mean_rank]


USES = {
    "model": (model, ask),
    "euclidean model": (lambda: model("euclidean"), ask),
    "evaluation": (lambda: model().evaluate(), dataclasses.astuple),
    "split": (lambda: rg.embedding.LinkSplit(tree()), lambda split: split.test.negatives),
    "table": (lambda: rg.nn.DistributionEmbedding(3, 2), lambda t: t(torch.arange(3)).sample()),
    "vae": (vae, lambda v: v.elbo(torch.ones(3, 4))),
    "distribution": (lambda: model().distribution(5), lambda q: q.sample()),
    "cosne": (
        lambda: rg.COSNE(perplexity=5, max_iter=20, random_state=0).fit(POINTS),
        lambda layout: layout.transform(POINTS[:3] / 2),
    ),
    "horopca": (lambda: rg.HoroPCA(random_state=0).fit(POINTS), lambda h: h.transform(POINTS)),
}


def answer(name, data):
    with torch.no_grad():
        return np.asarray(USES[name][1](pickle.loads(data)), dtype=float)


if __name__ == "__main__":
    stored = {}
    for name, (make, _) in USES.items():
        data = pickle.dumps(make())
        torch.manual_seed(0)
        stored[name] = data, answer(name, data).tolist()
    Path(sys.argv[1]).write_bytes(lzma.compress(pickle.dumps(stored)))
