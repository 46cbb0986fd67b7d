"""rown place and rown audit."""

import csv
import os
import shlex
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import rown_geoopt as rg
from rown_geoopt.cli import placers
from rown_geoopt.placement import encoder as encoding
from rown_geoopt.placement.review.reading import read_suggestions
from tests.cli.conftest import rown as rown
from tests.texts import catalogue, tiny_encoder

TERM = "'red hammer: a hammer that is painted red'"


@pytest.fixture(scope="module")
def files(tmp_path_factory, placer):
    folder = tmp_path_factory.mktemp("shop")
    placer.model_.save(folder / "shop.rown")
    placer.save(folder / "shop.rown.placer")
    return {name: (folder / name).read_bytes() for name in ("shop.rown", "shop.rown.placer")}


@pytest.fixture(autouse=True)
def shop(rown, files):
    for name, content in files.items():
        Path(name).write_bytes(content)
    Path("new.txt").write_text("red hammer: a hammer that is painted red\nautomobile\n=zq+xv\n")


@pytest.fixture
def fits(monkeypatch, placer):
    """The placers that a command fits. Each takes over what the shared one has learned."""
    fitted = []

    def fit(self, model, callback):
        fitted.append((self.encoder, self.tune, self.random_state))
        vars(self).update(vars(placer))
        return self

    monkeypatch.setattr(rg.TermPlacer, "fit", fit)
    return fitted


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_one_term_is_printed_from_the_stored_placer(rown, fits, placer):
    result = rown(f"place shop.rown {TERM} --top 2")
    [found] = placer.place([("red hammer", "a hammer that is painted red")])
    assert f"  {found.parents[0][1]:.2f}  hammer: a tool for daily use\n" in result.stdout
    assert result.stdout.rstrip().endswith("goods")
    assert not fits
    assert "already has this name" in rown("place shop.rown automobile").stdout


def test_a_file_gives_a_sheet_and_a_picture(rown):
    assert rown("place shop.rown new.txt -o out.csv --top 2 --picture out.svg").exit_code == 0
    hammer, car, nonsense = rows_of("out.csv")
    assert (hammer["status"], hammer["parent_1"]) == ("placed", "hammer")
    assert float(hammer["probability_1"]) > 0.5 > float(hammer["probability_2"])
    assert "tool" in hammer["ancestors"]
    assert "parent_3" not in hammer
    assert (car["status"], car["existing"]) == ("exists", "car")
    assert (nonsense["term"], nonsense["status"]) == ("'=zq+xv", "fits nowhere")
    assert ">red hammer<" in Path("out.svg").read_text()


def test_after_accepting_the_next_call_knows_the_term(rown, fits, files):
    rown("place shop.rown new.txt --accept 0.5 --save-as more.rown -o out.xlsx")
    assert Path("shop.rown").read_bytes() == files["shop.rown"]
    assert openpyxl.load_workbook("out.xlsx").active["E2"].value == "added"
    assert "205 nodes and 1 new" in rown("place shop.rown new.txt --accept 0.5").stdout
    for name in "shop.rown", "more.rown":
        assert "hammer" in rg.HierarchyEmbedding.load(name).hierarchy_.ancestors("red hammer")
        printed = rown(f"place {name} {TERM} --accept 0.5").stdout
        assert "already has this name" in printed
        assert "stays as it was" in printed
    assert not fits


def test_nothing_says_added_unless_the_model_was_saved(rown, monkeypatch):
    place = rg.TermPlacer.place

    def while_another_saves(*arguments, **options):
        rg.HierarchyEmbedding.load("shop.rown").extend([("mallet", "tool")]).save("shop.rown")
        return place(*arguments, **options)

    monkeypatch.setattr(rg.TermPlacer, "place", while_another_saves)
    result = rown("place shop.rown new.txt --accept 0.5 -o out.csv")
    assert (result.exit_code, result.stdout) == (1, "")
    assert not Path("out.csv").exists()
    assert rg.HierarchyEmbedding.load("shop.rown").names_[-1] == "mallet"


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("own.csv", "-o own.csv"),
        ("own.svg", "--picture own.svg"),
        ("own.rown", "--accept 0.5 --save-as own.rown"),
        ("shop.rown.placer", ""),
    ],
)
def test_an_unrelated_file_is_replaced_only_by_force(rown, fits, name, flags):
    Path(name).write_text("my,work\n")
    assert "--force" in rown(f"place shop.rown {TERM} {flags}").stderr
    assert (Path(name).read_text(), fits) == ("my,work\n", [])
    assert rown(f"place shop.rown {TERM} {flags} --force").exit_code == 0
    assert Path(name).read_bytes() != b"my,work\n"


def test_the_sheet_is_as_private_as_the_terms(rown):
    Path("new.txt").chmod(0o600)
    rown("place shop.rown new.txt -o out.csv")
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


