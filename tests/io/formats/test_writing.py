import stat

import fastobo
import numpy as np
import pyoxigraph
import pytest

import rown_geoopt as rg

ENDINGS = [".csv", ".xlsx", ".obo", ".ttl"]
HARD = [
    *("Toys > Dolls", "a/b", " padded ", "\xa0", 'say "hi" [x]', "it's", "'quoted", "a|b", "a;b,c"),
    *("007", "1.10", "1e5", "NULL", "0", "Total", "id", "=1+1", "-", "@x", "# note", "[1]", "(a)"),
    *(
        "two\nlines",
        "tab\there",
        "back\\n",
        "a ! b {c=d}",
        "e\u0301",
        "é",
        "猫🐈",
        "zero\u200bwidth",
    ),
    *(
        "X:1",
        "http://x.org/a#b",
        "urn:a b",
        "rown-name:x",
        "100%20",
        "is a",
        "“x” EXACT",
    ),
]


def facts(h):
    words = h.labels, h.definitions, h.synonyms, h.former_ids
    return h.names, h.edges.tolist(), words


def awkward(seed):
    """A shape that a reader would doubt, with lone nodes, and hard texts in every place."""
    random = np.random.default_rng(seed)
    names = [*HARD, 12, -3] if seed % 2 else HARD
    names = [names[i] for i in random.permutation(len(names))]

    def texts(most):
        return [random.choice(HARD, random.integers(most), replace=False).tolist() for _ in names]

    return rg.Hierarchy(
        names,
        np.array([np.sort(random.choice(len(names), 2, replace=False)) for _ in range(25)]),
        labels=list(map("".join, texts(2))),
        definitions=list(map("".join, texts(3))),
        synonyms=texts(4),
        former_ids=[[f"{name}{end}" for end in "~!"[: i % 3]] for i, name in enumerate(names)],
    )


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("seed", range(4))
def test_reading_gives_the_same_hierarchy_back(tmp_path, ending, seed):
    h, path = awkward(seed), tmp_path / f"h{ending}"
    h.write(path)
    assert facts(rg.Hierarchy.read(path)) == facts(h)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_split_id_stays_split(tmp_path, ending):
    h = rg.Hierarchy(["X:1", "X:2"], [[1, 0]], former_ids=[["X:7", "X:3"], ["X:3"]])
    h.write(tmp_path / f"h{ending}")
    assert facts(rg.Hierarchy.read(tmp_path / f"h{ending}")) == facts(h)


@pytest.mark.parametrize("seed", range(2))
def test_other_libraries_read_the_obo_and_the_turtle(tmp_path, seed):
    h = awkward(seed)
    h.write(tmp_path / "h.obo"), h.write(tmp_path / "h.ttl")
    frames = list(fastobo.load(str(tmp_path / "h.obo")))
    rows = {str(frame.id): row for row, frame in enumerate(frames)}
    clauses = [(row, clause) for row, frame in enumerate(frames) for clause in frame]
    edges = [[row, rows[str(one.term)]] for row, one in clauses if one.raw_tag() == "is_a"]
    assert (len(rows), edges) == (len(h), h.edges.tolist())
    for row, clause in clauses:
        if clause.raw_tag() == "name" and h.labels[row] == h.labels[row].strip():
            assert clause.name == h.labels[row]

    triples = list(pyoxigraph.parse(path=tmp_path / "h.ttl"))

    def pairs(end):
        return [
            (t.subject.value, t.object.value) for t in triples if t.predicate.value.endswith(end)
        ]

    iris, labels = zip(*pairs("#prefLabel"), strict=True)
    assert list(labels) == h.labels
    assert [list(map(iris.index, pair)) for pair in pairs("#broader")] == h.edges.tolist()
    assert [text for _, text in pairs("#altLabel")] == [text for own in h.synonyms for text in own]


def test_an_edge_of_part_of_is_not_written_as_is_a(read, tmp_path):
    stanzas = ["X:1", "X:2\nis_a: X:1\nrelationship: part_of X:1", "X:3\nrelationship: part_of X:2"]
    content = "".join(f"[Term]\nid: {stanza}\n" for stanza in stanzas) + "relationship: near X:1"
    h = read(content, relations="is_a,part_of")
    h.write(tmp_path / "h.obo")
    again = rg.Hierarchy.read(tmp_path / "h.obo")
    assert (facts(again), again.relations) == (facts(h), h.relations)
    assert rg.Hierarchy.read(tmp_path / "h.obo", relations="is_a").edges.tolist() == [[1, 0]]
    for ending in ENDINGS:
        h.write(tmp_path / f"release{ending}")
        assert facts(h.read_release(tmp_path / f"release{ending}")) == facts(h)


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_file_is_replaced_without_force(tmp_path, ending):
    h, path = rg.Hierarchy(["a", "b"], [[1, 0]]), tmp_path / f"h{ending}"
    path.write_text("mine")
    with pytest.raises(FileExistsError, match="--force"):
        h.write(path)
    assert path.read_text() == "mine"
    h.write(path, force=True)
    assert rg.Hierarchy.read(path).names == h.names


@pytest.mark.parametrize(
    ("names", "file", "message"),
    [
        (["a", "b"], "h.json", r"\.csv, \.xlsx, \.obo or \.ttl"),
        (["a", "b\x07"], "h.xlsx", "control character"),
        ([1, "1"], "h.csv", "cannot tell which node '1' is"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, names, file, message):
    with pytest.raises(ValueError, match=message):
        rg.Hierarchy(names, [[1, 0]]).write(tmp_path / file)
    assert not list(tmp_path.iterdir())


def test_a_text_that_looks_like_an_escape_of_xlsx_comes_back(tmp_path):
    rg.Hierarchy(["a", "_x000D_"], [[1, 0]]).write(tmp_path / "h.xlsx")
    assert rg.Hierarchy.read(tmp_path / "h.xlsx").names == ["a", "_x000D_"]


def test_a_private_file_gives_a_private_file(tmp_path):
    (tmp_path / "a").write_text("((a,b)c,d)e;")
    (tmp_path / "a").chmod(0o600)
    rg.Hierarchy.read(tmp_path / "a", root="c").write(tmp_path / "b.obo")
    assert stat.S_IMODE((tmp_path / "b.obo").stat().st_mode) == 0o600
