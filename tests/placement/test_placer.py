import copy
import math

import numpy as np
import pandas
import pytest
import torch
from sklearn.exceptions import NotFittedError

import rown_geoopt as rg
from rown_geoopt.placement import impostors
from rown_geoopt.placement.evidence import Evidence
from tests.texts import THINGS, catalogue, coloured, missing

TERMS, PARENTS = zip(*missing(), strict=True)


def own_copy(placer):
    other = copy.copy(placer)
    other.model_ = copy.copy(placer.model_)
    return other


def test_new_terms_find_their_parents_with_or_without_a_definition(placer):
    for terms in TERMS, [name for name, _ in TERMS]:
        found = placer.place(terms, top=3)
        assert tuple(one.parents[0][0] for one in found) == PARENTS
        assert np.mean([one.parents[0][1] for one in found]) > 0.8
        assert all(len(one.parents) == 3 and not one.existing and not one.added for one in found)


def test_an_ancestor_has_the_probability_of_the_parents_at_or_below_it(placer, model):
    for term in TERMS[0], "red hat table", "zzkq":
        [found], [short] = placer.place([term], top=100), placer.place([term], top=1)
        shares = [share for _, share in found.parents]
        assert shares == sorted(shares, reverse=True)
        assert 0 < sum(shares) < 1
        expected = {}
        for parent, share in found.parents:
            for node in parent, *model.hierarchy_.ancestors(parent):
                expected[node] = expected.get(node, 0) + share
        assert dict(found.ancestors) == pytest.approx(expected)
        assert [p for _, p in found.ancestors] == pytest.approx(sorted(expected.values())[::-1])
        assert {node for node in expected if expected[node] >= 0.01} <= dict(short.ancestors).keys()


def test_nonsense_gets_low_probabilities_and_a_wide_distribution(placer):
    sure, lost = placer.place([TERMS[0], ("qwzx vbnk", "jjq xxv zzkp")])
    assert lost.parents[0][1] < 0.3
    assert (lost.distribution.scale.prod() > sure.distribution.scale.prod()).item()


def test_an_answer_does_not_depend_on_the_rest_of_the_batch(placer):
    [alone], many = placer.place([TERMS[3]], top=2), placer.place([*TERMS] * 14, top=2)
    for found in many[3], many[263]:
        assert dict(found.parents) == pytest.approx(dict(alone.parents), abs=5e-3)
    assert placer.place([]) == []


def test_a_known_name_or_synonym_is_reported(placer):
    found = placer.place(["Automobile", "red_saw", ("motor", "", ["automobile"]), "auto"])
    assert [one.existing for one in found] == [["car"], ["red saw"], ["car"], []]


def test_plurals_and_camel_case_exist_and_are_not_added_again(placer):
    placer = own_copy(placer)
    found = placer.place(["Red saws", "BlueKnives", "grey-brushes", "Automobiles"], accept=0)
    assert [one.existing for one in found] == [["red saw"], ["blue knife"], ["grey brush"], ["car"]]
    assert {one.status for one in found} == {"exists"}
    with pytest.warns(UserWarning, match="'RedHammers' is given more than once"):
        found = placer.place(["red hammer", "RedHammers"], accept=0)
    assert [one.node for one in found] == ["red hammer", None]


def test_a_term_that_only_borrows_a_name_is_not_accepted(placer):
    terms = [("hammer flea", "an insect that attacks hammers"), ("saw fever", "a disease of saws")]
    ungated = own_copy(placer)
    ungated._gate = None
    for one, other in zip(placer.place(terms), ungated.place(terms), strict=True):
        assert one.status == "fits nowhere"
        assert [name for name, _ in one.parents] == [name for name, _ in other.parents]


def test_no_impostor_is_made_of_a_noun_that_the_hierarchy_may_want(placer, monkeypatch):
    patterns = impostors._patterns()
    bodies = {p.words.definition for p in patterns if ("bodi", "part") in p.kinds.names}
    monkeypatch.setattr(impostors, "_filled", lambda pattern, *_: pattern.words)
    drawn = []
    for root in "goods", "body part":
        h = rg.Hierarchy.from_edges([("widget", root)], definitions={"widget": "a gadget"})
        evidence = Evidence(h, np.ones((2, 2, 4), np.float32))
        made = impostors.invent(evidence, evidence.words[:1] * 20_000, np.random.default_rng(0))
        drawn.append(len(bodies & {words.definition for words in made}))
    assert drawn[0] > 0 == drawn[1]


