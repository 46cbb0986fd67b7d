"""Time CO-SNE and HoroPCA against scikit-learn's t-SNE and openTSNE, in one run."""

import argparse

import numpy as np
import torch

import rown_geoopt as rg

from ..resources import peak_gigabytes, timed

_OPENTSNE_FROM = 5000  # points


def opentsne(scene: rg.plot.Scene) -> rg.reduction.Result:
    """At its defaults and on all cores, on the tangent vectors at the origin."""
    import openTSNE

    vectors = rg.Lorentz().logmap0(torch.from_numpy(scene.points))[:, 1:].numpy()
    peer = openTSNE.TSNE(n_jobs=torch.get_num_threads(), random_state=0)
    layout, seconds = timed(lambda: np.array(peer.fit(vectors)))
    scores = rg.reduction.quality(
        scene.points, layout, input_space="lorentz", output_space="euclidean", root=scene.root
    )
    return rg.reduction.Result("openTSNE", layout, "euclidean", seconds, scores)


def against_opentsne(
    model: rg.HierarchyEmbedding,
) -> tuple[rg.reduction.Result, rg.reduction.Result]:
    """CO-SNE's and openTSNE's layouts of a model's means, each with ``seconds`` and ``quality``."""
    scene = rg.plot.Scene.from_model(model)
    return scene.lay_out("cosne", random_state=0), opentsne(scene)


def print_row(size: int, ours: rg.reduction.Result, peer: rg.reduction.Result) -> None:
    print(
        f"{size:>7,} points: {ours.method} / {peer.method} = {ours.seconds:.1f} s / "
        f"{peer.seconds:.1f} s = {ours.seconds / peer.seconds:.2f}; "
        f"recall {ours.quality.recall:.3f} / {peer.quality.recall:.3f}; "
        f"radii {ours.quality.radius_correlation:.3f} / {peer.quality.radius_correlation:.3f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a hyperbolic model, such as that of all nouns")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 20_000, 82_115])
    args = parser.parse_args()
    whole = rg.plot.Scene.read(args.model)
    scenes = [whole.sample(size) for size in args.sizes]
    results = [scene.lay_out("cosne", random_state=0) for scene in scenes]
    print(f"{torch.get_num_threads()} threads; peak before the peers: {peak_gigabytes():.2f} GB")
    for scene, ours in zip(scenes, results, strict=True):
        is_large = len(scene) >= _OPENTSNE_FROM
        peer = opentsne(scene) if is_large else scene.lay_out("tsne", random_state=0)
        print_row(len(scene), ours, peer)

    mammals = rg.HierarchyEmbedding(random_state=0).fit(rg.datasets.wordnet("mammal.n.01"))
    scene = rg.plot.Scene.from_model(mammals)
    print_row(len(scene), *(scene.lay_out(name, random_state=0) for name in ("horopca", "tsne")))


if __name__ == "__main__":
    main()
