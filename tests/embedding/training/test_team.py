"""Two gloo processes on loopback, against one process."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import astuple
from pathlib import Path

import psutil
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from tests.embedding.training import team_program

ROOT = Path(__file__).parents[3]
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}


def start(*arguments, **variables):
    environment = os.environ | LOOPBACK | {"OMP_NUM_THREADS": "1"} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=ROOT, env=environment, **pipes
    )


def finish(*processes):
    try:
        outputs = [process.communicate(timeout=240) for process in processes]
    finally:
        for process in processes:
            process.terminate()
    assert [process.returncode for process in processes] == [0] * len(processes), outputs
    return outputs


def test_two_processes_fit_and_score_as_one_process_does(tmp_path):
    expected = {case: team_program.fit(case) for case in team_program.CASES}
    finish(*(start("-m", team_program.__name__, rank, tmp_path) for rank in (0, 1)))
    first, second = tmp_path / "0", tmp_path / "1"
    for case in *expected, "unseeded":
        assert (first / case).read_bytes() == (second / case).read_bytes()
    for case, alone in expected.items():
        shared = rg.HierarchyEmbedding.load(first / case)
        assert shared.loss_curve_ == pytest.approx(alone.loss_curve_, rel=1e-6)
        assert_close(shared.table_.state_dict(), alone.table_.state_dict(), rtol=0, atol=1e-5)
    assert (first / "state").exists()
    assert not (second / "state").exists()

    reports = [json.loads((folder / "report").read_text()) for folder in (first, second)]
    for report in reports:
        assert report["all"] == pytest.approx(astuple(shared.evaluate()), rel=1e-12)
        assert report["one"] == pytest.approx(astuple(shared.evaluate(shared.names_[:1])))
    assert "process 0 has dim 4, not 5" in reports[1]["other settings"]
    assert "checkpoint of another fit" in reports[0]["other checkpoint"]
    assert "another failed" in reports[0]["other settings"]
    assert "another failed" in reports[1]["other checkpoint"]


def test_torchrun_resumes_after_a_worker_is_killed(tmp_path):
    h, output = rg.datasets.random_hierarchy(600, 0), tmp_path / "model"
    (tmp_path / "edges").write_text("".join(f"n{child}\tn{parent}\n" for child, parent in h.edges))
    alone = rg.HierarchyEmbedding(random_state=0).fit(rg.Hierarchy.read(tmp_path / "edges"))
    checkpoint = Path(f"{output}.checkpoint")
    command = (
        *("-m", "torch.distributed.run", "--nproc-per-node", 2, "--local-addr", "127.0.0.1"),
        *("--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"),
        *("-m", "rown_geoopt", "embed", tmp_path / "edges", "-o", output, "--no-picture"),
    )
    torchrun, deadline = start(*command, "--checkpoint-every", 0.01), time.monotonic() + 240
    try:
        while not checkpoint.exists() and torchrun.poll() is None and time.monotonic() < deadline:
            time.sleep(0.005)
        workers = psutil.Process(torchrun.pid).children()
        next(p for p in workers if p.environ().get("RANK") == "1").send_signal(signal.SIGKILL)
        torchrun.communicate(timeout=60)
    finally:
        torchrun.terminate()
    assert torchrun.returncode != 0
    assert checkpoint.exists()
    assert not output.exists()

    ((printed, logged),) = finish(start(*command))
    assert logged.count("Resuming from") == printed.count("Saved") == printed.count("mAP") == 1
    assert not checkpoint.exists()
    resumed = rg.HierarchyEmbedding.load(output)
    assert resumed.loss_curve_[:5] == pytest.approx(alone.loss_curve_[:5], rel=1e-5)
    assert len(resumed.loss_curve_) == 80
    scores = [model.evaluate().mean_average_precision for model in (resumed, alone)]
    assert scores[0] == pytest.approx(scores[1], abs=0.003)
    assert f"{scores[0]:.4f}" in printed


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the threads' names in /proc.")
@pytest.mark.skipif(torch.__version__ < "2.6", reason="Its threads have no names.")
def test_a_worker_ends_gloos_threads_before_python_exits(tmp_path):
    """One that outlives the command may abort the process, after all its work is done."""
    program = """if True:
        import sys, pathlib
        from rown_geoopt.cli.app import app
        from rown_geoopt.cli import steps

        def print_threads(*_):
            names = [file.read_text() for file in pathlib.Path("/proc/self/task").glob("*/comm")]
            print(any("gloo" in name for name in names))

        steps.score = print_threads
        app(["embed", *sys.argv[1:], "--epochs", "1", "--no-picture"], standalone_mode=False)
        print_threads()
    """
    (tmp_path / "edges").write_text("cat\tmammal\ndog\tmammal\nmammal\tanimal\n")
    as_torchrun = {"TORCHELASTIC_RUN_ID": "0", "RANK": "0", "WORLD_SIZE": "1"}
    address = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0"}
    arguments = "-c", program, tmp_path / "edges", "-o", tmp_path / "model"
    ((printed, _),) = finish(start(*arguments, **as_torchrun, **address))
    assert printed.split()[-2:] == ["True", "False"]


def test_a_process_group_is_asked_for_by_name(dag):
    with pytest.raises(TypeError, match=r"group\.WORLD"):
        rg.HierarchyEmbedding().fit(dag, process_group=True)
