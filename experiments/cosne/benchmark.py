"""Time CO-SNE and HoroPCA against scikit-learn's t-SNE and openTSNE, in one run."""

import argparse

import torch

import rown_geoopt as rg

from ..tools.layouts import read_scene
from ..tools.peers import opentsne, print_row
from ..tools.resources import peak_gigabytes

_OPENTSNE_FROM = 5000  # points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a hyperbolic model, such as that of all nouns")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 20_000, 82_115])
    args = parser.parse_args()
    whole = read_scene(args.model)
    scenes = [whole.sample(size) for size in args.sizes]
    results = [rg.plot.lay_out(scene, "cosne", scale=None, random_state=0) for scene in scenes]
    print(f"{torch.get_num_threads()} threads; peak before the peers: {peak_gigabytes():.2f} GB")
    for scene, ours in zip(scenes, results, strict=True):
        is_large = len(scene) >= _OPENTSNE_FROM
        peer = (
            opentsne(scene)
            if is_large
            else rg.plot.lay_out(scene, "tsne", scale=None, random_state=0)
        )
        print_row(len(scene), ours, peer)

    mammals = rg.HierarchyEmbedding(random_state=0).fit(rg.datasets.wordnet("mammal.n.01"))
    scene = rg.plot.Scene.from_model(mammals)
    print_row(
        len(scene),
        *(rg.plot.lay_out(scene, name, scale=None, random_state=0) for name in ("horopca", "tsne")),
    )


if __name__ == "__main__":
    main()
