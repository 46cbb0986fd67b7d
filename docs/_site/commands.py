"""The commands and their flags, from the program's own help, at the end of ``cli.md``."""

import inspect
import re
from typing import Any

import typer
from sphinx.application import Sphinx

from rown_geoopt.cli.app import app as program


def describe(name: str, command: Any) -> str:
    context = typer.Context(command)
    usage = " ".join(["rown", name, *command.collect_usage_pieces(context)])
    lines = [f"## rown {name}", "", f"```text\n{usage}\n```", "", inspect.cleandoc(command.help)]
    lines += ["", "| Argument | Default | Meaning |", "|---|---|---|"]
    lines += [_row(parameter) for parameter in command.params]
    return "\n".join(["", *lines, ""])


def _row(parameter: Any) -> str:
    flags = [f for f in (*parameter.opts, *parameter.secondary_opts) if f.startswith("-")]
    names = ", ".join(
        f"`{flag}`" for flag in flags or [parameter.metavar or parameter.name.upper()]
    )
    if parameter.required:
        default = "required"
    elif isinstance(parameter.show_default, str):
        default = parameter.show_default
    elif isinstance(parameter.default, bool):
        default = "on" if parameter.default else "off"
    else:
        default = "" if parameter.default is None else str(parameter.default)
    meaning = re.sub(r"[|*<$]", r"\\\g<0>", parameter.help or "")
    return f"| {names} | {default} | {meaning} |"


def add_commands(app: Sphinx, page: str, source: list[str]) -> None:
    if page == "cli":
        commands = typer.main.get_command(program).commands
        names = sorted(commands, key=lambda name: source[0].find(f"`{name}`"))
        source[0] += "".join(describe(name, commands[name]) for name in names)


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_commands)
    app.connect("env-get-outdated", lambda *_: ["cli"])  # the flags may have changed
