import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rown_geoopt as rg


@pytest.fixture
def model(rown, tmp_path):
    rows = "id,parent,label", "1,,Animal", "2,1,Mammal", "3,2,[b]Cat", "4,2,Twin", "5,1,Twin"
    (tmp_path / "zoo.csv").write_text("\n".join(rows))
    assert rown("embed zoo.csv -o zoo --epochs 30").exit_code == 0
    return rg.HierarchyEmbedding.load("zoo")


def test_query_prints_the_models_answers_with_labels(rown, model):
    text = rown("query zoo [b]Cat --top 2").stdout
    assert text.startswith("'3' ([b]Cat)\n")
    assert "Parents        '2' (Mammal)\n" in text
    assert "Descendants (0 in the hierarchy)\n\n" in text
    answers = json.loads(rown("query zoo 3 --top 2 --json").stdout)
    assert (answers["generality"], answers["spread"]) == (model.generality("3"), model.spread("3"))
    for question in "ancestors", "descendants", "neighbors":
        ranked = getattr(model, question)("3", 2)
        assert [(name, value) for name, _, value in map(dict.values, answers[question])] == ranked
        assert all(f"  {name!r} (" in text for name, _ in ranked)


def test_query_tells_facts_from_guesses(rown, tmp_path):
    rows = "id,parent,sense,also,old id", "a,,,,", "b,,,,", "c,a|b,A \x1b[2Jpet,cat;puss,z"
    (tmp_path / "pets.csv").write_text("\n".join(rows))
    flags = "--definition-column sense --synonym-column 4 --as-is --epochs 1 --no-picture"
    read = rown(f"embed pets.csv -o pets {flags}").stdout
    assert "With 1 definition, 2 synonyms, 1 former id\n" in read
    facts, ancestors, *_ = rown("query pets puss").stdout.split("\n\n")
    assert facts.splitlines() == [
        "'c'",
        "Definition     A \ufffd[2Jpet",
        "Synonyms       cat; puss",
        "Former ids     z",
        "Parents        'b', 'a'",
    ]
    assert sorted(line.split()[1] for line in ancestors.splitlines()[1:]) == ["'a'", "'b'"]
    assert "Parents        none: it is a root" in rown("query pets a").stdout
    answers = json.loads(rown("query pets z --json").stdout)
    assert {one["name"] for one in answers.pop("ancestors")} == {"a", "b"}
    assert answers.pop("parent") in answers["parents"]
    assert {key: answers[key] for key in answers.keys() - {"guessed", *answers["guessed"]}} == {
        "name": "c",
        "label": "c",
        "definition": "A \x1b[2Jpet",
        "synonyms": ["cat", "puss"],
        "former_ids": ["z"],
        "descendants": [],
        "parents": [{"name": "b", "label": "b"}, {"name": "a", "label": "a"}],
    }


def test_query_marks_predictions(rown, dag):
    model = rg.HierarchyEmbedding(objective="links", random_state=0).fit(dag)
    model.save("model")
    name = next(n for n in dag if len(model.ancestors(n, 99)) > len(dag.ancestors(n)) > 0)
    for entry in json.loads(rown(f"query model {name} --top 99 --json").stdout)["ancestors"]:
        assert entry["predicted"] == (entry["name"] not in dag.ancestors(name))
    lines = rown(f"query model {name} --top 99").stdout.split("\n\n")[1].splitlines()[1:]
    facts = {line.split("'")[1] for line in lines if not line.endswith("(a prediction)")}
    assert facts == set(dag.ancestors(name))


def test_answers_and_refusals_load_no_heavy_library(model, tmp_path):
    lines = ["query zoo 2", "query zoo 3 --is-a 1", "export zoo -o out.csv --scales"]
    lines += ["embed -o x --family gauss", "embed -o x --directed", "embed -o zoo.csv"]
    program = f"""
import sys
from typer.testing import CliRunner
from rown_geoopt.cli.app import app
print([CliRunner().invoke(app, line).exit_code for line in {lines}])
print(sys.modules.keys() & {{"torch", "geoopt", "sklearn", "numba", "scipy", "pandas"}})
"""
    environment = os.environ | {"PYTHONPATH": str(Path(rg.__file__).parent.parent)}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.splitlines() == ["[0, 0, 0, 1, 1, 1]", "set()"]


