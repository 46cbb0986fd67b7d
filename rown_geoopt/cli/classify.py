"""The command that gives items their codes."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import rown_geoopt as rg

from ..io.messages import quote
from ..io.options import ReadOptions
from ..io.sheets import require_sheet_path
from .app import command
from .console import Force, require_output
from .placers import ENCODER_HELP, PROMPT_HELP, EncoderDevice, stages
from .reading import AsIs, Encoding, Model, Separator, Sheet

_column = partial(Option, show_default=False, rich_help_panel="Reading FILE")


@partial(command, panel="From the nodes' words")
def classify(
    model: Model,
    items: Annotated[
        Path, Argument(help="A table of items (CSV, TSV or xlsx), or one on each line.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The .csv or .xlsx to write.")],
    examples: Annotated[
        Path | None, Option(help="A table of items whose codes are known.", show_default=False)
    ] = None,
    min_probability: Annotated[
        float | None,
        Option(min=0, max=1, help="Stop at the deepest node that is this likely, or at none."),
    ] = None,
    level: Annotated[
        int | None, Option(min=1, help="Go no deeper than this level; the roots are 1.")
    ] = None,
    text_column: Annotated[
        str | None, _column(help="The column of the items' texts: its header, or its number.")
    ] = None,
    example_column: Annotated[str | None, _column(help="That of the examples' texts.")] = None,
    code_column: Annotated[str | None, _column(help="That of the examples' codes.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    sheet: Sheet = None,
    example_sheet: Annotated[str | None, _column(help="The sheet of the examples.")] = None,
    as_is: AsIs = False,
    encoder: Annotated[
        str | None, Option(help=ENCODER_HELP, show_default="all-MiniLM-L6-v2")
    ] = None,
    prompt: Annotated[str | None, Option(help=PROMPT_HELP, show_default=False)] = None,
    cache: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep the nodes' vectors for later calls.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same answers.")] = 0,
    device: EncoderDevice = "cpu",
    force: Force = False,
) -> None:
    """Give each item, such as a product or a job title, a node of the model's hierarchy."""
    if examples is None and (example_column or code_column or example_sheet):
        raise ValueError("The flags for the examples' columns and sheet need --examples FILE.")
    require_output(output, model, items, examples)
    require_sheet_path(output)

    from ..placement import item_files, minilm

    hierarchy = rg.HierarchyEmbedding.load(model).hierarchy_
    item_files.coded_output(hierarchy).require(output, force)
    options = partial(ReadOptions, encoding=encoding, separator=separator, as_is=as_is)
    given = item_files.read_items(items, options(sheet=sheet), text_column)
    typer.echo(f"Read {items}: {_count(given.texts)}", err=True)
    texts, nodes = list[str](), list[str | int]()
    if examples is not None:
        columns = example_column, code_column
        texts, nodes = item_files.read_examples(
            examples, hierarchy, options(sheet=example_sheet), *columns
        )
        typer.echo(f"Read {examples}: {_count(texts)} Its code is {nodes[0]}.", err=True)
    coder = rg.ItemClassifier(
        hierarchy,
        encoder or minilm.NAME,
        prompt=prompt,
        cache=cache,
        random_state=seed,
        device=device,
    )
    with stages(least=200) as callback:
        coder.fit(texts, nodes, callback=callback)
        found = coder.classify(
            given.texts, min_probability=min_probability, level=level, callback=callback
        )
    item_files.write_coded(output, given, found, hierarchy, force)
    if coder.accuracy_ is not None:
        typer.echo(f"Accuracy on {coder.n_held_out_:,} held-out examples: {coder.accuracy_:.2f}")
    n_coded = sum(one.node is not None for one in found)
    typer.echo(f"Saved {output}: {n_coded:,} of {len(found):,} items have a code")


def _count(texts: list[str]) -> str:
    return f"{len(texts):,} row{'s' * (len(texts) > 1)}. The first text is {quote(texts[0])}."
