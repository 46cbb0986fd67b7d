import itertools
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

import rown_geoopt as rg
from rown_geoopt.plot.colors import OTHER, Coloring
from rown_geoopt.plot.text import Labels
from tests.points import ball_distances, ball_radii, branching_points

Y = branching_points(200, 2, radius=9.0)


@pytest.fixture
def ax():
    return Figure(figsize=(7, 6)).add_subplot()


def drawn_points(ax):
    places = np.asarray(ax.collections[-1].get_offsets())
    return places[np.argsort(np.random.default_rng(0).permutation(len(places)))]


def labels(ax):
    ax.figure.draw_without_rendering()
    return next(artist for artist in ax.artists if isinstance(artist, Labels)).shown


def test_the_true_disk_shows_points_as_they_are_and_says_so(ax):
    rg.plot.disk(Y, scale="true", ax=ax)
    np.testing.assert_allclose(drawn_points(ax), Y, atol=1e-12)
    assert "true Poincaré disk" in ax.get_xlabel()


def test_the_readable_disk_keeps_angles_and_order_and_leaves_the_rim(ax):
    places = drawn_points(rg.plot.disk(Y, ax=ax))
    norms, given = np.linalg.norm(places, axis=1), np.linalg.norm(Y, axis=1)
    np.testing.assert_allclose(places / norms[:, None], Y / given[:, None], atol=1e-9)
    np.testing.assert_array_equal(norms.argsort(), given.argsort())
    assert np.median(norms) < 0.7 < 0.99 < np.median(given)
    assert "stretched" in ax.get_xlabel()
    for text, ring in zip(ax.texts, ax.patches[1:], strict=True):
        np.testing.assert_array_equal(norms < ring.radius, ball_radii(Y) < float(text.get_text()))


def test_recentring_is_an_isometry(ax):
    places = drawn_points(rg.plot.disk(Y, center=4, scale="true", ax=ax))
    np.testing.assert_allclose(places[4], 0, atol=1e-9)
    np.testing.assert_allclose(ball_distances(places), ball_distances(Y), atol=1e-5)


def test_a_centred_picture_magnifies_the_neighbourhood(ax):
    norms = np.linalg.norm(drawn_points(rg.plot.disk(Y, center=4, ax=ax)), axis=1)
    np.testing.assert_array_equal(norms.argsort(), ball_distances(Y)[4].argsort())
    assert np.sort(norms)[20] > 0.35


def test_edges_are_geodesics(ax):
    rg.plot.disk(Y, edges=[(0, 1), (5, 2)], scale="true", ax=ax)
    for ends, line in zip([[0, 1], [5, 2]], ax.collections[0].get_segments(), strict=True):
        np.testing.assert_allclose(line[[0, -1]], Y[ends], atol=1e-9)
        detours = ball_distances(line, Y[ends]).sum(1)
        np.testing.assert_allclose(detours, ball_distances(Y[ends])[0, 1], atol=1e-5)


@pytest.mark.parametrize("draw", [rg.plot.disk, rg.plot.plane])
@pytest.mark.parametrize("inches", [3, 9])
def test_labels_never_overlap_and_the_important_come_first(ax, draw, inches):
    draw(Y, names=[f"point number {i}" for i in range(200)], importance=np.arange(200), ax=ax)
    ax.figure.set_size_inches(inches, inches)
    shown = labels(ax)
    boxes = [text.get_window_extent() for text in [*shown, *ax.texts]]
    assert 4 < len(shown) <= 60
    assert shown[0].get_text() == "point number 199"
    assert not any(
        a.overlaps(b) for a, b in itertools.product(boxes[: len(shown)], boxes) if a is not b
    )


