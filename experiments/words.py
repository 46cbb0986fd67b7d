"""Word embeddings of a corpus, beside Word2Vec and two uses of the same is-a patterns.

Similarity is scored on gensim's copies of WordSim-353 (Finkelstein et al., 2002) and SimLex-999
(Hill et al., 2015), and is-a on HyperLex (Vulić et al., 2017) and BLESS (Baroni and Lenci, 2011).
A checksum splits each benchmark's pairs in two. The settings were chosen on half 0.
"""

import argparse
import functools
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from scipy.stats import spearmanr

import rown_geoopt as rg

from .tools.records import Record, print_table, run_all
from .tools.resources import in_new_process, peak_gigabytes, timed

METHODS = ["rown", "euclidean", "wordnet", "word2vec", "svd", "vote"]
Pairs = list[tuple[str, str]]
Score = Callable[[Pairs], Any]


class Task(NamedTuple):
    corpus: Path
    hyperlex: Path
    bless: Path
    half: int
    folder: Path
    """For checkpoints, through which the variants of a fit share its skip-gram stage."""


def half_of(*words: str) -> int:
    return zlib.crc32(" ".join(sorted(words)).encode()) % 2


def ratings(path: Path | str, column: int, words: set[str], half: int) -> tuple[Pairs, Any]:
    lines = Path(path).read_text(encoding="utf-8").lower().splitlines()
    rows = [row for row in map(str.split, lines) if row and row[0] not in ("#", "word1")]
    rows = [row for row in rows if words.issuperset(row[:2]) and half_of(*row[:2]) == half]
    values = [float({"true": 1, "false": 0}.get(row[column], row[column])) for row in rows]
    return [(row[0], row[1]) for row in rows], np.array(values)


def similarity_scores(task: Task, words: set[str], similarity: Score) -> Record:
    from gensim.test.utils import datapath

    record = {}
    for name, file in ("wordsim", "wordsim353.tsv"), ("simlex", "simlex999.txt"):
        pairs, rated = ratings(datapath(file), 2, words, task.half)
        record[name] = float(spearmanr(similarity(pairs), rated).statistic)
    return record | {"similarity": (record["wordsim"] + record["simlex"]) / 2}


def is_a_scores(task: Task, words: set[str], is_a: Score, only_unseen: bool = False) -> Record:
    """``only_unseen`` keeps the pairs whose first word `thinned_wordnet` lacks."""
    from sklearn.metrics import average_precision_score

    def read(path: Path, column: int) -> tuple[Pairs, Any]:
        pairs, values = ratings(path, column, words, task.half)
        kept = [i for i, (first, _) in enumerate(pairs) if is_unseen(first) or not only_unseen]
        return [pairs[i] for i in kept], values[kept]

    (graded, rated), (pairs, labels) = read(task.hyperlex, 4), read(task.bless, 2)
    true = [pair for pair, label in zip(pairs, labels, strict=True) if label]
    margins = is_a(true) - is_a([(b, a) for a, b in true])
    return {
        "hyperlex": float(spearmanr(is_a(graded), rated).statistic),
        "precision": float(average_precision_score(labels, is_a(pairs))),
        "direction": float(np.mean(margins > 0)),
    }


def is_unseen(word: str) -> bool:
    """True for half of all words. It goes by their beginning, which a plural shares."""
    return half_of(word.lower()[:3]) == 1


def thinned_wordnet() -> rg.Hierarchy:
    h = rg.datasets.wordnet()
    names = [[label, *more] for label, more in zip(h.labels, h.synonyms, strict=True)]
    seen = [[word for word in own if not is_unseen(word)] for own in names]
    return rg.Hierarchy([f"node {i}" for i in range(len(h))], h.edges, synonyms=seen)


def ours(task: Task, method: str, dim: int, seed: int) -> Record:
    """The time is that of the whole fit, from the packed file, with its imports."""
    family = "euclidean" if method == "euclidean" else "rown"
    known = thinned_wordnet() if method == "wordnet" else None
    model = rg.WordEmbedding(dim, family, random_state=seed)
    checkpoint, started = task.folder / f"{dim}-{seed}.checkpoint", time.process_time()
    is_whole = not checkpoint.exists()
    _, seconds = timed(model.fit, task.corpus, known_pairs=known, checkpoint=checkpoint)
    costs = {"seconds": seconds, "cpu": time.process_time() - started, "GB": peak_gigabytes()}
    words = set(map(str, model.names_))
    record = similarity_scores(task, words, model.similarity) | (costs if is_whole else {})
    record |= is_a_scores(task, words, model.is_a, only_unseen=known is not None)
    if method == "rown":
        record["on unseen words"] = is_a_scores(task, words, model.is_a, only_unseen=True)
        record |= {name: is_a_scores(task, words, score) for name, score in ablations(model)}
    return record


def ablations(model: rg.WordEmbedding) -> list[tuple[str, Score]]:
    """The score without one of its three terms, and with the cosine in place of the density."""
    kinds, names = model._kinds, model.names_
    odds = dict(zip(kinds.pairs.tolist(), kinds.odds.tolist(), strict=True))

    def score(density: float, cosine: float, mentions: float, pairs: Pairs) -> Any:
        rows = kinds.singulars[[list(map(model.nodes_.index, pair)) for pair in pairs]]
        said = np.array([odds.get(x * len(names) + y, 0) for x, y in rows.tolist()])
        general = kinds.generalities[rows[:, 1]]
        rest = density * (model.is_a(pairs) - general - said) + general + mentions * said
        return rest + cosine * model.similarity([(names[x], names[y]) for x, y in rows])

    weights = {"no mentions": (1, 0, 0), "no density": (0, 0, 1), "cosine for density": (0, 4, 1)}
    return [(name, functools.partial(score, *own)) for name, own in weights.items()]


