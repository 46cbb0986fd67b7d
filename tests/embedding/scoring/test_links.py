import networkx
import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score, precision_recall_curve

import rown_geoopt as rg
from rown_geoopt.embedding import LinkSplit
from rown_geoopt.embedding.backends.cpu import BACKEND
from rown_geoopt.embedding.scoring.links import _draw_outside
from rown_geoopt.embedding.training.feeds import LinkFeed
from rown_geoopt.embedding.training.pairs import edges_of


def named(split, pairs):
    names = split.train.names
    return [(names[child], names[above]) for child, above in pairs.tolist()]


def fit(hierarchy, **options):
    return rg.HierarchyEmbedding(objective="links", random_state=0, **options).fit(hierarchy)


@pytest.mark.parametrize("shape", ["forest", "one root", "closure"])
def test_the_split_follows_the_protocol(dag, shape):
    graph = dag.to_networkx()
    closure = networkx.transitive_closure_dag(graph)
    truth, basic = set(closure.edges), set(networkx.transitive_reduction(graph).edges)
    if shape == "one root":
        graph.add_edges_from((root, "top") for root in dag.roots)
    h = rg.Hierarchy.from_networkx(closure if shape == "closure" else graph)
    split, n_implied = LinkSplit(h, given=0.25), len(truth - basic)
    train, validation, test = (
        set(named(split, pairs))
        for pairs in (split.train.edges, split.validation.positives, split.test.positives)
    )
    assert split.train.names == dag.names
    assert basic < train
    assert train | validation | test < truth
    assert len(train | validation | test) == len(basic) + n_implied // 4 + 2 * (n_implied // 20)
    for part in split.validation, split.test:
        by_child, by_ancestor = np.split(part.negatives, 2)
        assert (by_child[:, 0] == part.positives[:, 0].repeat(5)).all()
        assert (by_ancestor[:, 1] == part.positives[:, 1].repeat(5)).all()
        assert not any(a == b or (a, b) in truth for a, b in named(split, part.negatives))
    bare = LinkSplit(h, given=0)
    assert set(named(bare, bare.train.edges)) == basic
    np.testing.assert_array_equal(np.vstack(bare.test), np.vstack(split.test))


def test_negatives_are_uniform_over_the_false_pairs():
    true = np.array([[2, 0], [2, 3], [2, 6], *([5, i] for i in range(7) if i != 5)])
    drawn = _draw_outside(np.array([2, 5] * 3000), true, 7, np.random.default_rng(0))
    assert (drawn[:, 0] == 2).all()  # 5 has no false pair
    np.testing.assert_allclose(np.bincount(drawn[:, 1]), [0, 1000, 0, 0, 1000, 1000], rtol=0.1)


def test_the_fit_never_takes_the_closure_and_its_f1_is_scikit_learns(mammals, monkeypatch):
    split = LinkSplit(mammals, given=0.5)
    monkeypatch.setattr(rg.Hierarchy, "closure", property(lambda _: pytest.fail("it looked")))
    model = fit(split.train)
    report = split.evaluate(model)

    def truth_and_scores(part):
        pairs = np.vstack(part)
        return np.arange(len(pairs)) < len(part.positives), model.is_a(named(split, pairs))

    precision, recall, _ = precision_recall_curve(*truth_and_scores(split.validation))
    best = np.max(2 * precision * recall / np.maximum(precision + recall, 1e-9))
    truth, scores = truth_and_scores(split.test)
    assert report.validation_f1 == pytest.approx(best)
    assert report.f1 == pytest.approx(f1_score(truth, scores > report.threshold))
    assert report.f1 == pytest.approx(2 / (1 / report.precision + 1 / report.recall))
    assert report.f1 > 0.88


def test_only_given_edges_are_kept_from_the_negatives():
    chain = rg.Hierarchy.from_edges([(0, 1), (1, 2), (2, 3)])
    feed = LinkFeed(edges_of(chain), 4, np.random.default_rng(0), BACKEND, torch.device("cpu"))
    drawn = np.hstack([share.batch.negatives for _ in range(20) for share in feed])
    assert [set(row) - {-1} for row in drawn.tolist()] == [{2, 3}, {0, 3}, {0, 1}, {0, 1, 2}]


def test_a_model_that_could_know_the_answers_is_refused(dag):
    split = LinkSplit(dag)
    for model in fit(dag, epochs=1), rg.HierarchyEmbedding(epochs=1).fit(split.train):
        with pytest.raises(ValueError, match="may have seen the hidden pairs"):
            split.evaluate(model)


def test_a_split_that_cannot_be_made_is_named(dag):
    with pytest.raises(ValueError, match=r"from 0 to 0\.9"):
        LinkSplit(dag, given=25)
    for edges in [(1, 0), (2, 0)], [(1, 0), (2, 1), (3, 2)]:
        with pytest.raises(ValueError, match="Use a deeper one"):
            LinkSplit(rg.Hierarchy.from_edges(edges))
