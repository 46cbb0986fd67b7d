import json

import networkx
import pytest

import rown_geoopt as rg


@pytest.fixture
def embedded(rown, tmp_path):
    networkx.write_weighted_edgelist(networkx.karate_club_graph(), tmp_path / "club.txt")
    return rown("embed club.txt --graph --dim 2 --epochs 30 -o club")


def test_a_graph_is_embedded_asked_exported_and_drawn(rown, embedded, tmp_path):
    assert "34 nodes, 78 edges, undirected, with weights from 1 to 7" in embedded.stdout
    model = rg.GraphEmbedding.load("club")
    assert f"{model.evaluate().mean_average_precision:.4f}" in rown("evaluate club").stdout
    answers = json.loads(rown("query club 9 --json").stdout)
    assert [(link["name"], link["weight"]) for link in answers["links"]] == [("33", 2), ("2", 1)]
    assert [(one["name"], one["score"]) for one in answers["missing_links"]] == model.missing_links(
        "9"
    )
    assert "Its edges in the graph (2)" in rown("query club 9").stdout
    for line in (
        "export club -o a.csv",
        "plot club -o a.svg --color degree --center 0",
        "explore club -o a.html --sample 20",
    ):
        assert rown(line).exit_code == 0
    assert {"club.png", "a.csv", "a.svg", "a.html"} < {path.name for path in tmp_path.iterdir()}


def test_what_belongs_to_the_other_kind_is_named(rown, embedded):
    for line, message in {
        "embed club.txt -o x --directed": "--directed needs --graph",
        "embed club.txt -o x --graph --root 0": "--root is for hierarchies",
        "embed club.txt -o x --graph --objective links": "--objective is for hierarchies",
        "embed -o x --graph": "give one",
        "embed -o x --text": "needs a FILE",
        "embed club.txt -o x --window 3": "--window needs --text",
        "embed club.txt -o x --text --graph": "--graph does not apply to --text",
        "embed club.txt -o x --text --root a": "--root does not apply to --text",
        "query club 0 --is-a 1": "no is-a score",
        "evaluate club --task links": "the model of a graph",
        "extend club club.txt -o x": "the model of a graph",
    }.items():
        result = rown(line)
        assert (result.exit_code, message in result.stderr) == (1, True), result.output
