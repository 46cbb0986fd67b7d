"""The programs that ours are timed against."""

from collections.abc import Sequence

import numpy as np
import torch

import rown_geoopt as rg

from .resources import timed


def gensim_epoch_seconds(pairs: Sequence[Sequence[object]]) -> float:
    """One epoch of `PoincareModel`, at its defaults; it runs on one thread only."""
    from gensim.models.poincare import PoincareModel

    return timed(PoincareModel(pairs, size=10, burn_in=0, seed=0).train, epochs=1)[1]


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
    return rg.plot.lay_out(scene, "cosne", scale=None, random_state=0), opentsne(scene)


def print_row(size: int, ours: rg.reduction.Result, peer: rg.reduction.Result) -> None:
    print(
        f"{size:>7,} points: {ours.method} / {peer.method} = {ours.seconds:.1f} s / "
        f"{peer.seconds:.1f} s = {ours.seconds / peer.seconds:.2f}; "
        f"recall {ours.quality.recall:.3f} / {peer.quality.recall:.3f}; "
        f"radii {ours.quality.radius_correlation:.3f} / {peer.quality.radius_correlation:.3f}",
        flush=True,
    )
