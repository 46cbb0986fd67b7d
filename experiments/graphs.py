"""Embed a network without a tenth of its edges, and predict those beside resource allocation."""

import argparse
from collections.abc import Callable
from pathlib import Path

import networkx
import numpy as np

import rown_geoopt as rg

from .tools.peers import gensim_epoch_seconds
from .tools.reconstruction import UNTRAINED
from .tools.records import Record, print_table, run_all
from .tools.resources import peak_gigabytes, timed

METHODS = ["hyperbolic", "euclidean", "untrained", "allocation"]


def split(graph: rg.Graph, seed: int) -> tuple[rg.Graph, rg.Graph]:
    """Nine tenths of the edges and the rest, both on all the nodes, which are named by number."""
    order = np.random.default_rng(seed).permutation(len(graph.edges))
    held, kept = (
        rg.Graph(range(len(graph)), graph.edges[part], graph.weights[part], directed=graph.directed)
        for part in np.split(order, [len(order) // 10])
    )
    return kept, held


def held_out_map(
    scores_from: Callable[[int], np.ndarray], train: rg.Graph, held: rg.Graph
) -> float:
    """As `GraphEmbedding.evaluate` has it, by brute force. A tie counts against the edge."""
    known, hidden, precisions = train.to_matrix(), held.to_matrix(), []
    for node in np.flatnonzero(np.diff(hidden.indptr)):
        scores, wanted = scores_from(node), hidden[[node]].indices
        others = np.delete(scores, np.r_[node, wanted, known[[node]].indices])
        ahead = np.sort((others >= scores[wanted, None]).sum(1))
        found = np.arange(1, len(wanted) + 1)
        precisions.append(np.mean(found / (found + ahead)))
    return float(np.mean(precisions))


def estimator(method: str, dim: int, seed: int) -> rg.GraphEmbedding:
    family = "euclidean" if method == "euclidean" else "rown"
    settings = UNTRAINED if method == "untrained" else {}
    return rg.GraphEmbedding(dim, family, random_state=seed, **settings)


def run(file: str, method: str, dim: int, seed: int) -> Record:
    train, held = split(rg.Graph.read(file), seed)
    links = train.to_matrix()
    onward = (links / np.maximum(links.sum(1), 1e-300)[:, None]).tocsr()

    def allocation(node: int, tie_breaks: np.ndarray) -> np.ndarray:
        shared = (links[[node]] @ onward).toarray()[0].round(12)
        return np.lexsort([tie_breaks, shared]).argsort()

    if method == "allocation":
        lots = np.random.default_rng(seed).random(len(train))
        return {"held_out": held_out_map(lambda node: allocation(node, lots), train, held)}
    model = estimator(method, dim, seed).fit(train)

    def both(node: int) -> np.ndarray:
        """Resource allocation, with its ties broken by the model."""
        return allocation(node, model.score((node, other) for other in range(len(train))))

    return {
        "reconstruction": model.evaluate().mean_average_precision,
        "held_out": model.evaluate(held_out=held.edges.tolist()).mean_average_precision,
        "with_allocation": held_out_map(both, train, held),
    }


def time_against_gensim(n_edges: int) -> None:
    """On a random graph with hubs and triangles, five edges a node. gensim gets each edge once."""
    graph = rg.Graph.from_networkx(networkx.powerlaw_cluster_graph(n_edges // 5, 5, 0.7, seed=0))
    rg.GraphEmbedding(epochs=1).fit(rg.Graph.from_edges([(0, 1), (1, 2)]))  # compile
    model, ours = timed(rg.GraphEmbedding(random_state=0).fit, graph)
    score = model.evaluate(graph.names[::20]).mean_average_precision
    print(f"{graph}: {len(model.loss_curve_)} epochs, mAP {score:.3f}, {peak_gigabytes():.2f} GB")
    peer = gensim_epoch_seconds(graph.edges.tolist())
    print(f"the fit / one gensim epoch: {ours:.1f} s / {peer:.1f} s = {ours / peer:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="of a graph; without one, time a random graph")
    parser.add_argument("--dim", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3, help="how many, each with its own split")
    parser.add_argument("--edges", type=int, default=200_000, help="of the random graph")
    parser.add_argument("--out", type=Path, default=Path("results/graphs.json"))
    args = parser.parse_args()
    if args.file is None:
        time_against_gensim(args.edges)
        return
    shared = {"file": args.file, "dim": args.dim}
    runs = (shared | {"method": m, "seed": s} for m in METHODS for s in range(args.seeds))
    records = run_all(runs, run, args.out)
    for column in "reconstruction", "held_out", "with_allocation":
        print_table([record for record in records if column in record], ["method"], [column])


if __name__ == "__main__":
    main()