def test_users_text_stays_text(ax, tmp_path):
    texts = ["$x^$", "_hidden", "<b>&</b>", "ü\\alpha"]
    points = [[0.5, 0], [0, 0.5], [-0.5, 0], [0, -0.5]]
    rg.plot.save(rg.plot.disk(points, names=texts, colors=texts, ax=ax), tmp_path / "a.svg")
    content = (tmp_path / "a.svg").read_text(encoding="utf-8")
    for text in "$x^$", "_hidden", "&lt;b&gt;&amp;&lt;/b&gt;", "ü\\alpha":
        assert content.count(f">{text}</text>") == 2


def test_control_codes_leave_an_svg_whole_and_missing_glyphs_warn_once(ax, tmp_path):
    rg.plot.disk([[0.5, 0], [0, 0.5]], names=["a\x01b", "\U0010fff0\U0010fff1"], ax=ax)
    rg.plot.save(ax, tmp_path / "a.svg")
    assert "a\ufffdb" in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
    with pytest.warns(UserWarning, match="drawn as boxes") as caught:
        rg.plot.save(ax, tmp_path / "a.png", dpi=30)
    assert len(caught) == 1


def test_each_class_gets_a_colour_and_its_whole_name_and_numbers_a_scale(ax):
    names = [f"Abnormality of the musculoskeletal system {letter}" for letter in "abcdefghijklmn"]
    classes = [names[i // 14] for i in range(190)] + [None] * 5 + [float("nan")] * 5
    rg.plot.disk(Y, colors=classes, legend="kind", ax=ax)
    legend, colors = ax.get_legend(), ax.collections[-1].get_facecolors()
    assert [text.get_text().replace("\n", " ") for text in legend.get_texts()] == [*names, "other"]
    assert (legend.get_title().get_text(), len(np.unique(colors, axis=0))) == ("kind", 15)
    assert (colors == to_rgba(OTHER)).all(1).sum() == 10

    other = rg.plot.disk(Y, colors=np.arange(200.0), ax=Figure().add_subplot())
    assert (other.get_legend(), other.child_axes[0].get_ylim()) == (None, (0, 199))


@pytest.mark.parametrize("spell", [int, str, "{:.1f}".format])
def test_the_numbers_of_clusters_are_classes(spell):
    key = Coloring([spell(i % 100) for i in range(200)], 200).classes.key
    assert [name for name, _ in key] == [str(spell(i)) for i in range(100)]
    assert len({color.upper() for _, color in key} - {OTHER}) == 100


def test_a_class_is_named_on_one_of_its_points(ax):
    kinds = np.where(Y[:, 0] > 0, "east", "west")
    shown = labels(rg.plot.disk(Y, colors=kinds, ax=ax))
    sides = {text.get_text(): text.get_position()[0] > 0 for text in shown}
    assert sides == {"east": True, "west": False}


@pytest.mark.parametrize("points", [[[0.0, 0.0]], [[0.3, 0.4]] * 3])
@pytest.mark.parametrize("draw", [rg.plot.disk, rg.plot.plane])
def test_a_single_place_can_be_drawn(ax, draw, points):
    assert len(labels(draw(points, names=["a"] * len(points), ax=ax))) == 1


def test_without_axes_a_pyplot_figure_is_made():
    matplotlib.use("Agg")
    from matplotlib import pyplot

    assert rg.plot.disk(Y).figure is pyplot.gcf()
    pyplot.close()


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (branching_points(5), {}, r"shape \(n, 2\), got \(5, 5\). Lay them out first"),
        (3 * Y, {}, "use plot.plane"),
        (Y, {"names": ["a"]}, "names needs one entry for each of the 200"),
        (Y, {"colors": "red"}, "colors needs one entry"),
        (Y, {"edges": [(0, 200)]}, "from 0 to 199"),
        (Y, {"center": 200}, "center must be the number of a row"),
        (Y, {"scale": "log"}, "one of 'readable', 'true'"),
    ],
)
def test_bad_input_is_named(ax, points, options, message):
    with pytest.raises(ValueError, match=message):
        rg.plot.disk(points, ax=ax, **options)
