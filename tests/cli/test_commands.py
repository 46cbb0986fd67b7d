import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rown_geoopt as rg
from rown_geoopt.cli import steps


def test_embed_saves_a_model_that_evaluate_scores_alike_and_a_picture(rown, tmp_path):
    embedded = rown("embed --root dog.n.01 --dim 3 --family diagonal --epochs 10 --seed 4 -o dogs")
    model = rg.HierarchyEmbedding.load("dogs")
    assert repr(model) == "HierarchyEmbedding(dim=3, family='diagonal', epochs=10, random_state=4)"
    assert embedded.exit_code == 0
    assert "Training 10/10 loss" in embedded.stderr
    assert f"{model.evaluate().mean_average_precision:.4f}" in embedded.stdout
    _, scores, _ = embedded.stdout.split("Saved dogs")
    assert rown("evaluate dogs").stdout.endswith(scores)
    assert (tmp_path / "dogs.png").read_bytes().startswith(b"\x89PNG")
    assert "Nodes scored  189 of the 189 " in embedded.stdout
    assert "Nodes scored  20 of the 189 " in rown("evaluate dogs --sample 20").stdout


def test_a_killed_process_resumes_and_saves_the_same_bytes(rown, tmp_path):
    (tmp_path / "edges.csv").write_text("".join(f"{i},{i // 3}\n" for i in range(1, 100)))
    line = "embed edges.csv --dim 3 --epochs 40 --checkpoint-every 0.001 --no-picture -o"
    rown(f"{line} unbroken")
    checkpoint = tmp_path / "model.checkpoint"
    with subprocess.Popen(
        [sys.executable, "-m", "rown_geoopt", *line.split(), "model"],
        env=os.environ | {"PYTHONPATH": str(Path(rg.__file__).parent.parent)},
    ) as process:
        while process.poll() is None and not checkpoint.exists():
            time.sleep(0.002)
        process.kill()
    assert not (tmp_path / "model").exists()
    assert "checkpoint of another fit" in rown(f"{line} model --seed 1").stderr
    assert "Resuming from model.checkpoint" in rown(f"{line} model").stderr
    assert (tmp_path / "model").read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges.csv", "model", "unbroken"]


@pytest.mark.parametrize("options", ["", "--dim 2", "--dim 2 --family euclidean"])
def test_the_smallest_hierarchy_gets_a_picture(rown, tmp_path, options):
    (tmp_path / "edges.csv").write_text("child,parent\ncat,animal\n")
    assert rown(f"embed edges.csv -o model --epochs 2 {options}").exit_code == 0
    assert (tmp_path / "model.png").exists()


def on_progress(monkeypatch, update):
    monkeypatch.setattr(steps, "progress", lambda _: contextlib.nullcontext(update))


def test_ctrl_c_says_how_to_go_on(rown, tmp_path, monkeypatch):
    def press(*_):
        raise KeyboardInterrupt

    on_progress(monkeypatch, press)
    (tmp_path / "edges.csv").write_text("cat,animal\ndog,animal\n")
    result = rown("embed edges.csv -o model --checkpoint-every 1e-9")
    assert result.exit_code == 130
    assert "The same command goes on from model.checkpoint" in result.stderr


def test_link_prediction_fits_anew(rown, dag):
    rg.HierarchyEmbedding(4, "euclidean", epochs=1, random_state=2).fit(dag).save("model")
    split = rg.embedding.LinkSplit(dag, given=0.5, random_state=2)
    model = rg.HierarchyEmbedding(4, "euclidean", objective="links", random_state=2)
    report = split.evaluate(model.fit(split.train))
    text = rown("evaluate model --task links --given 0.5").stdout
    assert f"F1            {report.f1:.4f}\n" in text
    assert f"Threshold     {report.threshold:.1f}" in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("embed -o missing/model", "does not exist"),
        ("embed -o .", "names a folder"),
        ("embed -o model --root mamal.n.01", "Did you mean 'mammal.n.01'"),
        ("embed -o model --root [/b]", "no node '[/b]'"),
        ("embed -o model --family normal", "one of 'rown', 'diagonal'"),
        ("embed -o model --learning-rate 0", "positive"),
        ("embed -o model --device cuda:99", "on device 'cuda:99'"),
        ("evaluate cut --device abacus", "on device 'abacus'"),
        ("evaluate missing", "no model file missing"),
        ("evaluate cut", "cut is truncated"),
    ],
)
def test_a_mistake_gets_one_plain_line_before_any_training(rown, tmp_path, line, message):
    (tmp_path / "cut").write_bytes(b"\x40\x02\0\0\0\0\0\0{")
    result = rown(line)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: ")
    assert message in result.stderr.splitlines()[0]
    assert [path.name for path in tmp_path.iterdir()] == ["cut"]


def test_update_follows_a_release_and_lists_the_changes(rown, tmp_path):
    (tmp_path / "old.csv").write_text("whale,fish\nfish,animal\ndodo,animal\ncod,fish\n")
    (tmp_path / "new.csv").write_text("whale,mammal\nfish,animal\nmammal,animal\ncod,fish\n")
    rown("embed old.csv -o model --no-picture")
    (tmp_path / "model.placer").write_bytes(b"its placer")
    assert "would move 'whale'" in rown("extend model new.csv -o other").stderr
    assert rown("update model new.csv -o next --changes new.csv").exit_code == 1
    result = rown("update model new.csv -o next --changes changes.csv --engine torch")
    assert "1  'dodo'" in result.stdout
    assert "\nadded,mammal,mammal,animal," in (tmp_path / "changes.csv").read_text().replace(
        '"', ""
    )
    h = rg.HierarchyEmbedding.load(tmp_path / "next").hierarchy_
    assert (h.ancestors("whale"), "dodo" in h) == (["mammal", "animal"], False)
    assert (tmp_path / "next.placer").read_bytes() == b"its placer"
    assert "has changed" in rown("update next new.csv -o next").stdout


def test_update_reads_a_release_as_the_first_file_was_read(rown, tmp_path):
    rows = "a,b\ntop,animal\ntop,plant\nanimal,cat\nanimal,dog\n"
    (tmp_path / "old.csv").write_text(rows)
    (tmp_path / "new.csv").write_text(rows + "dog,pug\nplant,oak\n")
    flags = "--parent-column a --child-column b --root animal --epochs 1 --no-picture"
    rown(f"embed old.csv -o model {flags}")
    rown("update model new.csv -o model --changes patch.kgcl")
    assert set(rg.embedding.load("model").names_) == {"animal", "cat", "dog", "pug"}
    assert (tmp_path / "patch.kgcl").read_text().startswith("create node")


def test_an_update_that_another_overtook_saves_nothing(rown, tmp_path, monkeypatch):
    def overtake(epoch, *_):
        if epoch == 1:
            rg.embedding.load("model").extend([("elk", "animal")]).save("model")

    (tmp_path / "old.csv").write_text("cat,animal\ndog,animal\n")
    (tmp_path / "new.csv").write_text("cat,animal\ndog,animal\nfox,animal\n")
    rown("embed old.csv -o model --epochs 1 --no-picture")
    on_progress(monkeypatch, overtake)
    result = rown("update model new.csv -o model --changes changes.csv")
    assert (result.exit_code, "Saved" in result.stdout) == (1, False)
    assert "has changed since" in result.stderr
    assert "elk" in rg.embedding.load("model").names_
    assert not (tmp_path / "changes.csv").exists()
