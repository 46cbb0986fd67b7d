"""What each of two gloo processes does for test_team.py: ``RANK FOLDER``."""

import json
import sys
from dataclasses import astuple
from pathlib import Path

import torch.distributed as dist
import torch.distributed.nn  # noqa: F401 (as the manual advises, for a clean exit)

import rown_geoopt as rg

NEW_EDGES = [("new", 3), ("newer", "new")]
CASES = {
    "ranking": {"epochs": 4},
    "paper": {"objective": "paper", "family": "full", "epochs": 2},
    "links": {"objective": "links", "family": "euclidean", "epochs": 3},
    "torch": {"engine": "torch", "epochs": 1, "batch_size": 100},
    "empty shares": {"epochs": 1, "batch_size": 1},
}


def hierarchy():
    return rg.datasets.random_hierarchy(300, 0)


def fit(case, group=None):
    model = rg.HierarchyEmbedding(4, random_state=0, **CASES[case])
    model.fit(hierarchy(), process_group=group)
    return model.extend(NEW_EDGES, process_group=group) if case == "ranking" else model


def error_of(model, **options):
    try:
        model.fit(hierarchy(), process_group=dist.group.WORLD, **options)
    except (ValueError, ConnectionError) as error:
        return str(error)


def main(rank, folder):
    dist.init_process_group("gloo", (folder / "store").as_uri(), rank=rank, world_size=2)
    world, own, report = dist.group.WORLD, folder / str(rank), {}
    own.mkdir()
    for case in CASES:
        model = fit(case, world)
        model.save(own / case)
    report["all"] = astuple(model.evaluate(process_group=world))
    report["one"] = astuple(model.evaluate(model.names_[:1], process_group=world))

    unseeded = rg.HierarchyEmbedding(4, epochs=2)
    unseeded.fit(hierarchy(), checkpoint=own / "state", checkpoint_every=1e-9, process_group=world)
    unseeded.save(own / "unseeded")
    report["other settings"] = error_of(rg.HierarchyEmbedding(4 + rank))
    report["other checkpoint"] = error_of(rg.HierarchyEmbedding(), checkpoint=own / "state")
    (own / "report").write_text(json.dumps(report))
    dist.destroy_process_group()


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
