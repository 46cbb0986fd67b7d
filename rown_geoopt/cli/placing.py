"""The command that places new terms."""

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

from ..io.atomic import limited_to, permissions_of
from ..io.messages import quote, warn
from ..io.options import ReadOptions
from ..io.sheets import require_sheet_path
from .app import command_with
from .console import Force, require_output
from .placers import PlacerFlags, stages
from .reading import AsIs, Encoding, Model, Separator, Sheet

_FILE_NAME = re.compile(r"(?s)(.*\.[^\W\d]\w{0,5}|(\.{0,2}|~|[A-Za-z]:)[/\\].*|\S*[/\\]\S*)")
_MOST_PANELS = 12
_column = partial(Option, show_default=False, rich_help_panel="Reading FILE")


@command_with(PlacerFlags, "From the nodes' words")
def place(
    flags: PlacerFlags,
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
    encoding: Encoding = None,
    separator: Separator = None,
    sheet: Sheet = None,
    as_is: AsIs = False,
    force: Force = False,
) -> None:
    """Suggest parents for new terms, from their text.

    The first call fits a placer to the model and stores it. After Ctrl-C, it goes on.
    """
    if accept is not None and not 0 <= accept <= 1:
        raise ValueError(f"--accept takes a probability from 0 to 1, such as 0.9; got {accept:g}.")
    if save_as is not None and accept is None:
        raise ValueError("--save-as says where --accept writes the model; add --accept 0.9.")
    options = ReadOptions(
        name_column=name_column,
        definition_column=definition_column,
        synonym_column=synonym_column,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        as_is=as_is,
    )
    given, target = _read(terms, options), save_as or model
    source = Path(terms) if os.path.exists(os.path.expanduser(terms)) else None

    from ..embedding.storage import OUTPUT as MODELS
    from ..placement.review.sheets import PLACEMENTS, write_placements

    if output is not None:
        require_output(output, model, source, target)
        require_sheet_path(output)
        PLACEMENTS.require(output, force)
    if picture is not None:
        require_output(picture, model, source, target, flag="--picture")
        rg.plot.require_picture_path(picture, force)
    if accept is not None:
        require_output(target, source, flag="--save-as")
        MODELS.require(target, force)
        store = rg.placement.PlacerStore(target, flags.store, force=force)
        store.require_room()
    placer = flags.placer_of(model, encodes=True, force=force)
    with stages(least=200) as callback:
        found = placer.place(
            given, top, accept=accept, distributions=picture is not None, callback=callback
        )
    hierarchy, n_added = placer.model_.hierarchy_, sum(one.added for one in found)
    with limited_to(permissions_of(terms)):
        if n_added or save_as is not None:  # first, so that nothing else says "added" in vain
            placer.model_.save(target, force=force)
            typer.echo(f"Saved {target}: {len(hierarchy) - n_added:,} nodes and {n_added:,} new")
            store.keep(placer)
        elif accept is not None:
            typer.echo(f"No new term reaches {accept:g}, so {model} stays as it was.")
        if output is None:
            typer.echo("\n\n".join(_in_words(one, hierarchy) for one in found))
        else:
            write_placements(output, found, hierarchy, top, force)
            counts = Counter(one.status for one in found).most_common()
            typer.echo(f"Saved {output}: {', '.join(f'{status} {n:,}' for status, n in counts)}")
        if picture is not None:
            figure = rg.plot.placements(placer.model_, found[:_MOST_PANELS])
            rg.plot.save(figure, picture, force=force)
            some = f": the first {_MOST_PANELS} terms" * (len(found) > _MOST_PANELS)
            typer.echo(f"Saved {picture}{some}")


def _in_words(found: "rg.placement.Placement", hierarchy: "rg.Hierarchy") -> str:
    from ..hierarchy.names import one_line
    from ..placement.placer import FITS
    from ..placement.review.sheets import likely_ancestors, title

    def cut(text: str, length: int) -> str:
        return text if len(text) <= length else text[: length - 3].rstrip() + "..."

    def entry(name: str | int, defined: bool = True) -> str:
        meaning = hierarchy.definitions[hierarchy.index(name)] * defined
        return one_line(title(name, hierarchy) + (f": {cut(meaning, 60)}" if meaning else ""))

    lines = [one_line(": ".join(filter(None, (found.name, cut(found.definition, 200)))))]
    if found.existing:
        lines += ["The hierarchy already has this name, perhaps in another sense:"]
        lines += [f"        {entry(name)}" for name in found.existing]
    if found.status == "fits nowhere":
        lines += [f"It seems to fit nowhere: no parent has a probability of {FITS}."]
    lines += ["Suggested parents, by probability"]
    lines += [f"  {chance:.2f}  {entry(name)}" for name, chance in found.parents]
    rest = max(0.0, 1 - sum(chance for _, chance in found.parents))
    lines += [f"  {rest:.2f}  another node, or none"]
    if above := likely_ancestors(found, hierarchy):
        lines += ["Likely ancestors"] + [f"  {p:.2f}  {entry(name, False)}" for name, p in above]
    if found.node is not None:
        lines += [
            f"Added as {entry(found.node, False)}, below {entry(found.parents[0][0], False)}."
        ]
    return "\n".join(lines)


def _read(argument: str, options: ReadOptions) -> list[Any]:
    """The terms in a file; or else the one term, unless it looks like the name of a file."""
    from ..io.terms import read_terms, split_term

    if os.path.exists(os.path.expanduser(argument)):
        terms = read_terms(argument, options)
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
        if options.given() or _FILE_NAME.fullmatch(term[0]):
            raise FileNotFoundError(
                f"There is no file {quote(argument)}.{hint} If it is a term, end it with a colon."
            )
        if alike:
            warn(f"{quote(argument)} is placed as a term, since no file has that name.{hint}")
    elif options.given():
        raise ValueError("The flags for reading apply to a file; leave them out for one term.")
    return [term]
