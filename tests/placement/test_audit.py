"""The audit finds errors that were planted in the catalogue."""

import copy

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import rown_geoopt as rg
from rown_geoopt.placement.audit import doubts, duplicates
from rown_geoopt.placement.audit.surroundings import Surroundings, Walks, marks
from rown_geoopt.placement.evidence import Evidence
from tests.texts import MISPLACED, THINGS, spoiled_catalogue


@pytest.fixture(scope="module")
def spoiled(encoder):
    model = rg.HierarchyEmbedding(dim=4, epochs=2, random_state=0).fit(spoiled_catalogue())
    return rg.TermPlacer(encoder, random_state=0).fit(model)


def links_of(hierarchy):
    return [(hierarchy.names[a], hierarchy.names[b]) for a, b in hierarchy.edges]


def test_the_true_parent_of_a_misplaced_node_is_missing(spoiled):
    for name in MISPLACED:
        ranked = spoiled.missing_parents(name, top=3)
        assert (len(ranked), ranked[0][0]) == (3, name.split()[1])
        assert ranked[0][1] > 2 * spoiled.missing_parents("blue saw")[0][1]


@pytest.mark.parametrize("name", ["goods", "tool", "automobile", "red saw"])
def test_no_ancestor_or_descendant_is_missing(spoiled, name):
    hierarchy, ranked = spoiled.model_.hierarchy_, spoiled.missing_parents(name, top=1000)
    own = hierarchy.names[hierarchy.index(name)]
    related = {
        own,
        *hierarchy.ancestors(own),
        *(n for n in hierarchy if own in hierarchy.ancestors(n)),
    }
    names, scores = [other for other, _ in ranked], [score for _, score in ranked]
    assert related.isdisjoint(names)
    assert len(set(names)) == len(names)
    assert len(names) > 100 or name == "goods"
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) <= 1


def test_planted_links_are_the_least_plausible(spoiled):
    links = links_of(spoiled.model_.hierarchy_)
    is_right = [MISPLACED.get(child) != parent for child, parent in links]
    assert roc_auc_score(is_right, spoiled.plausibility(links)) > 0.97


def test_any_pair_has_a_plausibility_whatever_else_is_asked(spoiled):
    pairs = [("red saw", thing) for thing in THINGS] + [("saw", "saw"), ("tool", "saw")]
    scores = spoiled.plausibility(iter(pairs))
    assert pairs[scores.argmax()] == ("red saw", "saw")  # which the hierarchy lacks
    assert scores[-2:].tolist() == [0, 0]
    assert (scores[:-2] > 0).all()
    assert (scores < 1).all()
    assert spoiled.plausibility(pairs[3:4]) == pytest.approx(scores[3:4], rel=1e-3)
    assert spoiled.plausibility([]).shape == (0,)


def test_the_findings_name_the_errors_with_their_evidence(spoiled):
    stages = set()
    findings = spoiled.audit(top=5, callback=lambda stage, *_: stages.add(stage))
    doubtful, lacking, twins = (
        [one for one in findings if one.kind == kind]
        for kind in ("doubtful link", "missing parent", "duplicate")
    )
    assert {(one.node, one.doubted, one.suggested) for one in doubtful[:2]} == {
        ("red saw", "hat", "saw"),
        ("pink boat", "lamp", "boat"),
    }
    assert (lacking[0].node, lacking[0].suggested) == ("grey drill", "drill")
    assert "'drill' is a narrower kind of its parent 'tool'" in lacking[0].evidence
    assert {twins[0].node, twins[0].suggested} == {"blue chair", "blue seat"}
    assert "the same definition" in twins[0].evidence
    assert "auditing" in stages
    for some in doubtful, lacking, twins:
        assert len(some) <= 5
        assert some == sorted(some, key=lambda one: -one.score)


def test_a_loaded_placer_audits_alike_and_follows_its_model(spoiled, tmp_path):
    spoiled.save(tmp_path / "placer")
    loaded = rg.TermPlacer.load(tmp_path / "placer", copy.deepcopy(spoiled.model_))
    assert loaded.missing_parents("red saw") == spoiled.missing_parents("red saw")
    loaded.model_.extend(rg.Hierarchy.from_edges([("red hammer", "bed")]))
    wrong, right = loaded.plausibility([("red hammer", "bed"), ("red hammer", "hammer")])
    assert wrong < right


def test_bad_questions_name_the_cause(spoiled):
    with pytest.raises(KeyError, match="red sow"):
        spoiled.missing_parents("red sow")
    with pytest.raises(ValueError, match="top"):
        spoiled.missing_parents("red saw", top=0)
    with pytest.raises(ValueError, match=r"plausibility\(\[\(child, parent\)\]\)"):
        spoiled.plausibility(("red saw", "saw"))
    with pytest.raises(ValueError, match="not fitted"):
        rg.TermPlacer().audit()


