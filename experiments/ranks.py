"""The traffic and the time of a fit and its scoring, alone and over the workers of torchrun."""

import argparse
import time
from unittest import mock

import torch
import torch.distributed as dist

import rown_geoopt as rg

from .tools.launch import Group, from_first, joined, own_device, worker_number
from .tools.records import Record, print_table
from .tools.resources import timed

N_SCORED = 10_000
STEPS_AN_EPOCH = 10


def run(h: rg.Hierarchy, model: rg.HierarchyEmbedding, group: Group = None) -> Record:
    """The steps are timed from the end of the first epoch, which leaves out the start."""
    sent, ends, all_reduce = [], [], dist.all_reduce

    def counted(tensor: torch.Tensor, *options: object) -> None:
        sent.append(tensor.nbytes * bool(ends))
        all_reduce(tensor, *options)

    with mock.patch.object(dist, "all_reduce", counted):
        model.fit(h, callback=lambda _: ends.append(time.perf_counter()), process_group=group)
    report, seconds = timed(model.evaluate, h.names[:N_SCORED], process_group=group)
    n_steps = STEPS_AN_EPOCH * (len(ends) - 1)
    return {
        "step_ms": 1e3 * (ends[-1] - ends[0]) / n_steps,
        "step_megabytes": sum(sent) / n_steps / 1e6,
        "score_seconds": seconds,
        "map": report.mean_average_precision,
    }


def compare(h: rg.Hierarchy, model: rg.HierarchyEmbedding, group: Group) -> list[Record]:
    """The other workers wait while the first runs alone."""
    alone = from_first(lambda: run(h, model), group)
    return [{"workers": 1} | alone, {"workers": group.size()} | run(h, model, group)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 3000, 10_000, 100_000])
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--device", type=own_device, default="cpu")
    args = parser.parse_args()
    model = rg.HierarchyEmbedding(epochs=args.epochs, random_state=0, device=args.device)
    with joined(args.device) as group:
        if group is None:
            parser.error("start it with torchrun --nproc-per-node 2 -m experiments.ranks")
        run(rg.datasets.random_hierarchy(50, 0), model)  # loads the kernels
        records = [
            {"nodes": size} | record
            for size in args.sizes
            for record in compare(rg.datasets.random_hierarchy(size, 0), model, group)
        ]
        if worker_number(group) == 0:
            columns = ["step_ms", "step_megabytes", "score_seconds", "map"]
            print_table(records, ["nodes", "workers"], columns)


if __name__ == "__main__":
    main()
