import pytest
import torch

import rown_geoopt as rg
from rown_geoopt.embedding import NodeBatches, PairBatches


@pytest.mark.parametrize("kind", [NodeBatches, PairBatches])
def test_an_epoch_has_each_pair_once_and_no_related_negative(dag, kind):
    closure = {(dag.index(node), dag.index(above)) for node in dag for above in dag.ancestors(node)}
    batches = kind(dag, batch_size=23, random_state=0)
    for _ in range(3):
        pairs = []
        for batch in batches:
            assert len(batch.nodes) <= 23
            pairs += zip(batch.nodes[batch.owners].tolist(), batch.ancestors.tolist(), strict=True)
            for node, row in zip(batch.nodes.tolist(), batch.negatives.tolist(), strict=True):
                negatives = [other for other in row if other >= 0]
                assert 0 < len(negatives) == len(set(negatives))
                assert not any(other == node or (node, other) in closure for other in negatives)
            batches.remember(batch, rg.nn.Scores(None, None, torch.randn(batch.negatives.shape)))
        assert sorted(pairs) == sorted(closure)


def test_the_hardest_negatives_come_back(mammals):
    batches = NodeBatches(mammals, batch_size=len(mammals), random_state=0)
    (first,) = batches
    scores = torch.randn(first.negatives.shape).masked_fill(first.negatives < 0, -torch.inf)
    batches.remember(first, rg.nn.Scores(None, None, scores))
    (second,) = batches
    hardest = first.negatives.gather(1, scores.topk(16).indices)
    for kept, offered in zip(hardest.tolist(), second.negatives.tolist(), strict=True):
        assert set(kept) - {-1} <= set(offered)


def test_a_batch_of_another_hierarchy_is_refused(dag, mammals):
    batch = next(iter(NodeBatches(mammals, random_state=0)))
    with pytest.raises(ValueError, match="this object's batches"):
        NodeBatches(dag).remember(batch, rg.nn.Scores(None, None, batch.negatives.double()))


def test_the_papers_negatives_are_uniform():
    star = rg.Hierarchy.from_edges((leaf, "hub") for leaf in range(5))
    batches = PairBatches(star, batch_size=5, random_state=0)
    drawn = torch.cat(
        [batch.negatives[batch.nodes == 0][0] for _ in range(2000) for batch in batches]
    )
    counts = drawn.bincount(minlength=6)
    assert counts[:2].tolist() == [0, 0]
    assert (counts[2:] - 500).abs().max() < 70