def test_query_scores_pairs(rown, model, tmp_path):
    (tmp_path / "pairs.csv").write_text("parent,child\nMammal,3\n5,3\nMammal,4\n")
    scores = model.is_a([("3", "2"), ("3", "5"), ("4", "2")])
    lines = rown("query zoo 3 --is-a Mammal --is-a 5").stdout.splitlines()
    assert lines == [f"3\tMammal\t{scores[0]:.1f}", f"3\t5\t{scores[1]:.1f}"]
    records = json.loads(rown("query zoo --pairs pairs.csv --json").stdout)
    assert [record["score"] for record in records] == scores.tolist()
    (tmp_path / "pairs.csv").write_text("3,2\n3,5\n3,1\n")
    assert rown("query zoo --pairs pairs.csv").stderr == ""


def test_export_takes_its_flags(rown, model):
    assert rown("export zoo -o out --format npz --coordinates hyperboloid --scales").exit_code == 0
    with np.load("out") as arrays:
        np.testing.assert_array_equal(arrays["points"], model.loc_.detach())
        np.testing.assert_array_equal(arrays["scales"], model.scale_)
        assert arrays["labels"].tolist() == model.hierarchy_.labels


def test_export_writes_the_hierarchy_with_the_users_changes(rown, model, tmp_path):
    model.extend([("6", "3")]).save("zoo")
    assert rown("export zoo --hierarchy -o mine.csv").stdout.endswith("6 nodes and 5 links\n")
    assert "undo 2 of your own changes" in rown("update zoo zoo.csv -o zoo").stderr
    assert "holds changes of yours" in rown("embed zoo.csv -o zoo").stderr
    assert "has changed" in rown("update zoo mine.csv -o zoo").stdout
    assert "Removed" in rown("update zoo zoo.csv -o zoo --force").stdout


def test_extend_adds_a_files_nodes(rown, model, tmp_path):
    (tmp_path / "more.csv").write_text("id,parent,label\n6,3,Kitten\n")
    assert "5 nodes and 1 new" in rown("extend zoo more.csv -o zoo").stdout
    assert rg.HierarchyEmbedding.load("zoo").parent("Kitten") == "3"


def test_a_mistake_gets_one_plain_line_and_harms_no_file(rown, model, tmp_path):
    for name in "photo.png", "notes.csv":
        (tmp_path / name).write_text("the user's own")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for line, message in [
        ("query zoo mamal", "Did you mean '2' (Mammal)?"),
        ("query zoo Twin", "2 nodes have the label 'Twin'"),
        ("query zoo", "Give either a NAME"),
        ("query zoo --pairs missing.csv", "missing.csv"),
        ("export zoo -o zoo --format csv", "would overwrite the input"),
        ("embed zoo.csv -o ./zoo.csv", "would overwrite the input"),
        ("embed -o zoo.csv", "is not a model"),
        ("embed zoo.csv -o photo", "photo.png exists"),
        ("export zoo -o zoo.csv", "is not an export"),
        ("export zoo -o zoo.csv --hierarchy", "--force"),
        ("export zoo -o new.csv --hierarchy --scales", "are for vectors"),
        ("update zoo zoo.csv -o photo.png", "is not a model"),
        ("update zoo zoo.csv -o zoo --changes notes.csv", "is not a table of changes"),
        ("evaluate zoo --engine cuda", "runs on a GPU"),
        ("extend zoo zoo.csv -o more", "nothing to add"),
        ("evaluate zoo --task link", "--task must be one of"),
        ("evaluate zoo --given 0.1", "add --task links"),
        ("evaluate zoo --task links", "Use a deeper one"),
    ]:
        result = rown(line)
        assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
        assert message in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