def surroundings(hierarchy):
    vectors = np.random.default_rng(0).normal(size=(len(hierarchy), 2, 8)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
    return Surroundings(Evidence(hierarchy, vectors))


def test_a_hidden_link_leaves_no_trace_in_the_surroundings(dag):
    """Or the network would learn to find it by that trace, which a missing link lacks."""
    seconds = np.flatnonzero(np.bincount(dag.edges[:, 0]) > 1)
    for node in seconds[dag.n_descendants[seconds] > 0][:6]:
        kept, hidden = np.flatnonzero(dag.edges[:, 0] == node)
        without, columns = rg.Hierarchy(dag.names, np.delete(dag.edges, hidden, 0)), []
        others = np.setdiff1d(
            np.arange(len(dag)), [dag.index(n) for n in dag.subtree(dag.names[node])]
        )
        for hierarchy in dag, without:
            given = marks([[dag.edges[kept, 1]]], len(dag))
            walks = Walks(surroundings(hierarchy), np.array([node]), given)
            columns.append(np.array(walks.columns(others[None])))
        np.testing.assert_allclose(*columns, atol=1e-5)


def test_a_link_does_not_vouch_for_its_family(monkeypatch):
    hierarchy = rg.Hierarchy.from_edges([("oak", "tree"), ("elm", "tree"), ("ivy", "vine")])
    likeness = doubts.Likeness(surroundings(hierarchy))
    pairs = np.array([[hierarchy.index(end) for end in p] for p in links_of(hierarchy)])
    by_child = {}
    for weights in (1, 0, 0, 0), (0, 1, 0, 0):
        monkeypatch.setattr(doubts, "WEIGHTS", weights)
        for (child, _), value in zip(links_of(hierarchy), likeness.support(pairs), strict=True):
            by_child.setdefault(child, []).append(value)
    assert by_child["oak"][1] == pytest.approx(by_child["elm"][0] / 2)
    assert by_child["ivy"][1] == pytest.approx(0)


def test_names_that_differ_on_purpose_are_no_duplicates():
    names = ["second toe", "third toe", "A to G", "G to A", "lung tumour", "lung neoplasm"]
    names += ["kidney cyst", "cyst, kidney", "skin tumour", "bone tumour"]
    synonyms = {f"{organ} tumour": [f"{organ} neoplasm"] for organ in ("skin", "bone")}
    hierarchy = rg.Hierarchy.from_edges([(name, "all") for name in names], synonyms=synonyms)
    around = surroundings(hierarchy)
    pairs = [tuple(map(hierarchy.index, names[i : i + 2])) for i in range(0, 8, 2)]
    for first, second in pairs:
        around.evidence.vectors[second] = around.evidence.vectors[first]
    found = {(one.suggested, one.node) for one in duplicates.find(around, pairs)}
    assert found == {tuple(names[4:6]), tuple(names[6:8])}


def test_duplicates_follow_what_the_file_says():
    nodes = {  # label, parent, definition
        "top": ("all", None, ""),
        "copy": ("Bits", "pets", ""),
        "pets": ("pets", "top", "kept for company"),
        "tools": ("tools", "top", "held in the hand"),
        "bits": ("Bits", "tools", ""),
        "spade": ("spade bit", "bits", ""),
        "kit": ("tool kit", "tools", ""),
        "oak": ("oak", "top", "a tree"),
        "elm": ("elm", "top", "a tree"),
        "exon": ("exon", "top", ""),
        "gene": ("gene", "top", ""),
    }
    rows = {name: row for row, name in enumerate(nodes)}
    labels, parents, definitions = zip(*nodes.values(), strict=True)
    hierarchy = rg.Hierarchy(
        list(nodes),
        [(row, rows[parent]) for row, parent in enumerate(parents) if parent],
        labels=labels,
        definitions=definitions,
        synonyms=[{"kit": ["tools"], "exon": ["gene"]}.get(name) for name in nodes],
        relations=[[("part_of", "gene")] * (name == "exon") for name in nodes],
    )
    around = surroundings(hierarchy)
    for a, b in ("kit", "tools"), ("exon", "gene"), ("oak", "elm"):
        around.evidence.vectors[rows[a]] = around.evidence.vectors[rows[b]]
    assert {(one.kind, one.node, one.suggested) for one in duplicates.find(around, [])} == {
        ("duplicate", "copy", "bits"),
        ("shared definition", "elm", "oak"),
    }


def test_a_whole_is_not_suggested_as_the_parent_of_its_part(spoiled):
    old, placer = spoiled.model_.hierarchy_, copy.copy(spoiled)
    relations = [[("part_of", "saw")] * (name == "red saw") for name in old]
    words = {"definitions": old.definitions, "synonyms": old.synonyms, "relations": relations}
    placer.model_ = copy.deepcopy(spoiled.model_)
    placer.model_.update(rg.Hierarchy(old.names, old.edges, **words))
    assert "saw" not in dict(placer.missing_parents("red saw", top=200))
    assert ("red saw", "saw") not in {(one.node, one.suggested) for one in placer.audit()}
