"""Word embeddings from the co-occurrence counts of WordNet's glosses, beside Word2Vec.

Each is scored by its rank correlation with people's ratings of word pairs, in the copies of
WordSim-353 (Finkelstein et al., 2002) and SimLex-999 (Hill et al., 2015) that gensim ships.
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from gensim.test.utils import datapath
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import CountVectorizer

import rown_geoopt as rg

from .graphs import estimator
from .tools.records import Record, print_table, run_all

METHODS = ["hyperbolic", "euclidean", "untrained", "word2vec", "counts"]
RATINGS = {"wordsim": "wordsim353.tsv", "simlex": "simlex999.txt"}
Similarity = Callable[[str, str], float]


def sentences(root: str | None) -> list[list[str]]:
    """Each noun's names, followed by its definition."""
    h = rg.datasets.wordnet(root)
    texts = (
        " ".join([*names, gloss]) for names, gloss in zip(h.synonyms, h.definitions, strict=True)
    )
    return [re.findall("[a-z]{2,}", text.lower()) for text in texts]


def associations(corpus: list[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    """The positive pointwise mutual information of words that share two glosses or more."""
    counter = CountVectorizer(analyzer=list, min_df=5, binary=True)
    has = counter.fit_transform(corpus)
    counts, totals = sparse.coo_array(has.T @ has), np.asarray(has.sum(0)).ravel()
    pmi = np.log(counts.data * len(corpus) / totals[counts.row] / totals[counts.col])
    kept = (counts.data > 1) & (pmi > 1) & (counts.row != counts.col)
    entries = pmi[kept], (counts.row[kept], counts.col[kept])
    return sparse.csr_array(entries, shape=counts.shape), list(counter.get_feature_names_out())


def train(method: str, root: str | None, dim: int, seed: int) -> tuple[Similarity, list[str]]:
    corpus = sentences(root)
    matrix, words = associations(corpus)
    if method == "word2vec":
        options = {"sg": 1, "window": 20, "epochs": 15, "workers": 1, "seed": seed}
        return Word2Vec(corpus, vector_size=dim, **options).wv.similarity, words
    if method == "counts":
        lengths = np.maximum(np.sqrt(matrix.power(2).sum(1)), 1e-300)
        unit, row = (matrix / lengths[:, None]).tocsr(), {word: i for i, word in enumerate(words)}
        return lambda a, b: (unit[[row[a]]] * unit[[row[b]]]).sum(), words
    model = estimator(method, dim, seed).fit(rg.Graph.from_matrix(matrix, words))
    return lambda a, b: model.score([(a, b)])[0], words


def run(method: str, root: str | None, dim: int, seed: int) -> Record:
    (similarity, words), record = train(method, root, dim, seed), {}
    for name, file in RATINGS.items():
        lines = Path(datapath(file)).read_text(encoding="utf-8").lower().splitlines()
        rows = [line.split("\t") for line in lines if not line.startswith("#")]
        rows = [row for row in rows if row[0] in words and row[1] in words]
        ours, rated = zip(*((similarity(a, b), float(value)) for a, b, value in rows), strict=True)
        record |= {name: float(spearmanr(ours, rated).statistic), f"{name}_pairs": len(rows)}
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--dim", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--root", help="use only this subtree")
    parser.add_argument("--out", type=Path, default=Path("results/words.json"))
    args = parser.parse_args()
    shared = {"root": args.root, "dim": args.dim}
    runs = (shared | {"method": m, "seed": s} for m in args.methods for s in range(args.seeds))
    print_table(run_all(runs, run, args.out), ["method"], list(RATINGS))


if __name__ == "__main__":
    main()