def test_accepted_terms_join_the_model_with_their_words(placer, model):
    placer, (name, definition) = own_copy(placer), TERMS[0]
    terms = [
        (name, definition, ["claw"]),
        "qwzx",
        coloured("red", "saw"),
        (name.upper(), definition),
    ]
    with pytest.warns(UserWarning, match="more than once"):
        found = placer.place(terms[:3] + terms[:1], accept=0.6)
    grown = placer.model_.hierarchy_
    assert [one.added for one in found] == [True, False, False, False]
    assert grown.names == [*model.names_, name]
    assert grown.ancestors(name) == ["hammer", "tool", "goods"]
    assert (grown.definitions[-1], grown.synonyms[-1]) == (definition, ("claw",))
    assert torch.equal(placer.model_.loc_[:-1], model.loc_)
    again = placer.place(["claw", terms[3]], accept=0)
    assert [(one.existing, one.added) for one in again] == [([name], False)] * 2


def test_an_accepted_term_gets_an_id_in_the_hierarchys_style(placer, model, tmp_path):
    h, ids = model.hierarchy_, [f"G:{row:04}" for row in range(len(model.names_))]
    coded = rg.Hierarchy(
        ids, h.edges, labels=h.labels, definitions=h.definitions, synonyms=h.synonyms
    )
    placer.save(tmp_path / "p")
    placer = rg.TermPlacer.load(tmp_path / "p", rg.HierarchyEmbedding(epochs=1).fit(coded))
    [found] = placer.place([TERMS[0]], accept=0.5)
    grown = placer.model_.hierarchy_
    assert (found.node, grown.labels[-1]) == ("G:0205", "red hammer")
    assert grown.parents("G:0205") == [ids[h.index("hammer")]]


def test_what_pandas_calls_missing_is_no_text(placer):
    frame = pandas.DataFrame([["red hammer", None, None]], dtype="string")
    with_gaps = [*frame.to_numpy(), ("red hammer", np.float32("nan"), [pandas.NA])]
    assert placer.place(with_gaps) == placer.place(["red hammer"] * 2)


def test_odd_terms_work(placer):
    long, nameless, gap, foreign, marks = placer.place(
        [
            ("red hammer", "a hammer " * 50_000),
            ("", TERMS[0][1]),
            np.array(["red hammer", math.nan], dtype=object),
            "赤い金槌 \ud800",
            "???",
        ]
    )
    assert long.parents[0][0] == nameless.parents[0][0] == gap.parents[0][0] == "hammer"
    assert all(0 < one.parents[0][1] < 0.5 for one in (foreign, marks))


@pytest.mark.parametrize(
    ("terms", "options", "message"),
    [
        ("red hammer", {}, "list of terms"),
        ({"red hammer": "a tool"}, {}, r"\.items\(\)"),
        (["hat", " "], {}, "Term 2 is empty"),
        ([(None, None)], {}, "Term 1 is empty"),
        ([7], {}, "all as text"),
        ([("a", "b", "c", "d")], {}, "Term 1 is"),
        (["hat"], {"top": 0}, "top must"),
        (["hat"], {"accept": 90}, "from 0 to 1"),
        (["hat"], {"accept": True}, "from 0 to 1"),
    ],
)
def test_bad_terms_are_refused(placer, terms, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        placer.place(terms, **options)


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([(i, i // 3) for i in range(1, 40)], "only a number"),
        ([(f"HP:{i:04}", f"HP:{i // 3:04}") for i in range(1, 40)], "only a number or a code"),
        ([("cat", "animal")], "at least 10"),
    ],
)
def test_a_hierarchy_with_nothing_to_learn_from_is_refused(encoder, edges, message):
    model = rg.HierarchyEmbedding(epochs=1).fit(rg.Hierarchy.from_edges(edges))
    with pytest.raises(ValueError, match=message):
        rg.TermPlacer(encoder).fit(model)


def test_the_order_of_calls_is_explained(encoder):
    with pytest.raises(NotFittedError, match=r"fit\(model\)"):
        rg.TermPlacer(encoder).place(["hat"])
    with pytest.raises(TypeError, match="fitted HierarchyEmbedding"):
        rg.TermPlacer(encoder).fit(catalogue())
    with pytest.raises(NotFittedError):
        rg.TermPlacer(encoder).fit(rg.HierarchyEmbedding())


def test_a_few_names_alone_will_do_and_a_seed_repeats(encoder):
    edges = [
        (f"{colour} {thing}", thing)
        for thing in THINGS[:3]
        for colour in ("red", "blue", "grey", "pink")
    ]
    model = rg.HierarchyEmbedding(epochs=1).fit(rg.Hierarchy.from_edges(edges))
    state = torch.get_rng_state()
    first, second = (
        rg.TermPlacer(encoder, random_state=1).fit(model).place([coloured("green", "saw")], top=50)
        for _ in range(2)
    )
    assert first == second
    assert first[0].parents[0][0] == "saw"
    assert sorted(name for name, _ in first[0].parents) == sorted(model.names_)
    assert torch.equal(state, torch.get_rng_state())
