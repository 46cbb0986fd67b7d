"""The commands that read the nodes' words: to place new terms, and to audit the links."""

import difflib
import os
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

from ..io.messages import quote, warn
from ..io.sheets import require_sheet_path
from . import reports
from .app import command_with
from .console import require_output
from .placers import Flags, stages
from .reading import Model

_FILE_NAME = re.compile(r"(?s)(.*\.[^\W\d]\w{0,5}|(\.{0,2}|~|[A-Za-z]:)[/\\].*|\S*[/\\]\S*)")
_MOST_PANELS = 12
_column = partial(Option, show_default=False, rich_help_panel="Reading TERMS")
command = command_with(Flags, "From the nodes' words")


@command
def place(
    flags: Flags,
    model: Model,
    terms: Annotated[
        str,
        Argument(
            help='One term, as "name" or "name: definition"; or a file of them: lines of text, '
            "CSV, TSV or xlsx.",
            show_default=False,
        ),
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The .csv or .xlsx to write.", show_default="print"),
    ] = None,
    top: Annotated[int, Option(min=1, max=24, help="How many parents to suggest.")] = 5,
    accept: Annotated[
        float | None,
        Option(
            metavar="PROBABILITY",
            help="Add to the model each new term whose first parent is at least this likely.",
            show_default=False,
        ),
    ] = None,
    save_as: Annotated[
        Path | None, Option(help="Where --accept writes the model.", show_default="over MODEL")
    ] = None,
    picture: Annotated[
        Path | None,
        Option(help=f"Draw the first {_MOST_PANELS} terms in this .png, .svg or .pdf."),
    ] = None,
    name_column: Annotated[
        str | None, _column(help="The column of the names: its header, or its number from 1.")
    ] = None,
    definition_column: Annotated[str | None, _column(help="That of the definitions.")] = None,
    synonym_column: Annotated[
        str | None, _column(help="That of the synonyms, separated by | or ;.")
    ] = None,
    encoding: Annotated[str | None, _column(help="That of the text, as shift_jis.")] = None,
) -> None:
    """Suggest parents for new terms, from their text.

    The first call fits a placer to the model and stores it. After Ctrl-C, it goes on.
    """
    from ..placement.review.sheets import PLACEMENTS, write_placements

    if accept is not None and not 0 <= accept <= 1:
        raise ValueError(f"--accept takes a probability from 0 to 1, such as 0.9; got {accept:g}.")
    if save_as is not None and accept is None:
        raise ValueError("--save-as says where --accept writes the model; add --accept 0.9.")
    given = _read(terms, name_column, definition_column, synonym_column, encoding)
    source, target = (
        Path(terms) if os.path.exists(os.path.expanduser(terms)) else None,
        save_as or model,
    )
    if output is not None:
        _require_sheet(output, model, source, target)
        PLACEMENTS.require(output)
    if picture is not None:
        rg.plot.require_picture_path(picture)
        require_output(picture, model, source, target, flag="--picture")
    if accept is not None:
        require_output(target, source, flag="--save-as")
        flags.require_room(target)
    placer = flags.placer_of(model, encodes=True)
    with stages(least=200) as callback:
        found = placer.place(given, top, accept=accept, callback=callback)
    hierarchy = placer.model_.hierarchy_
    if output is None:
        typer.echo("\n\n".join(reports.in_words(one, hierarchy) for one in found))
    else:
        write_placements(output, found, hierarchy, top)
        counts = Counter(map(reports.status, found))
        summary = ", ".join(f"{status} {count:,}" for status, count in counts.most_common())
        typer.echo(f"Saved {output}: {summary}")
    if accept is not None:
        n_added = sum(one.added for one in found)
        if n_added or save_as is not None:
            placer.model_.save(target)
            flags.keep(placer, target)
            typer.echo(f"Saved {target}: {len(hierarchy) - n_added:,} nodes and {n_added:,} new")
        else:
            typer.echo(f"No new term reaches {accept:g}, so {model} stays as it was.")
    if picture is not None:
        rg.plot.save(rg.plot.placements(placer.model_, found[:_MOST_PANELS]), picture)
        some = f": the first {_MOST_PANELS} terms" * (len(found) > _MOST_PANELS)
        typer.echo(f"Saved {picture}{some}")


def _require_sheet(output: Path, *inputs: Path | None) -> None:
    require_output(output, *inputs)
    require_sheet_path(output)


def _read(argument: str, *columns: str | None) -> list[Any]:
    """The terms in a file; or else the one term, unless it looks like the name of a file."""
    from ..io.terms import read_terms, split_term

    if os.path.exists(os.path.expanduser(argument)):
        terms = read_terms(argument, *columns)
        n_defined = sum(bool(term[1]) for term in terms)
        typer.echo(
            f"Read {argument}: {len(terms):,} term{'s' * (len(terms) > 1)}, {n_defined:,} with a "
            f"definition. The first is {quote(terms[0][0])}.",
            err=True,
        )
        return terms
    term = split_term(argument)
    if not any(term):
        raise ValueError('The term is empty. Write "name" or "name: definition".')
    if term[0] == argument.strip():  # no colon marks it as a term
        folder, name = os.path.split(os.path.expanduser(argument))
        files = os.listdir(folder or ".") if os.access(folder or ".", os.R_OK | os.X_OK) else []
        alike = [file for file in files if Path(file).stem == name]
        alike += difflib.get_close_matches(name, files, cutoff=0.8)
        hint = f" Did you mean {os.path.join(folder, alike[0])}?" if alike else ""
        if any(columns) or _FILE_NAME.fullmatch(term[0]):
            raise FileNotFoundError(
                f"There is no file {quote(argument)}.{hint} If it is a term, end it with a colon."
            )
        if alike:
            warn(f"{quote(argument)} is placed as a term, since no file has that name.{hint}")
    elif any(columns):
        raise ValueError("The flags for columns say how to read a file; leave them out for a term.")
    return [term]
