"""Time `rown place` on a model: its first call and a later one, each beside a plain peer.

The first call's peer is one pass of sentence-transformers over the nodes' texts, cut at the same
64 tokens, timed on a sample and scaled up. The later call's is ``python -c "import torch"``.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

import rown_geoopt as rg
from rown_geoopt.placement import minilm, networks
from rown_geoopt.placement.terms import words_of

_PLACE = "from rown_geoopt.cli import main; main()", "place"
_TERM = "labradoodle: a cross of a Labrador and a poodle"


def _seconds(*arguments: str | Path) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def plain_pass(model: Path, sample: int) -> float:
    words = words_of(rg.HierarchyEmbedding.load(model).hierarchy_)
    texts = [words[row].text for row in np.random.default_rng(0).permutation(len(words))[:sample]]
    network = networks.load_network(minilm.NAME, torch.device("cpu"), None)
    network.encode(texts[:32])
    started = time.perf_counter()
    network.encode(texts)
    return (time.perf_counter() - started) * len(words) / len(texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="as `rown embed -o nouns.rown` writes it")
    parser.add_argument("--sample", type=int, default=4000, help="texts in the plain pass")
    parser.add_argument("--store", type=Path, help="time only the later call, with this placer")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        call = *_PLACE, args.model, _TERM, "--store", args.store or folder
        if args.store is None:
            plain, first = plain_pass(args.model, args.sample), _seconds(*call)
            print(f"First call {first:.0f} s, plain pass {plain:.0f} s: {first / plain:.2f}")
        pairs = [(_seconds(*call), _seconds("import torch")) for _ in range(5)]
    later, peer = map(statistics.median, zip(*pairs, strict=True))
    print(f"Later call {later:.1f} s, import torch {peer:.1f} s: {later / peer:.2f}")


if __name__ == "__main__":
    main()