def word2vec(task: Task, dim: int, seed: int) -> Record:
    """It gets our tokens, in memory, and its time leaves their reading out."""
    from gensim.models import Word2Vec

    from rown_geoopt.words import corpus, sources

    with tempfile.TemporaryFile() as file:
        text = corpus.Corpus(sources.passages(task.corpus, "utf-8", lambda *_: None), file, 20)
        tokens, names = text.read(0, text.size), np.array(text.words, object)
    lines = (text.rows[line] for line in np.split(tokens, np.flatnonzero(tokens == 0)))
    sentences, started = [names[rows[rows >= 0]].tolist() for rows in lines], time.process_time()
    options = {"sg": 1, "sample": 1e-4, "min_count": 20, "workers": torch.get_num_threads()}
    model, seconds = timed(Word2Vec, sentences, vector_size=dim, seed=seed, **options)
    return {"seconds": seconds, "cpu": time.process_time() - started} | of_word2vec(task, model.wv)


def of_word2vec(task: Task, vectors: Any) -> Record:
    def cosine(pairs: Pairs) -> Any:
        return np.array([vectors.similarity(*pair) for pair in pairs])

    def is_a(pairs: Pairs) -> Any:
        counts = np.log([[vectors.get_vecattr(word, "count") for word in pair] for pair in pairs])
        return cosine(pairs) + 0.1 * (counts[:, 1] - counts[:, 0])

    words = set(vectors.index_to_key)
    return similarity_scores(task, words, cosine) | is_a_scores(task, words, is_a)


def of_patterns(task: Task, method: str, dim: int, seed: int) -> Record:
    """Our own pattern pairs: their PPMI at rank 25, or a vote of the 50 nearest words."""
    from sklearn.utils.extmath import randomized_svd

    from rown_geoopt.words import corpus, evidence, patterns, sources, vocabulary

    with tempfile.TemporaryFile() as file:
        text = corpus.Corpus(sources.passages(task.corpus, "utf-8", lambda *_: None), file, 20)
        words = vocabulary.Vocabulary(text.words)
        english = list(map(patterns.Pattern.parse, patterns.ENGLISH_PATTERNS))
        counts, _, singulars = evidence.gather(text, words, english, [], lambda *_: None)
    if method == "svd":
        found = counts.tocoo()
        expected = counts.sum(1)[found.row] * counts.sum(0)[found.col] / counts.sum()
        ppmi = np.log(found.data / expected).clip(0), (found.row, found.col)
        matrix = sparse.csr_array(ppmi, shape=counts.shape)
        u, s, vt = randomized_svd(matrix, min(25, len(words)), random_state=seed)

        def one(x: int, y: int) -> float:
            return float(u[x] * s @ vt[:, y])
    else:
        model = rg.WordEmbedding(dim, random_state=seed, patterns=[])
        vectors = model.fit(
            task.corpus, checkpoint=task.folder / f"{dim}-{seed}.checkpoint"
        ).vectors()
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

        @functools.cache
        def votes(x: int) -> Any:
            total = counts[np.argsort(-(vectors @ vectors[x]))[:50]].sum(0)
            return total / max(total.sum(), 1e-9)

        def one(x: int, y: int) -> float:
            return float(votes(x)[y])

    def is_a(pairs: Pairs) -> Any:
        return np.array([one(*singulars[list(map(words.index, pair))]) for pair in pairs])

    return is_a_scores(task, set(text.words), is_a)


def measure(task: Task, method: str, dim: int, seed: int) -> Record:
    if method == "word2vec":
        return word2vec(task, dim, seed)
    return (of_patterns if method in ("svd", "vote") else ours)(task, method, dim, seed)


def report(records: list[Record]) -> None:
    parts = [
        record | part | {"method": f"{record['method']}, {name}"}
        for record in records
        for name, part in record.items()
        if isinstance(part, dict)
    ]
    tables = ["wordsim", "simlex", "similarity"], ["hyperlex", "precision", "direction"]
    for columns in *tables, ["seconds", "cpu"], ["GB"]:
        rows = records + parts * (columns is tables[1])
        print_table([row for row in rows if columns[0] in row], ["method", "dim"], columns)
        print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "corpus", "hyperlex", "bless":
        parser.add_argument(name, type=Path)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--dims", nargs="+", type=int, default=[50, 10])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--half", type=int, choices=[0, 1], default=1)
    parser.add_argument("--out", type=Path, default=Path("results/words.json"))
    args = parser.parse_args()
    runs = [
        {"corpus": args.corpus.name, "half": args.half, "method": method, "dim": dim, "seed": seed}
        for dim in args.dims
        for seed in args.seeds
        for method in args.methods
    ]
    with tempfile.TemporaryDirectory() as folder:
        task = Task(args.corpus, args.hyperlex, args.bless, args.half, Path(folder))

        def run(method: str, dim: int, seed: int, **_: object) -> Record:
            return in_new_process(measure, task, method, dim, seed)

        report(run_all(runs, run, args.out))


if __name__ == "__main__":
    main()
