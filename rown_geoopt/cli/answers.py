"""The commands that ask a saved model, and that hand it to other programs."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

from ..io.options import ReadOptions
from . import reading
from .app import app
from .console import plain_errors, require_output
from .reading import Model

_LISTS = {
    "ancestors": "Guessed ancestors, by is-a score (-KL: nearer 0 is likelier)",
    "descendants": "Guessed descendants, if it has any",
    "neighbors": "Guessed relatives: the nearest neighbours, by distance",
}


@app.command()
def query(
    model: Model,
    name: Annotated[
        str | None, Argument(help="A node's name, label, synonym or former id.", show_default=False)
    ] = None,
    top: Annotated[int, Option(min=1, help="The length of each list.")] = 5,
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
) -> None:
    """Show a node's definition and parents, and what the embedding guesses about it."""
    with plain_errors(), reading.plain_warnings():
        if (name is None) == (pairs is None) or (is_a and name is None):
            raise ValueError("Give either a NAME, with or without --is-a, or --pairs FILE.")
        asked = [(str(name), other) for other in is_a or []]
        if pairs is not None:
            asked = _read_pairs(
                pairs, child_column=child_column, parent_column=parent_column, encoding=encoding
            )
        loaded = rg.embedding.load(model)
        if isinstance(loaded, rg.GraphEmbedding):
            if asked:
                raise ValueError(
                    f"{model} is a graph's model, which has no is-a score. Give a NAME alone, or "
                    "call GraphEmbedding.score in Python."
                )
            _print_links(loaded, str(name), top, as_json)
        elif asked:
            _print_scores(asked, loaded.is_a(asked).tolist(), as_json)
        else:
            answers = _answers(loaded, str(name), top)
            typer.echo(json.dumps(answers, indent=1) if as_json else _in_words(answers))


@app.command()
def export(
    model: Model,
    output: Annotated[
        Path, Option("--output", "-o", help="A .csv, a .npz, or a .txt for word2vec text.")
    ],
    coordinates: Annotated[
        str | None,
        Option(help="ball, hyperboloid or tangent.", show_default="ball, unless Euclidean"),
    ] = None,
    scales: Annotated[
        bool, Option("--scales", help="Add the standard deviations, to CSV or npz.")
    ] = False,
    file_format: Annotated[
        str | None, Option("--format", help="word2vec, csv or npz.", show_default="by the ending")
    ] = None,
) -> None:
    """Write the names and the means for other programs."""
    with plain_errors(), reading.plain_warnings():
        require_output(output, model)
        loaded = rg.embedding.load(model)
        loaded.export(output, coordinates, format=file_format, scales=scales)
        typer.echo(f"Saved {output}: {len(loaded.names_):,} nodes in {loaded.dim} dimensions")


def _read_pairs(path: Path, **columns: Any) -> list[tuple[str, str]]:
    from ..io.reading import read_pairs

    return read_pairs(path, ReadOptions(**columns))


def _print_scores(pairs: list[tuple[str, str]], scores: list[float], as_json: bool) -> None:
    rows = [(*pair, score) for pair, score in zip(pairs, scores, strict=True)]
    if as_json:
        records = [dict(zip(("child", "ancestor", "score"), row, strict=True)) for row in rows]
        typer.echo(json.dumps(records, indent=1))
    else:
        if sys.stdout.isatty():  # a program gets the rows alone
            typer.echo("The embedding's guesses, by is-a score (nearer 0 is likelier)", err=True)
        typer.echo("\n".join(f"{child}\t{above}\t{score:.1f}" for child, above, score in rows))


def _print_links(model: "rg.GraphEmbedding", name: str, top: int, as_json: bool) -> None:
    graph, node = model.graph_, partial(_node, model.graph_)
    edges = graph.to_matrix()[[graph.index(name)]]
    strongest = sorted(zip(edges.indices, edges.data.tolist(), strict=True), key=lambda e: -e[1])
    links = [node(graph.names[row]) | {"weight": weight} for row, weight in strongest]
    guesses = [node(n) | {"score": s} for n, s in model.missing_links(name, top)]
    if as_json:
        lists = {"links": links, "missing_links": guesses, "guessed": ["missing_links"]}
        typer.echo(json.dumps(node(name) | lists, indent=1))
        return
    lines = [_title(node(name)), "", f"Its edges in the graph ({len(links):,}), by weight"]
    lines += [f"{entry['weight']:>13g}  {_title(entry)}" for entry in links[:top]]
    lines += ["", "Guessed missing links, by score (nearer 0 is likelier)"]
    lines += [f"{entry['score']:>13.1f}  {_title(entry)}" for entry in guesses]
    typer.echo("\n".join(lines))


def _answers(model: "rg.HierarchyEmbedding", name: str, top: int) -> dict[str, Any]:
    hierarchy, node = model.hierarchy_, partial(_node, model.hierarchy_)
    row, parent, edges = hierarchy.index(name), model.parent(name), hierarchy.edges
    facts = node(name) | {
        "definition": hierarchy.definitions[row],
        "synonyms": hierarchy.synonyms[row],
        "former_ids": hierarchy.former_ids[row],
        "parents": [node(hierarchy.names[above]) for above in edges[edges[:, 0] == row, 1]],
    }
    guesses: dict[str, Any] = {
        "generality": model.generality(name),
        "spread": model.spread(name),
        "parent": None if parent is None else node(parent),
    }
    for question in _LISTS:
        key = "distance" if question == "neighbors" else "score"
        ranked = getattr(model, question)(name, top)
        guesses[question] = [node(other) | {key: value} for other, value in ranked]
    return facts | guesses | {"guessed": list(guesses)}


def _in_words(answers: dict[str, Any]) -> str:
    parent = answers["parent"]
    lines = [
        _title(answers),
        "",
        "Facts, which the hierarchy holds",
        *_facts(answers),
        "",
        "Guesses from the embedding, which may be wrong",
        f"Generality     {answers['generality']:.3f}",
        f"Spread         {answers['spread']:.3g}",
        f"Likely parent  {'none: it seems a root' if parent is None else _title(parent)} (a guess)",
    ]
    for question, heading in _LISTS.items():
        lines += ["", heading]
        for entry in answers[question]:
            value = f"{entry['score']:.1f}" if "score" in entry else f"{entry['distance']:.3f}"
            lines.append(f"{value:>13}  {_title(entry)}")
    return "\n".join(lines)


def _facts(answers: dict[str, Any]) -> list[str]:
    from ..hierarchy.names import one_line

    facts = {
        "Definition": answers["definition"],
        "Synonyms": "; ".join(answers["synonyms"]),
        "Former ids": ", ".join(answers["former_ids"]),
        "Parents": ", ".join(map(_title, answers["parents"])) or "none: it is a root",
    }
    return [f"{heading:15}{one_line(text)}" for heading, text in facts.items() if text]


def _node(nodes: "rg.Hierarchy | rg.Graph", name: str | int) -> dict[str, Any]:
    row = nodes.index(name)
    return {"name": nodes.names[row], "label": nodes.labels[row]}


def _title(node: dict[str, Any]) -> str:
    from ..hierarchy.names import describe

    return describe(node["name"], node["label"])
