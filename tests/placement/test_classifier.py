"""ItemClassifier and rown classify."""

import csv
import shlex
from pathlib import Path

import numpy as np
import openpyxl
import pandas
import pytest
from sklearn.exceptions import NotFittedError

import rown_geoopt as rg
from rown_geoopt.io.options import ReadOptions
from rown_geoopt.placement import classes
from rown_geoopt.placement.item_files import read_examples
from tests.cli.conftest import rown as rown
from tests.texts import COLOURS, KINDS, THINGS

KIND_OF = {thing: kind for kind, things in KINDS.items() for thing in things}
CODES = {name: f"0{row}.10" for row, name in enumerate([*KINDS, *THINGS])}
SHOP = rg.Hierarchy.from_edges(
    [(CODES[thing], CODES[kind]) for thing, kind in KIND_OF.items()],
    labels={code: name for name, code in CODES.items()},
)
NEXT = dict(zip(THINGS, np.roll(THINGS, -1).tolist(), strict=True))


def codes(*names):
    return [CODES.get(name) for name in names]


@pytest.fixture(scope="module")
def coder(encoder):
    return rg.ItemClassifier(SHOP, encoder).fit()


def test_without_examples_an_item_gets_the_leaf_that_it_names(coder):
    assert coder.predict([f"red {thing}" for thing in THINGS]) == codes(*THINGS)
    assert (set(coder.classes_), coder.accuracy_) == (set(codes(*THINGS)), None)
    texts = pandas.Series(["red hat", None, " ", "red hat"], dtype="string")
    assert coder.predict(texts) == codes("hat", None, None, "hat")
    assert coder.predict([]) == []


def test_an_unsure_answer_stops_at_the_deepest_node_that_is_sure_enough(coder):
    texts = ["hat", "hat coat shoe glove", "hat saw car bed"]
    for least in 0.05, 0.3, 0.6, 0.9:
        assert all(p >= least for _, p in coder.classify(texts, min_probability=least) if p)
    assert coder.predict(texts, min_probability=0.6) == codes("hat", "garment", None)
    assert coder.predict(texts, min_probability=0) == coder.predict(texts)
    [leaf], [kind] = (coder.classify(texts[1:2], level=level) for level in (2, 1))
    assert (kind.node, SHOP.parents(leaf.node)) == (CODES["garment"], codes("garment"))
    assert leaf.probability < 0.6 < kind.probability <= 1


def test_many_examples_overrule_the_labels_and_never_enter_the_hierarchy(encoder):
    def items(colours):
        return [f"{a} {b} {thing}" for thing in THINGS for a in colours for b in COLOURS[:2]]

    known, asked = items(COLOURS[2:8]), items(COLOURS[8:])
    truth = {text: CODES[NEXT[text.split()[-1]]] for text in known + asked}
    coder = rg.ItemClassifier(SHOP, encoder, random_state=0).fit(known, map(truth.get, known))
    assert np.mean([a == truth[t] for t, a in zip(asked, coder.predict(asked), strict=True)]) > 0.9
    assert (coder.accuracy_ > 0.9, coder.n_held_out_, len(SHOP)) == (True, 240, 24)
    [alone] = coder.classify(asked[5:6])
    assert coder.classify(asked)[5] == (alone.node, pytest.approx(alone.probability, abs=5e-3))


def test_examples_with_random_codes_give_no_high_accuracy(encoder):
    """Each class has equally many, so counting them would give a held-out example away."""
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(COLOURS, 5)) + f" {i}" for i in range(200)]
    coder = rg.ItemClassifier(SHOP, encoder, random_state=0).fit(texts * 2, codes(*THINGS) * 20)
    assert coder.n_held_out_ == 200
    assert coder.accuracy_ < 0.15