def test_an_interrupted_first_call_goes_on(rown, encoder, monkeypatch):
    monkeypatch.setattr(encoding, "_TEXTS_IN_A_FILE", 1)
    line, totals = f"place shop.rown {TERM} --store kept --encoder {shlex.quote(encoder)}", []
    progress = placers.progress

    def interrupted(title):
        raise KeyboardInterrupt

    for stand_in in interrupted, progress:
        monkeypatch.setattr(placers, "progress", stand_in)
        result = rown(line)
        totals.append(len(list(Path("kept/shop.rown.vectors").glob("*/*"))))
        assert ("Stopped." in result.stderr) == (stand_in is interrupted)
    n_texts = len(catalogue()) + sum(map(bool, catalogue().definitions))
    [last] = [line for line in result.stderr.splitlines() if line.startswith("Encoding")][-2:-1]
    assert totals[0] == 1
    assert int(last.split("/")[1]) < n_texts - 50
    assert "Fitting" not in rown(line).stderr


def test_a_placer_that_does_not_suit_is_fitted_again(rown, fits, files, encoder, mammals):
    def why(flags=""):
        said = rown(f"place shop.rown {TERM} {flags}").stderr
        Path("shop.rown.placer").write_bytes(files["shop.rown.placer"])
        return said

    other = tiny_encoder(Path("other").absolute(), seed=1)
    assert "Fitting" not in why("--seed 0 --no-tune")
    assert "with seed=0, not 3" in why("--seed 3")
    assert "with tune=False, not True" in why("--tune")
    assert "other vectors" in why("--encoder other")
    assert fits == [(encoder, False, 3), (encoder, True, 0), (Path(other).name, False, 0)]
    Path("shop.rown.placer").write_bytes(files["shop.rown.placer"][:999])
    assert "truncated" in why()
    for hierarchy, cause in (mammals, "learned from 205"), (mammals.subtree("dog.n.01"), "another"):
        rg.HierarchyEmbedding(epochs=1).fit(hierarchy).save("shop.rown")
        assert cause in why()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("place shop.rown nwe.txt", "There is no file 'nwe.txt'. Did you mean new.txt?"),
        ("place shop.rown 'my lists/terms.csv'", "There is no file"),
        ("place shop.rown lists/terms", "There is no file"),
        ("place shop.rown terms --name-column 2", "There is no file"),
        ("place shop.rown ' : '", "The term is empty"),
        ("place shop.rown shop.rown", "not text"),
        ("place new.txt pug", "new.txt"),
        ("place shop.rown new.txt -o new.txt", "overwrite the input"),
        ("place shop.rown new.txt --accept 0.5 --save-as new.txt", "overwrite the input"),
        ("place shop.rown pug -o out.json", ".csv or .xlsx"),
        ("place shop.rown pug --picture out.gif", ".png, .svg or .pdf"),
        ("place shop.rown pug --accept 90", "from 0 to 1"),
        ("place shop.rown pug --save-as more.rown", "add --accept"),
        ("place shop.rown pug --device gpu", "gpu"),
        ("place shop.rown pug --encoder .", "Cannot load the encoder"),
        ("audit shop.rown -o shop.rown", "overwrite the input"),
        ("audit shop.rown -o none/out.csv", "does not exist"),
        ("audit shop.rown -o out.csv --store new.txt", "--store FOLDER"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(rown, line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = rown(line)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_term_may_look_like_a_file(rown):
    assert rown("place shop.rown node.js:").stdout.startswith("node.js\n")
    assert "Did you mean new.txt?" in rown("place shop.rown new").stderr


def test_a_later_call_spares_the_slow_imports():
    environment = os.environ | {"PYTHONPATH": str(Path(rg.__file__).parent.parent)}
    program = (
        "import sys, rown_geoopt as rg; rg.placement.PlacerStore; rg.placement.TermPlacer;"
        "print(sys.modules.keys() & {'geoopt', 'sklearn', 'numba', 'transformers'})"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.strip() == "set()"


def test_a_missing_extra_names_the_fix(rown, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert 'pip install ".[text]"' in rown("place shop.rown pug").stderr


def test_the_audit_writes_a_ranked_sheet(rown, model):
    grown = rg.HierarchyEmbedding.load("shop.rown")
    grown.extend(rg.Hierarchy.from_edges([("red hammer", "bed"), ("automobile", "vehicle")]))
    grown.save("shop.rown")
    assert "Auditing 207/207" in rown("audit shop.rown -o out.csv --top 2").stderr
    rows = rows_of("out.csv")
    found = {(r["finding"], r["node"], r["doubted_parent"], r["suggested"]) for r in rows}
    assert ("doubtful link", "red hammer", "bed", "hammer") in found
    assert all(row["evidence"].endswith(".") for row in rows)
    assert [row["rank"] for row in rows] == sorted(row["rank"] for row in rows)
    [doubt] = [one for one in read_suggestions("out.csv") if one.node.id == "red hammer"]
    [(better, _, chance)] = doubt.candidates
    assert doubt.doubted.probability <= 0.03 < chance
    assert f"{better!r} one of {chance:.2f}." in doubt.text


def test_the_explorer_reads_the_sheet_with_its_terms_synonyms(rown):
    Path("new.csv").write_text("name,synonyms\n=red hammer,mallet;sledge\n")
    for name in "out.csv", "out.xlsx":
        rown(f"place shop.rown new.csv -o {name} --top 2")
        [one], [row] = read_suggestions(name), rows_of("out.csv")
        assert (one.node.id, one.synonyms) == ("=red hammer", ("mallet", "sledge"))
        assert one.candidates[1] == (row["parent_2"], row["label_2"], float(row["probability_2"]))
