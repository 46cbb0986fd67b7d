"""The commands that ask a saved model, and that hand it to other programs."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

from ..io.options import ReadOptions
from . import reading, words
from .app import command
from .console import Force, require_output
from .launch import one_of
from .reading import Model

_Entry = dict[str, Any]
_BY_SCORE = "by is-a score (-KL: nearer 0 is likelier)"


@command
def query(
    model: Model,
    name: Annotated[
        str | None, Argument(help="A word, or a node's name, label or synonym.", show_default=False)
    ] = None,
    top: Annotated[int, Option(min=1, help="The most entries in each list.")] = 5,
    is_a: Annotated[
        list[str] | None,
        Option(metavar="OTHER", help="Only score NAME as a kind of OTHER. May be repeated."),
    ] = None,
    pairs: Annotated[
        Path | None,
        Option(metavar="FILE", help="Score each pair of two nodes in this edge list."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    child_column: reading.ChildColumn = None,
    parent_column: reading.ParentColumn = None,
    encoding: reading.Encoding = None,
    separator: reading.Separator = None,
    sheet: reading.Sheet = None,
) -> None:
    """Show a node's definition, relatives and neighbours, or a word's similar and broader words."""
    if (name is None) == (pairs is None) or (is_a and name is None):
        raise ValueError("Give either a NAME, with or without --is-a, or --pairs FILE.")
    asked = [(str(name), other) for other in is_a or []]
    if pairs is not None:
        from ..io.reading import read_pairs

        columns: dict[str, Any] = {"child_column": child_column, "parent_column": parent_column}
        options = ReadOptions(**columns, encoding=encoding, separator=separator, sheet=sheet)
        asked = read_pairs(pairs, options)
    loaded = rg.embedding.load(model)
    if not asked:
        _ANSWERS[type(loaded).__name__](loaded, str(name), top, as_json)
    elif hasattr(loaded, "is_a"):
        _print_scores(asked, loaded.is_a(asked).tolist(), as_json)
    else:
        raise ValueError(
            f"{model} is a graph's model, which has no is-a score. Give a NAME alone, or call "
            "GraphEmbedding.score in Python."
        )


@command
def export(
    model: Model,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="A .csv, a .npz, or a .txt for word2vec text. With --hierarchy, a .csv, .xlsx, "
            ".obo or .ttl.",
        ),
    ],
    hierarchy: Annotated[
        bool, Option("--hierarchy", help="Write the hierarchy, with your changes, and no vectors.")
    ] = False,
    coordinates: Annotated[
        str | None,
        Option(
            help="ball, hyperboloid or tangent.",
            show_default="ball, unless Euclidean",
            callback=one_of("ball", "hyperboloid", "tangent"),
        ),
    ] = None,
    scales: Annotated[
        bool, Option("--scales", help="Add the standard deviations, to CSV or npz.")
    ] = False,
    file_format: Annotated[
        str | None, Option("--format", help="word2vec, csv or npz.", show_default="by the ending")
    ] = None,
    force: Force = False,
) -> None:
    """Write the names and the means, or the hierarchy, for other programs."""
    from ..io.export import require_export
    from ..io.formats.writing import require_hierarchy_path

    require_output(output, model)
    if not hierarchy:
        require_export(output, file_format, force)
        loaded = rg.embedding.load(model)
        loaded.export(output, coordinates, format=file_format, scales=scales, force=force)
        typer.echo(f"Saved {output}: {len(loaded.names_):,} nodes in {loaded.dim} dimensions")
        return
    if coordinates or scales or file_format:
        raise ValueError("--coordinates, --scales and --format are for vectors; leave them out.")
    require_hierarchy_path(output, force)
    found = rg.HierarchyEmbedding.load(model).hierarchy_
    found.write(output, force=force)
    typer.echo(f"Saved {output}: {len(found):,} nodes and {len(found.edges):,} links")


def _print_scores(pairs: list[tuple[str, str]], scores: list[float], as_json: bool) -> None:
    rows = [(*pair, score) for pair, score in zip(pairs, scores, strict=True)]
    if as_json:
        records = [dict(zip(("child", "ancestor", "score"), row, strict=True)) for row in rows]
        typer.echo(json.dumps(records, indent=1))
    else:
        if sys.stdout.isatty():  # a program gets the rows alone
            typer.echo("The embedding's estimates, by is-a score (higher is likelier)", err=True)
        typer.echo("\n".join(f"{child}\t{above}\t{score:.1f}" for child, above, score in rows))


def _print_links(model: "rg.GraphEmbedding", name: str, top: int, as_json: bool) -> None:
    graph, node = model.graph_, _node(model, name)
    edges = graph.to_matrix()[[graph.index(name)]]
    strongest = sorted(zip(edges.indices, edges.data.tolist(), strict=True), key=lambda e: -e[1])
    links = [_node(model, graph.names[row], weight=weight) for row, weight in strongest]
    guesses = [_node(model, other, score=x) for other, x in model.missing_links(name, top)]
    if as_json:
        lists = {"links": links, "missing_links": guesses, "guessed": ["missing_links"]}
        typer.echo(json.dumps(node | lists, indent=1))
        return
    typer.echo(_title(node))
    _print_list(f"Its edges in the graph ({len(links):,}), by weight", links[:top], "{weight:g}")
    _print_list("Guessed missing links, by score (nearer 0 is likelier)", guesses, "{score:.1f}")


def _print_relatives(model: "rg.HierarchyEmbedding", name: str, top: int, as_json: bool) -> None:
    from ..hierarchy.names import one_line

    hierarchy, row = model.hierarchy_, model.hierarchy_.index(name)
    parents = [_node(model, parent) for parent in hierarchy.parents(name)]
    answers: _Entry = _node(model, name) | {
        "definition": hierarchy.definitions[row],
        "synonyms": hierarchy.synonyms[row],
        "former_ids": hierarchy.former_ids[row],
        "parents": parents,
        "parent": parents[0] if parents else None,
        "generality": model.generality(name),
        "spread": model.spread(name),
        "neighbors": [_node(model, n, distance=x) for n, x in model.neighbors(name, top)],
    }
    facts = {way: set(getattr(hierarchy, way)(name)) for way in ("ancestors", "descendants")}
    for way, true in facts.items():
        answers[way] = [_node(model, n, score=x) for n, x in getattr(model, way)(name, top)]
        for entry in [] if model.threshold_ is None else answers[way]:
            entry["predicted"] = entry["name"] not in true
    if as_json:
        guessed = {"guessed": ["generality", "spread", "neighbors"]}
        typer.echo(json.dumps(answers | guessed, indent=1))
        return
    lines = {
        "Definition": answers["definition"],
        "Synonyms": "; ".join(answers["synonyms"]),
        "Former ids": ", ".join(answers["former_ids"]),
        "Parents": ", ".join(map(_title, parents)) or "none: it is a root",
    }
    typer.echo(_title(answers))
    typer.echo("\n".join(f"{head:15}{one_line(text)}" for head, text in lines.items() if text))
    for way, true in facts.items():
        heading = f"{way.capitalize()} ({len(true):,} in the hierarchy)"
        _print_list(heading + f", {_BY_SCORE}" * bool(answers[way]), answers[way], "{score:.1f}")
    _print_list("Nearest in the embedding, by distance", answers["neighbors"], "{distance:.3f}")
    typer.echo(f"\nGenerality     {answers['generality']:.3f}")
    typer.echo(f"Spread         {answers['spread']:.3g}")


def _print_list(heading: str, entries: list[_Entry], number: str) -> None:
    typer.echo(f"\n{heading}")
    for entry in entries:
        mark = "  (a prediction)" * entry.get("predicted", False)
        typer.echo(f"{number.format_map(entry):>13}  {_title(entry)}{mark}")


def _node(model: "rg.embedding.Embedding", name: str | int, **values: float) -> _Entry:
    row = model.nodes_.index(name)
    return {"name": model.names_[row], "label": model.nodes_.labels[row], **values}


def _title(node: _Entry) -> str:
    from ..hierarchy.names import describe, one_line

    return describe(node["name"], one_line(node["label"]))


_ANSWERS: dict[str, Callable[..., None]] = {
    "HierarchyEmbedding": _print_relatives,
    "GraphEmbedding": _print_links,
    "WordEmbedding": words.query,
}
