"""The page: put together, shown in a notebook, and saved."""

import html
import os
import re
from collections.abc import Sequence
from graphlib import TopologicalSorter
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from ..._arguments import require_choice
from ...io.atomic import PUBLIC, limited_to
from ...io.outputs import signed
from ...reduction import METHODS, Result, guess_space
from ..colors import Coloring
from ..layouts import lay_out, quick_methods
from ..scene import Scene
from . import packing
from .layouts import describe_layout
from .nodes import describe_coloring, describe_nodes, values_of
from .review import as_suggestions, describe_suggestions

_IMPORT = re.compile(r'^import [^;]+ from "\./(\w+\.js)";\n', re.MULTILINE)
_PAGE = signed("a page of the explorer", b"globalThis.explorer = new App(")  # from main.js


class Explorer:
    """A page made by `explore`. A notebook shows it inline; ``html`` is its whole text."""

    def __init__(self, html: str, permissions: int = PUBLIC) -> None:
        self.html, self._permissions = html, permissions

    def __repr__(self) -> str:
        return f"<Explorer of {len(self.html) / 1e6:.1f} MB; save it, or show it in a notebook>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" title="Explorer" '
            'sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 680px; border: 1px solid #ddd"></iframe>'
        )

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write the page, whole or not at all. Without ``force``, it replaces only such a page."""
        require_page_path(path, force)
        with limited_to(self._permissions):
            _PAGE.write(path, self.html.encode(), force)


def explore(
    source: Any,
    layouts: Sequence[str | Result] | str | Result | None = None,
    *,
    color: str | None = None,
    scale: str = "readable",
    title: str = "",
    suggestions: Any = (),
    random_state: int = 0,
) -> Explorer:
    """Make one self-contained page on which to move through a model or a set of points.

    Parameters
    ----------
    source
        A fitted model, a `Scene`, or an array of points. Points that could lie either in the
        Poincaré ball or in flat space must come as ``Scene(points, input_space)``.
    layouts
        Names of methods to run, as for `lay_out`, or their results. The page opens on the
        first. By default CO-SNE and HoroPCA, with t-SNE for up to 5,000 points; points in
        two dimensions are shown as they are.
    color
        The colouring to open with: one of the scene's, or ``"depth"``.
    scale
        ``"readable"`` opens with radii stretched to fill the disk, and ``"true"`` without.
    title
        The page's heading.
    suggestions
        For a model, changes to accept or reject on the page: a sheet that ``rown place`` or
        ``rown audit`` wrote, or what `TermPlacer.place` or `TermPlacer.audit` returned.
    random_state
        The seed of the methods that are run.

    Examples
    --------
    >>> explore(Scene([[0.0, 0.0], [0.5, 0.1], [0.6, 0.2]])).html[:15]
    '<!doctype html>'
    """
    require_choice("scale", scale, ["readable", "true"])
    scene = _as_scene(source)
    require_page_content(scene, color)
    listed, values = describe_suggestions(scene, as_suggestions(suggestions)), values_of(scene)
    colorings = [Coloring(column, len(scene)) for column in values.values()]
    wanted = quick_methods(scene) if layouts is None else layouts
    results = _as_results(scene, wanted, random_state)
    content = describe_nodes(scene) | {"title": str(title), "color": color, "scale": scale}
    content["colorings"] = [
        describe_coloring(name, scene.meaning(name), values[name], coloring)
        for name, coloring in zip(values, colorings, strict=True)
    ]
    content["layouts"] = [describe_layout(scene, result, colorings) for result in results]
    content["suggestions"] = listed
    return Explorer(_assemble(packing.as_json(content)), scene.permissions)


def _as_results(scene: Scene, layouts: Any, seed: int) -> list[Result]:
    """One or several methods' names or results, all checked before any is run."""
    wanted = [layouts] if isinstance(layouts, str | Result) else list(layouts)
    if not wanted or not all(isinstance(one, str | Result) for one in wanted):
        raise ValueError(
            "layouts must hold at least one method's name or result, and nothing else. For an "
            "array, give rown_geoopt.reduction.Result(title, array, 'poincare')."
        )
    for one in wanted:
        if isinstance(one, str):
            require_choice("A layout's method", one, [*METHODS, "none"])
    return [
        one if isinstance(one, Result) else lay_out(scene, one, scale=None, random_state=seed)
        for one in wanted
    ]


def require_page_content(scene: Scene, color: str | None) -> None:
    """Raise the error that `explore` would, before long work depends on it."""
    if len(scene) < 2:
        raise ValueError("There is only one point; a page needs at least two.")
    if color == "depth" and color not in values_of(scene):
        raise ValueError("These points have no depth to colour by. Give them a root.")
    if color != "depth":
        scene.coloring(color)


def require_page_path(path: str | os.PathLike[str], force: bool = False) -> None:
    """Raise the error that `Explorer.save` would, before long work depends on it."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"A browser would not open {path} as a page; end it in .html.")
    _PAGE.require(path, force)


def _as_scene(source: Any) -> Scene:
    if isinstance(source, Scene):
        return source
    if hasattr(source, "fit"):
        return Scene.from_model(source)
    return Scene(source, guess_space(source))


def _assemble(content: str) -> str:
    """Styles go by their names' order. Modules follow those that they import, and become one."""
    folder = resources.files(__package__) / "web"
    files = {
        file.name: file.read_text(encoding="utf-8")
        for file in sorted(folder.iterdir(), key=str)
        if file.name.endswith((".html", ".css", ".js"))
    }
    markup = files.pop("page.html")
    style = "\n".join(files.pop(name) for name in list(files) if name.endswith(".css"))
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in files.items()})
    script = _IMPORT.sub("", "\n".join(files[name] for name in order.static_order()))
    return Template(markup).substitute(
        style=f"<style>\n{style}</style>",
        content=f'<script id="content" type="application/json">{content}</script>',
        script=f'<script type="module">\n{script}</script>',
    )
