"""The VAE scripts run on a small budget."""

import copy
import json
import math
import os
import signal
import sys

import pytest
import torch
from matplotlib.image import imread
from torch import nn
from torch.testing import assert_close

import rown_geoopt as rg
from experiments import binary_tree, binary_tree_figures, breakout
from experiments.vae import checkpoints
from experiments.vae.together import SideBySide, stack
from tests.gloo import on_two_workers


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(script, arguments, out="out.json"):
        monkeypatch.setattr(script, "set_up_torch", lambda: None)  # which would outlast the test
        monkeypatch.setattr(sys, "argv", ["script", *arguments.split(), f"--out={tmp_path / out}"])
        script.main()
        return json.loads((tmp_path / out).read_text())

    return run


def test_the_binary_tree_resumes_with_the_results_of_an_unbroken_run(run, capsys):
    arguments = "--depths 3 --families rown rown euclidean --epochs 2 --seeds"
    first, resumed = run(binary_tree, f"{arguments} 1"), run(binary_tree, f"{arguments} 2")
    assert (len(resumed), resumed[:2]) == (4, first)
    assert all(record in resumed for record in run(binary_tree, f"{arguments} 2", "fresh.json"))
    assert len({record["elbo"] for record in resumed}) == 4
    assert "| 3 | euclidean |" in capsys.readouterr().out


def test_runs_trained_together_each_learn(run):
    arguments = "--depths 3 --families full rotation2 --seeds 2 --together --epochs"
    short, long = run(binary_tree, f"{arguments} 1"), run(binary_tree, f"{arguments} 8", "8.json")
    for early, late in zip(short, long, strict=True):
        assert (early["family"], early["seed"]) == (late["family"], late["seed"])
        assert late["elbo"] > early["elbo"] + 20


def test_stacked_models_train_as_they_would_alone():
    class Regression(nn.Sequential):
        def forward(self, x):
            return (super().forward(x) - x).square().mean()

    models = [Regression(nn.Linear(2, 5), nn.Tanh(), nn.Linear(5, 2)).double() for _ in range(3)]
    alone, x = copy.deepcopy(models), torch.randn(8, 3, 2)
    rg.nn.train(SideBySide([stack(models[:2]), stack(models[2:])], [2, 1]), x, epochs=10)
    for column, (model, twin) in enumerate(zip(models, alone, strict=True)):
        rg.nn.train(twin, x[:, column], epochs=10)
        assert_close(model.state_dict(), twin.state_dict(), rtol=0, atol=1e-5)


def test_the_scores_of_an_embedding_that_is_the_path_itself():
    """With the path as the mean, squared distances and norms are Hamming distances and depths."""
    tree, head = rg.datasets.noisy_binary_tree(2), rg.nn.DistributionHead(3, 2, "euclidean")
    head.linear.weight.data[:2], head.linear.bias.data[:2] = torch.eye(3)[1:] / 2, 0.5
    record = binary_tree.score(rg.nn.VAE(nn.Identity(), head, nn.Linear(2, 3)), tree)
    assert (record["corr_distance"], record["corr_depth"]) == pytest.approx((1, 1))
    angles = binary_tree.spherical_angles(torch.tensor([[math.sqrt(2), 1.0, -1.0]]))
    assert_close(angles, torch.tensor([[1, 7]]) * math.pi / 4)


def test_breakout_goes_on_from_its_checkpoint(run, tmp_path, monkeypatch, capsys):
    arguments = "--frames 12 --stride 1200 --families rown --dims 2 --epochs 2 --float32"
    (unbroken,) = run(breakout, arguments)
    assert (tmp_path / "out_files" / "rown-dim2-seed0.png").exists()
    assert unbroken["n_train"] + unbroken["n_test"] == 12
    assert -6400 < unbroken["elbo"] < 0

    def save_and_stop(*arguments, save=checkpoints._save):
        save(*arguments)
        raise KeyboardInterrupt

    (tmp_path / "out.json").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "SECONDS_APART", 0)
        patch.setattr(checkpoints, "_save", save_and_stop)
        with pytest.raises(KeyboardInterrupt):
            run(breakout, arguments)
    assert len(list(tmp_path.glob("out_files/*.pt"))) == 1
    assert run(breakout, arguments) == [unbroken]
    assert "going on after epoch 1" in capsys.readouterr().err
    assert not list(tmp_path.glob("out_files/*.pt"))


def test_a_device_that_is_not_there_is_named_before_any_work(run, tmp_path, capsys):
    with pytest.raises(SystemExit):
        run(breakout, "--device cuda:99")
    assert "device 'cuda:99'" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def as_worker(worker, script, arguments, folder, dies_after=None):
    """Each worker is given a folder of its own, as if on a machine of its own."""

    def train_and_die(*arguments, on_epoch, train=rg.nn.train, **options):
        def die(epoch, loss):
            if epoch == dies_after:
                os.kill(os.getpid(), signal.SIGKILL)
            on_epoch(epoch, loss)

        train(*arguments, on_epoch=die, **options)

    if worker == 1:
        rg.nn.train = train_and_die
    if dies_after:
        checkpoints.SECONDS_APART = 0
    sys.argv = ["script", *arguments.split(), f"--out={folder / str(worker) / 'out.json'}"]
    script()


def test_two_workers_match_one_and_resume_after_a_worker_is_killed(run, tmp_path):
    arguments = "--depths 3 --families rown --seeds 1 --epochs 30 --learning-rate 3e-3"
    unbroken, broken = tmp_path / "unbroken", tmp_path / "broken"
    assert on_two_workers(as_worker, binary_tree.main, arguments, unbroken) == [None, None]
    (record,), (alone,) = (
        json.loads((unbroken / "0/out.json").read_text()),
        run(binary_tree, arguments),
    )
    assert record != alone
    assert record["elbo"] == pytest.approx(alone["elbo"], abs=2.5)  # from -400; the noise is 0.5

    first, second = on_two_workers(as_worker, binary_tree.main, arguments, broken, 20)
    assert isinstance(first, ConnectionError | RuntimeError)  # ours, or DDP's own
    assert second == -signal.SIGKILL
    (checkpoint,) = (path for path in broken.rglob("*") if path.is_file())
    assert torch.load(checkpoint, weights_only=True)[0] in (19, 20)
    # The same result would come of starting anew, but that would reach a 20th epoch, and die.
    assert on_two_workers(as_worker, binary_tree.main, arguments, broken, 20) == [None, None]
    assert json.loads((broken / "0/out.json").read_text()) == [record]
    assert not checkpoint.exists()
    assert not list(tmp_path.glob("*/1"))


def test_of_two_workers_only_the_first_writes_breakouts_files(tmp_path):
    arguments = "--frames 12 --stride 1200 --families euclidean --dims 2 --epochs 1 --float32"
    assert on_two_workers(as_worker, breakout.main, arguments, tmp_path) == [None, None]
    assert [path.name for path in tmp_path.iterdir()] == ["0"]
    assert sorted(path.suffix for path in tmp_path.rglob("*.*")) == [".json", ".npz"]


def test_the_figures_are_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(binary_tree_figures, "set_up_torch", lambda: None)
    monkeypatch.setattr(sys, "argv", ["script", "--epochs=1", f"--out={tmp_path}"])
    binary_tree_figures.main()
    assert sorted(path.stem[-1] for path in tmp_path.iterdir()) == list("2346")
    assert all(imread(path).std() > 0.03 for path in tmp_path.iterdir())
