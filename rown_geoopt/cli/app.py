"""The program. Commands reach the library through ``rg``, so ``--help`` loads none of it."""

import functools
import sys
from collections.abc import Callable
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import rown_geoopt as rg

from ..io.atomic import limited_to, permissions_of
from .console import forgiving, plain_errors
from .reading import plain_warnings

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"rown_geoopt {rg.__version__}")
        raise typer.Exit


@app.callback()
def rown(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Embed hierarchies as distributions in hyperbolic space, and draw hyperbolic data."""


def command(function: Callable[..., None], panel: str | None = None) -> None:
    """Add a command. It shows no traceback, and writes as privately as its inputs are kept."""

    @functools.wraps(function)
    def run(**given: Any) -> None:
        values = (v for one in given.values() for v in (one if isinstance(one, list) else [one]))
        files = [value for value in values if isinstance(value, Path)]
        with plain_errors(), plain_warnings(), limited_to(permissions_of(*files)):
            function(**given)

    app.command(rich_help_panel=panel)(run)


def command_with(flags: type, panel: str | None = None) -> Callable[[Callable[..., None]], None]:
    """A decorator for commands that share the fields of the dataclass ``flags``.

    A command's first parameter gets an instance, and those flags follow its own in the help.
    """
    shared = signature(flags).parameters

    def add(function: Callable[..., None]) -> None:
        _, *own = signature(function).parameters.values()

        @functools.wraps(function)
        def run(**given: Any) -> None:
            function(flags(**{name: given.pop(name) for name in shared}), **given)

        run.__signature__ = Signature([*own, *shared.values()])  # type: ignore[attr-defined]
        command(run, panel)

    return add


def main() -> None:
    sys.stdout, sys.stderr = forgiving(sys.stdout), forgiving(sys.stderr)
    app(prog_name="rown")
