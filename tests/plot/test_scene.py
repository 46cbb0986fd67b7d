import re
from collections import Counter

import networkx
import numpy as np
import pytest

import rown_geoopt as rg
from rown_geoopt.plot import Scene
from rown_geoopt.plot.branches import top_branches, top_hubs
from rown_geoopt.plot.colors import Coloring
from tests.points import branching_points


def test_branches_are_large_subtrees_that_cover_most_nodes(mammals):
    branch = top_branches(mammals)
    sizes = Counter(mammals.names[top] for top in branch if top >= 0)
    assert len(sizes) == 12
    assert sizes.total() > 0.7 * len(mammals)
    assert sizes["canine.n.02"] == len(mammals.subtree("canine.n.02"))
    assert branch[mammals.index("mammal.n.01")] == -1


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ([(1, 0), (2, 0), (3, 0)], [-1, -1, -1, -1]),
        ([(1, 0), (2, 0), (3, 1), (4, 2)], [-1, 1, 2, 1, 2]),
        ([(1, 0), (3, 2)], [0, 0, 2, 2]),
    ],
)
def test_branches_of_small_graphs(edges, expected):
    h = rg.Hierarchy.from_edges(edges, nodes=range(len(expected)))
    assert top_branches(h).tolist() == expected


def test_a_top_level_of_twenty_has_twenty_branches():
    edges = [(f"{top}.{leaf}", str(top)) for top in range(20) for leaf in range(3)]
    assert len(set(top_branches(rg.Hierarchy.from_edges(edges)))) == 20


def test_a_hub_is_the_first_on_the_way_along_strongest_ties():
    graph = rg.Graph.from_networkx(networkx.les_miserables_graph())
    hubs, parent = top_hubs(graph), graph.forest
    assert graph.names[hubs[graph.index("Valjean")]] == "Valjean"
    for node, hub in enumerate(hubs):
        while node >= 0 and node not in hubs:
            node = parent[node]
        assert hub == node


def test_a_few_outliers_do_not_take_the_whole_scale():
    values = np.append(np.linspace(1, 2, 98), [-50.0, 1e3])
    assert len(np.unique(Coloring(values, 100).rgba, axis=0)) > 80


def test_a_private_model_gives_a_private_picture(dag, tmp_path):
    rg.HierarchyEmbedding(2, epochs=1).fit(dag).save(tmp_path / "model")
    (tmp_path / "model").chmod(0o600)
    scene = Scene.from_model(rg.embedding.load(tmp_path / "model")).sample(5)
    rg.plot.save(rg.plot.picture(scene, rg.plot.lay_out(scene)), tmp_path / "a.svg")
    assert (tmp_path / "a.svg").stat().st_mode & 0o777 == 0o600


def test_a_layout_for_the_picture_shows_more_neighbours_than_a_stretched_one():
    scene = Scene(branching_points(600, radius=8.0))
    made, other = (rg.plot.lay_out(scene, scale=s, random_state=0) for s in ("readable", None))
    title = rg.plot.picture(scene, other).axes[0].get_title("left")
    stretched = float(re.search(r"neighbours ([\d.]+)", title)[1])
    assert stretched + 0.05 < min(made.quality.recall, other.quality.recall)
    assert made.quality.radius_correlation > 0.98


def test_depth_counts_from_a_chosen_root_and_each_picture_has_it_in_the_middle():
    edges = ["ba", "cb", "dc", "db", "ea", "fe", "yx"]  # d is below b by two paths
    model = rg.HierarchyEmbedding(2, epochs=5, random_state=0)
    scene = Scene.from_model(model.fit(rg.Hierarchy._from_edges(map(tuple, edges)))).rooted_at("b")
    depth = dict(zip(scene.names, scene.colorings["depth"], strict=True))
    np.testing.assert_array_equal([depth[name] for name in "bcdaefx"], [0, 1, 2, 1, 2, 3, np.nan])
    mixed = np.random.default_rng(0).permutation(len(scene)).tolist()
    for method in "none", "horopca", "pca":
        result = rg.plot.lay_out(scene, method)
        assert method == "none" or abs(result.layout[scene.root]).max() < 1e-12
        ax = rg.plot.picture(scene, result, color="depth").axes[0]
        drawn = ax.collections[-1].get_offsets()[mixed.index(scene.root)]
        assert drawn.tolist() == pytest.approx(np.mean([ax.get_xlim(), ax.get_ylim()], 1), abs=1e-9)
        assert ax.child_axes[0].get_ylabel() == "depth: links from b"


def test_a_model_of_any_family_is_drawn_with_its_root_at_the_centre(family, tmp_path):
    h = rg.datasets.wordnet("cat.n.01")
    rg.HierarchyEmbedding(3, family, epochs=5, random_state=0).fit(h).save(tmp_path / "model")
    scene = Scene.from_model(rg.embedding.load(tmp_path / "model"))
    result = rg.plot.lay_out(scene, max_iter=20)
    assert result.layout[h.index("cat.n.01")].tolist() == [0, 0]
    assert scene.names[scene.find("domestic_cat.n.01")] == "domestic cat"
    for color in scene.colorings:
        ax = rg.plot.picture(scene, result, color=color).axes[0]
        assert len(ax.collections[0].get_segments()) == len(h.edges)


def test_a_planar_model_is_drawn_as_it_is_with_contours(dag):
    model = rg.HierarchyEmbedding(2, epochs=5, random_state=0).fit(dag)
    scene = Scene.from_model(model)
    result = rg.plot.lay_out(scene)
    np.testing.assert_allclose(result.layout, rg.Lorentz().to_poincare(model.loc_.detach()))
    assert len(rg.plot.picture(scene, result).axes[0].collections[1].get_paths()) == 2 * 40


def test_a_point_is_found_by_name_then_label_then_row():
    points, labels = [[0.0], [0.1], [0.2], [0.9]], ["x", "x", "x", "y"]
    scene = Scene(points, names=["1", "b", "c", "dog"], colorings={"label": labels})
    assert [scene.find(text) for text in ("1", "dog", "x", "y", "2")] == [0, 3, 1, 3, 2]
    with pytest.raises(ValueError, match="Did you mean 'dog'"):
        scene.find("dgo")
    with pytest.raises(ValueError, match="from 0 to 3"):
        Scene(points).find("4")


def test_a_sample_keeps_the_root_and_each_points_name():
    points = branching_points(100)
    part = Scene(points, names=list(map(str, range(100))), root=77).sample(10)
    np.testing.assert_array_equal(part.points, points[list(map(int, part.names))])
    assert (len(part), part.names[part.root]) == (10, "77")


def test_a_sample_by_importance_holds_each_nodes_ancestors_and_edges(dag):
    points, names = branching_points(len(dag)), list(dag.names)
    scene = Scene(points, names=names, importance=dag.n_descendants, edges=dag.edges)
    part = scene.sample(100, by_importance=True)
    kept = {(part.names[child], part.names[parent]) for child, parent in part.edges}
    assert len(part) == 100
    assert kept == {edge for edge in dag.to_networkx().edges if edge[0] in part.names}


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.svg", b"<?xml")]
)
def test_the_same_figure_gives_the_same_file(tmp_path, name, start):
    scene, contents = Scene(branching_points(30, 2)), []
    for _ in range(2):
        rg.plot.save(rg.plot.picture(scene, rg.plot.lay_out(scene)), tmp_path / name, dpi=30)
        contents.append((tmp_path / name).read_bytes())
    assert contents[0].startswith(start)
    assert contents[0] == contents[1]
