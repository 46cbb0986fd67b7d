"""The command for a machine with a GPU, on small work."""

import sys
import time
from functools import partial, partialmethod

import pytest
import torch

import rown_geoopt as rg
from experiments.cuda import __main__ as command
from experiments.cuda import timings
from experiments.cuda.timings import Timing


def test_each_row_is_measured_beside_its_peer(device, monkeypatch, tmp_path):
    def run_small(stage, seconds):
        function, (first, *_), settings = stage.func, stage.args, dict(stage.keywords)
        if function is timings.distributions:
            return function([256], device, rounds=1)
        peer = "exact" if function is timings.layout else "torch"
        settings = {"engine": settings.get("engine", peer), "device": device}
        if function is timings.layout:
            return function(first, max_iter=1, perplexity=5, **settings)
        size = 9 if function is timings.random_nodes else first
        return function(size, dim=3, epochs=1, batch_size=99, **settings)

    monkeypatch.setattr(rg.datasets, "wordnet", partial(rg.datasets.random_hierarchy, 22, 0))
    quick = partialmethod(rg.HierarchyEmbedding.evaluate, n_samples=2)
    monkeypatch.setattr(rg.HierarchyEmbedding, "evaluate", quick)
    monkeypatch.setattr(command, "run_stage", run_small)
    monkeypatch.setitem(command.TARGETS, "Fit 9 nodes", "")
    found = command.run_stages(command.stages(tmp_path / "means.npy"), time.monotonic())
    ours, peers = ({t.work: t.quality for t in found if t.is_peer == x} for x in (False, True))
    assert len(ours) == 5
    assert ours.keys() == peers.keys() <= command.TARGETS.keys()
    assert ours["Fit the nouns"] == peers["Fit the nouns"]


def test_the_table_gives_ratios_and_shows_what_is_missing():
    found = [
        Timing("Fit the nouns", False, 1.5, "mAP 0.9950"),
        Timing("Fit the nouns", True, 6.0, "mAP 0.9951"),
        Timing("Score them all", True, 2.0),
    ]
    assert command.table(found).splitlines()[2:4] == [
        "| Fit the nouns | 2 s | 1.5 s, mAP 0.9950 | 6 s, mAP 0.9951 | 0.25 |",
        "| Score them all | 0.5 s | - | 2 s | - |",
    ]


def test_a_stage_that_fails_or_hangs_spoils_no_other(capsys):
    assert command.run_stage(partial(time.sleep, 600), 0.1) == []
    work = {"bad": partial(int, "x"), "good": partial(list, "ab")}
    assert command.run_stages(work, time.monotonic() + 600) == ["a", "b"]
    printed = capsys.readouterr()
    assert "did not end" in printed.out
    assert "ValueError" in printed.err


def test_it_says_that_it_needs_a_gpu(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(sys, "argv", ["script"])
    with pytest.raises(SystemExit):
        command.main()
    assert "needs a GPU" in capsys.readouterr().err