def test_one_example_teaches_its_class_and_the_examples_set_the_level(encoder):
    def fitted(*pairs):
        return rg.ItemClassifier(SHOP, encoder).fit(*zip(*pairs, strict=True))

    assert fitted(("pink goods", "lamp")).predict(["pink goods", "hat"]) == codes("lamp", "hat")
    coarse = fitted(("red saw", "tool"), ("red hat", "garment"))
    assert (set(coarse.classes_), coarse.predict(["blue saw"])) == (
        set(codes(*KINDS)),
        codes("tool"),
    )
    mixed = fitted(("pink goods", "tool"), ("red hat", "hat"))
    assert mixed.predict(["pink goods", "blue saw"]) == codes("tool", "saw")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["hat", "saw"], ["hat", "sow"]), "Example 2: There is no node 'sow'"),
        ((["hat", None], ["hat", "saw"]), "Example 2: It has no text"),
        ((["hat"], [np.nan]), "Example 1: It has no code"),
        ((["hat"],), "1 texts and 0 nodes"),
        (("hat", "hat"), "list of texts"),
        (([7], ["hat"]), "Item 1 is 7"),
    ],
)
def test_bad_examples_are_refused(encoder, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rg.ItemClassifier(SHOP, encoder).fit(*arguments)


def test_other_mistakes_are_named(coder, model):
    with pytest.raises(TypeError, match=r"model\.hierarchy_"):
        rg.ItemClassifier(model)
    with pytest.raises(NotFittedError):
        rg.ItemClassifier(SHOP).predict(["hat"])
    with pytest.raises(ValueError, match="from 0 to 1"):
        coder.predict(["hat"], min_probability=90)


@pytest.fixture(scope="module")
def shop_model():
    return rg.HierarchyEmbedding(epochs=1).fit(SHOP)


@pytest.fixture
def classify(rown, shop_model, encoder):
    shop_model.save("shop.rown", force=True)
    Path("items.csv").write_text("code,product,margin\n007,red hat,-1.50\n1.10,,2\nA3,=blue saw,\n")
    Path("known.csv").write_text(f"id,text,category\n1,pink goods,{CODES['lamp']}\n2,red hat,hat\n")
    return lambda line: rown(f"classify shop.rown {line} --encoder {shlex.quote(encoder)}")


def test_the_output_keeps_the_users_rows_and_columns(classify):
    result = classify("items.csv --examples known.csv -o out.csv")
    assert "Accuracy on 2 held-out examples: 0.50" in result.stdout
    assert "2 of 3 items have a code" in result.stdout
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert header[:4] == ["code", "product", "margin", "predicted_code"]
    assert [row[:6] for row in rows] == [
        ["007", "red hat", "-1.50", CODES["hat"], "hat", "garment > hat"],
        ["1.10", "", "2", "", "", ""],
        ["A3", "'=blue saw", "", CODES["saw"], "saw", "tool > saw"],
    ]
    assert 0.5 < float(rows[0][6]) <= 1
    assert classify("items.csv -o out.csv").exit_code == 0  # an earlier output may be replaced
    Path("list.txt").write_text("red hat, blue\nblue saw\ngreen car\n")
    classify("list.txt -o out.xlsx --min-probability 1")
    assert classify("list.txt -o out.xlsx --level 1").exit_code == 0
    assert [row[:3] for row in openpyxl.load_workbook("out.xlsx").active.values][:2] == [
        ("text", "code", "label"),
        ("red hat, blue", CODES["garment"], "garment"),
    ]


def test_codes_that_pandas_wrote_as_floats_are_read(tmp_path):
    (tmp_path / "known.csv").write_text("product,code\nred hat,11.0\nred saw,12.0\n")
    hierarchy = rg.Hierarchy.from_edges([("11", "1"), ("12", "1")])
    assert read_examples(tmp_path / "known.csv", hierarchy, ReadOptions())[1] == ["11", "12"]


def test_ids_are_not_taken_for_the_texts(tmp_path):
    (tmp_path / "known.csv").write_text("id,description,code\n71,,11\n72,,12\n")
    hierarchy = rg.Hierarchy.from_edges([("11", "1"), ("12", "1")])
    with pytest.raises(ValueError, match="which column has the texts"):
        read_examples(tmp_path / "known.csv", hierarchy, ReadOptions())


def test_a_large_set_of_examples_is_thinned_for_the_kernel(encoder, monkeypatch):
    monkeypatch.setattr(classes, "_MOST_IN_KERNEL", (30, 5))
    known = [f"{a} {b} {thing}" for thing in THINGS for a in COLOURS[2:8] for b in COLOURS[:2]]
    coder = rg.ItemClassifier(SHOP, encoder, random_state=0)
    coder.fit(known, [CODES[NEXT[text.split()[-1]]] for text in known])
    assert coder.accuracy_ > 0.9


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (
            "text,code\nred hat,hat\nred saw,saw\nred car,99\n",
            "--examples x.csv",
            "Line 4: There is",
        ),
        ("text,code\nred hat,hat\n,saw\n", "--examples x.csv", "Line 3: It has no text"),
        (
            "text,code\nred hat,hat\nred saw,\nred car,\n",
            "--examples x.csv",
            "Line 3: It has no code",
        ),
        ("text,code,label,path,probability\nred hat,99,hat,hat,1\n", "-o x.csv", "--force"),
        ("text,code\nred hat,98\nred car,99\n", "--examples x.csv", "--code-column"),
        ("text,old,new\nred hat,hat,coat\n", "--examples x.csv", "Several columns"),
        ("name,description,code\nred hat,a cap,hat\n", "--examples x.csv", "--example-column"),
        ("", "--text-column title", "--text-column"),
        ("", "--code-column 2", "need --examples"),
        ("my,work\n", "-o x.csv", "--force"),
        ("", "-o items.csv", "overwrite the input"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(classify, content, line, cause):
    Path("x.csv").write_text(content)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = classify(f"items.csv -o out.csv {line}")
    assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
