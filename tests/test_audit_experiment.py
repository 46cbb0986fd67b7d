"""The audit's experiment asks the right questions."""

import numpy as np

from experiments.placement import audit


def obo(path, links):
    terms = {n: [up for child, up in links if child == n] for link in links for n in link}
    stanzas = (
        f"[Term]\nid: HP:{n}\n" + "".join(f"is_a: HP:{up}\n" for up in ups)
        for n, ups in terms.items()
    )
    path.write_text("format-version: 1.2\n\n" + "\n".join(stanzas))


def test_a_link_that_is_only_made_narrower_is_not_removed(tmp_path):
    obo(tmp_path / "hp-2023.obo", [(2, 1), (4, 1), (3, 2), (5, 1), (6, 2), (7, 2)])
    obo(tmp_path / "hp-2025.obo", [(2, 1), (4, 1), (3, 4), (5, 4), (6, 4), (9, 2)])

    def links(validation):
        hierarchy, *lists = audit.releases(tmp_path, validation)
        ids = [int(name[3:]) for name in hierarchy.names]
        return [{(ids[a], ids[b]) for a, b in pairs} for pairs in lists]

    assert links(False) == [{(3, 4), (5, 4)}, {(3, 2)}, {(5, 1)}]
    assert links(True) == [{(6, 4)}, {(6, 2)}, {(2, 1), (4, 1)}]


def test_the_spoiled_hierarchies_lack_what_is_asked_for(dag):
    true = set(map(tuple, dag.edges.tolist()))
    tree, moved = (f(dag, np.random.default_rng(0)) for f in (audit.as_tree, audit.with_moves))
    assert np.bincount(tree.hierarchy.edges[:, 0]).max() == 1
    for case in tree, moved:
        held = set(map(tuple, case.hierarchy.edges.tolist()))
        assert set() < set(case.missing) <= true - held
        assert set(case.wrong) == held - true
