import pytest
from typer.testing import CliRunner

import rown_geoopt as rg
from rown_geoopt.cli.app import app


@pytest.fixture
def rown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line, catch_exceptions=False)


def test_embed_saves_a_model_that_evaluate_scores_alike(rown):
    embedded = rown("embed --root dog.n.01 --dim 3 --family diagonal --epochs 10 --seed 4 -o dogs")
    model = rg.HierarchyEmbedding.load("dogs")
    assert repr(model) == "HierarchyEmbedding(dim=3, family='diagonal', epochs=10, random_state=4)"
    assert embedded.exit_code == 0
    assert "Training 10/10 loss" in embedded.stderr
    assert f"{model.evaluate().mean_average_precision:.4f}" in embedded.stdout
    assert rown("evaluate dogs").stdout == embedded.stdout.replace("Saved dogs\n", "")
    assert "Nodes scored  189 of the 189 " in embedded.stdout
    assert "Nodes scored  20 of the 189 " in rown("evaluate dogs --sample 20").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("embed -o missing/model", "does not exist"),
        ("embed -o .", "names a folder"),
        ("embed -o model --root mammal", "Did you mean 'mammal.n.01'"),
        ("embed -o model --root [/b]", "no node '[/b]'"),
        ("embed -o model --family normal", "one of 'rown', 'diagonal'"),
        ("embed -o model --learning-rate 0", "positive"),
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
