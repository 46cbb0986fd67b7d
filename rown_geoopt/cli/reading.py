"""The flags for reading a hierarchy or a model, and the account of what was read."""

import contextlib
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

_OF_GRAPHS = {"directed", "source_column", "target_column", "weight_column"}
_OF_BOTH = {"format", "encoding", "separator", "sheet", "as_is", "label_column", "tree"}


def _flag(*names: str, help: str) -> Any:
    return Option(*names, help=help, show_default=False, rich_help_panel="Reading FILE")


Model = Annotated[Path, Argument(help="A file that `rown embed` wrote.", show_default=False)]
File = Annotated[
    Path | None,
    Argument(
        metavar="FILE",
        help="A table of edges, paths or codes, an outline, OBO, SKOS, OWL, JSON, Newick, NEXUS, "
        "GraphML or NCBI's nodes.dmp; gzipped or not.",
        show_default="WordNet's nouns",
    ),
]
Format = Annotated[
    str | None,
    _flag(
        "--format",
        help="edges, paths, codes, outline, obo, rdf, json, newick, nexus, graphml, gexf, gml, "
        "ncbi or mtx, if the content misleads.",
    ),
]
ChildColumn = Annotated[
    str | None, _flag(help="The column of the child or id: its header, or its number from 1.")
]
ParentColumn = Annotated[
    str | None, _flag(help="The column of the parent. In GraphML, source or target.")
]
LabelColumn = Annotated[str | None, _flag(help="The column of the text to show for each node.")]
DefinitionColumn = Annotated[str | None, _flag(help="The column of each node's definition.")]
SynonymColumn = Annotated[
    str | None, _flag(help="The column of each node's synonyms, separated by | or ;.")
]
Tree = Annotated[int | None, _flag(help="Which of a file's trees or graphs, from 1.")]
Encoding = Annotated[
    str | None, _flag(help="That of the text, as windows-1251 or shift_jis, if it is misjudged.")
]
Separator = Annotated[
    str | None, _flag(help="What separates the cells: a character, or tab, space or none.")
]
Sheet = Annotated[str | None, _flag(help="A workbook's sheet: its name, or its number from 1.")]
AsIs = Annotated[
    bool, _flag("--as-is", help="The file is meant as it is, though it looks like a mistake.")
]
Relations = Annotated[
    str | None,
    _flag(help="The kinds of link to follow, as is_a,part_of. In an ontology, is_a by default."),
]


@dataclass
class HierarchyFlags:
    """Those that say how to read a hierarchy's file."""

    file_format: Format = None
    child_column: ChildColumn = None
    parent_column: ParentColumn = None
    label_column: LabelColumn = None
    definition_column: DefinitionColumn = None
    synonym_column: SynonymColumn = None
    tree: Tree = None
    encoding: Encoding = None
    separator: Separator = None
    sheet: Sheet = None
    relations: Relations = None
    as_is: AsIs = False

    @property
    def options(self) -> dict[str, Any]:
        """The arguments of `Hierarchy.read` that the user gave."""
        given = {name.removeprefix("file_"): value for name, value in vars(self).items()}
        given |= {name: given.get(name) or None for name in ("as_is", "graph")}
        return {name: value for name, value in given.items() if value is not None}


def read_hierarchy(file: Path | None, root: str | None = None, **options: Any) -> "rg.Hierarchy":
    """Read ``file``, or else WordNet's nouns, keep what is below ``root``, and describe it."""
    if file is not None:
        hierarchy = rg.Hierarchy.read(file, root=root, **options)
    elif options:
        raise ValueError(
            f"--{next(iter(options)).replace('_', '-')} says how to read a FILE; give one."
        )
    else:
        hierarchy = rg.datasets.wordnet(root)
    describe(hierarchy, file or "WordNet's nouns")
    return hierarchy


def describe(hierarchy: "rg.Hierarchy", source: Path | str) -> None:
    """The example is near a root, where names are the most familiar and a wrong direction shows."""
    root, depth, labels = hierarchy.reading.get("root"), hierarchy.depth, hierarchy.labels
    sizes = _counted(node=len(hierarchy), edge=len(hierarchy.edges), root=len(hierarchy.roots))
    below = "" if root is None else f" below {root}"
    typer.echo(f"Read {source}{below}: {sizes}, depth {depth.max():,}")
    if words := _counted(
        definition=sum(map(bool, hierarchy.definitions)),
        synonym=sum(map(len, hierarchy.synonyms)),
        former_id=sum(map(len, hierarchy.former_ids)),
    ):
        typer.echo(f"With {words}")
    child = int((depth == min(2, depth.max())).argmax())
    parent = hierarchy.deepest_parent[child]
    typer.echo(f"For example, {labels[child]!r} is a child of {labels[parent]!r}.")


@dataclass
class GraphFlags(HierarchyFlags):
    """With those for a file that holds any graph."""

    graph: Annotated[
        bool,
        _flag(
            "--graph",
            help="FILE is a network, not a hierarchy: a table of edges, GraphML, GEXF, GML, "
            "node-link JSON or Matrix Market.",
        ),
    ] = False
    directed: Annotated[
        bool | None,
        _flag(
            "--directed/--undirected", help="By default, what the file says, or else undirected."
        ),
    ] = None
    source_column: Annotated[str | None, _flag(help="For --graph: where an edge starts.")] = None
    target_column: Annotated[str | None, _flag(help="For --graph: where it ends.")] = None
    weight_column: Annotated[str | None, _flag(help="For --graph: its strength, or none.")] = None

    def read(self, file: Path | None, root: str | None) -> "rg.Hierarchy | rg.Graph":
        """Read FILE as the flags say, and describe it."""
        given = self.options | ({} if root is None else {"root": root})
        is_graph = given.pop("graph", False)
        for name in sorted(given.keys() - _OF_BOTH):
            if (name in _OF_GRAPHS) != is_graph:
                fix = "is for hierarchies; leave it out" if is_graph else "needs --graph"
                raise ValueError(f"--{name.replace('_', '-')} {fix}.")
        if not is_graph:
            return read_hierarchy(file, **given)
        if file is None:
            raise ValueError("--graph says how to read a FILE; give one.")
        graph = rg.Graph.read(file, **given)
        edges, weights = graph.edges, graph.weights
        kind = "directed" if graph.directed else "undirected"
        if (weights != 1).any():
            kind += f", with weights from {weights.min():g} to {weights.max():g}"
        typer.echo(f"Read {file}: {_counted(node=len(graph), edge=len(edges))}, {kind}")
        source, target = (graph.labels[end] for end in edges[0])
        typer.echo(f"For example, {source!r} has an edge to {target!r}.")
        return graph


@contextlib.contextmanager
def plain_warnings() -> Iterator[None]:
    """Show a reader's notices as their messages, without file and line."""
    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = lambda message, *_, **__: typer.echo(f"Warning: {message}", err=True)
        yield


def _counted(**counts: int) -> str:
    """Counts of 0 are left out."""
    parts = (f"{n:,} {noun.replace('_', ' ')}{'s' * (n != 1)}" for noun, n in counts.items() if n)
    return ", ".join(parts)
