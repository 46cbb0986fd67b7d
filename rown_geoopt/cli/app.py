"""The program. Commands reach the library through ``rg``, so ``--help`` loads none of it."""

from typing import Annotated

import typer
from typer import Option

import rown_geoopt as rg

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


def main() -> None:
    app(prog_name="rown")
