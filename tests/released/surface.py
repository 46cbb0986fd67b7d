"""What a program can be written against. At a release, record it:

python tests/released/surface.py > tests/released/surface.txt
"""

import importlib
import inspect
import re
from pathlib import Path

import typer

import rown_geoopt as rg
from rown_geoopt.cli.app import app

EXPERIMENTS = Path(rg.__file__).parent.parent / "experiments"
# What the manual imports or names, outside any room's __all__.
DOCUMENTED = {
    "distributions.families": ["FAMILIES", "HEAD_FAMILIES", "Family"],
    "distributions.hyperbolic": ["HyperbolicDistribution"],
    "embedding.model": ["NotFittedError"],
    "io.graphs.graph": ["Builder", "Graph", "Source"],
    "io.messages": ["warn"],
}


def facts():
    """Lines that stay true while old programs keep working, whatever is added."""
    yield from (f"rg.{name}" for name in rg.__all__)
    rooms = [name for name in rg.__all__ if inspect.ismodule(getattr(rg, name))]
    listed = {
        name: importlib.import_module(f"rown_geoopt.{name}").__all__
        for name in [*rooms, "cli", "io.graphs", "io.points", "plot.explorer"]
    }
    for module, names in (listed | DOCUMENTED).items():
        for name in names:
            value = getattr(importlib.import_module(f"rown_geoopt.{module}"), name)
            yield from _of_value(f"{module}.{name}", value)
    program = typer.main.get_command(app)
    for name, command in {"": program, **program.commands}.items():
        yield from _of_command(f"rown {name}".strip(), command)
    for path in sorted(EXPERIMENTS.rglob("*.py")):
        if '"__main__"' in path.read_text("utf-8"):
            parts = path.relative_to(EXPERIMENTS.parent).with_suffix("").parts
            yield f"python -m {'.'.join(parts)}"


def _of_value(path, value):
    yield path
    if isinstance(value, dict):
        yield from (f"{path}[{key!r}]" for key in value)
    elif inspect.isfunction(value):
        yield from _of_signature(path, value)
    elif inspect.isclass(value):
        ours = [base for base in value.__mro__ if base.__module__.startswith(rg.__name__)]
        for base in value.__mro__[1:-1]:
            if base not in ours and "._" not in f"{base.__module__}.{base.__name__}":
                yield f"{path} is a {base.__name__}"
        if not issubclass(value, Exception):
            yield from _of_signature(path, value)
        names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
        for name in sorted(names):
            if re.fullmatch(r"[a-z]\w*|__(len|iter|contains|call)__", name):
                yield f"{path}.{name}"
                if inspect.isroutine(member := getattr(value, name, None)):
                    yield from _of_signature(f"{path}.{name}", member)


def _of_signature(path, function):
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # a descriptor, which is not called
        return
    for place, p in enumerate(parameters):
        if p.name != "self":
            default = "" if p.default is p.empty else f"={p.default!r}"
            where = "by name" if p.kind is p.KEYWORD_ONLY else f"in place {place}"
            yield f"{path}({p.name}{default}) {where}"


def _of_command(path, command):
    for place, p in enumerate(command.params):
        flags = [flag for flag in p.opts + p.secondary_opts if flag.startswith("-")]
        default = "required" if p.required else f"default {p.default}"
        yield from (f"{path} {flag}, {default}" for flag in flags or [f"argument {place}"])


if __name__ == "__main__":
    print(*dict.fromkeys(facts()), sep="\n")
