"""Time an iteration of the exact engine on a device against the CPU, in one run."""

import argparse
import time

import numpy as np
import torch

import rown_geoopt as rg


def seconds_an_iteration(points: np.ndarray, device: str) -> float:
    """Between the first two reports, which are 25 iterations apart."""
    times = []

    def note(iteration: rg.reduction.Iteration) -> bool:
        times.append(time.perf_counter())
        return len(times) == 2

    rg.COSNE(3, device=device, callback=note, random_state=0).fit(points)
    return (times[1] - times[0]) / 25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 10_000])
    args = parser.parse_args()
    for size in args.sizes:
        points, _ = rg.datasets.hyperbolic_mixture(size // 5, random_state=0)
        ours, cpu = (seconds_an_iteration(points, device) for device in (args.device, "cpu"))
        print(
            f"{size:,} points: {args.device} / {torch.get_num_threads()} CPU threads = "
            f"{1000 * ours:.1f} ms / {1000 * cpu:.1f} ms = {ours / cpu:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
