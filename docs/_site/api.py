"""The API reference: a page for each room, with every name in its ``__all__``."""

import inspect
import re
from types import ModuleType
from typing import Any

from sphinx.application import Sphinx

import rown_geoopt as rg

from . import generate, toctree

ROOMS = {name: room for name in rg.__all__ if inspect.ismodule(room := getattr(rg, name))}
_PROTOCOL = {"arg_constraints", "extra_repr", "has_rsample"}  # which torch calls, not users


def write_pages(app: Sphinx) -> None:
    for name, room in ROOMS.items():
        names = sorted(room.__all__, key=str.casefold)
        lines = [f"rg.{name}", "=" * 40, "", f".. automodule:: {room.__name__}", ""]
        lines += [".. autosummary::", "   :signatures: none", ""]
        lines += [f"   {one}" for one in names if _has_own_docstring(getattr(room, one))]
        for one in names:
            lines += ["", *_entry(room, one)]
        generate(app, f"{name}.rst", "\n".join([*lines, ""]))


def _has_own_docstring(value: object) -> bool:
    return inspect.isclass(value) or inspect.isfunction(value)


def _entry(room: ModuleType, name: str) -> list[str]:
    value = getattr(room, name)
    if not _has_own_docstring(value):
        shown = f"A dict with the keys ``{list(value)}``" if isinstance(value, dict) else ""
        return [f".. py:data:: {name}", "", f"   {shown or f'``{value}``'}."]
    if inspect.isfunction(value):
        return [f".. autofunction:: {name}"]
    if value.__name__ != name:
        return [f".. py:class:: {name}", "", f"   Another name for `{value.__name__}`."]
    members = ", ".join(_members(value))
    options = [f"   :members: {members}", "   :undoc-members:"]
    return [f".. autoclass:: {name}", *(options if members else [])]


def _members(cls: type) -> list[str]:
    """The public names that this package gives a class, but for attributes that its text lists."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith(rg.__name__)]
    names = [name for base in ours for name in (*inspect.get_annotations(base), *vars(base))]
    listed = re.findall(r"(?m)^\w+(?:, \w+)*(?= :|$)", inspect.getdoc(cls) or "")
    known = _PROTOCOL | {name for name in ", ".join(listed).split(", ") if not hasattr(cls, name)}
    if hasattr(cls, "get_params"):  # its fields stand in its signature; scikit-learn adds setters
        known |= set(inspect.signature(cls).parameters)
        known |= {name for name in names if re.fullmatch(r"set_\w+_request", name)}
    return [name for name in dict.fromkeys(names) if not name.startswith("_") and name not in known]


def as_written(app: Sphinx, kind: str, name: str, value: Any, _: Any, lines: list[str]) -> None:
    """Keep the bars of a norm from reST, link to the pages named, and drop a field's stock text."""
    if lines and lines[0].startswith("Alias for field number"):
        lines.clear()
    in_example = False
    for i, line in enumerate(lines):
        in_example = line.lstrip().startswith(">>>") or (in_example and bool(line))
        if not in_example:
            lines[i] = re.sub(r"(`+).*?\1|\|", lambda m: m[0] if m[1] else r"\|", line)
            lines[i] = re.sub(r"docs/([\w-]+)\.md", r":doc:`/\1`", lines[i])


def add_rooms(app: Sphinx, page: str, source: list[str]) -> None:
    if page == "api":
        source[0] = re.sub(r"(?m)^\| (`rg\.(\w+)`)", r"| [\1](generated/\2.rst)", source[0])
        source[0] += toctree([f"generated/{name}" for name in ROOMS], ":hidden:")


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_pages)
    app.connect("autodoc-process-docstring", as_written, priority=400)  # before numpydoc
    app.connect("source-read", add_rooms)
