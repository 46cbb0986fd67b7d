"""GraphML, whose edges lead from the child, their source, to the parent, their target.

ElementTree reads it: networkx passes over nested graphs, and all graphs after the first.
"""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..messages import option, some, warn
from ..table import Column, Row, find_columns
from .doubts import AS_GRAPH, Account
from .graph import Builder, Graph, Source
from .signatures import without_declaration
from .word_columns import add_words, find_word_columns


def read_graphml(
    source: Source,
    child_column: Column | None,
    parent_column: Column | None,
    label_column: Column | None,
    tree: int | None,
    **given: Column | None,
) -> Graph:
    child, parent = find_columns(
        ["source", "target"], 2, child_column=child_column, parent_column=parent_column
    )
    try:
        document = ElementTree.fromstring(without_declaration(source.text))
        graphs = _chosen_graphs(document, tree)
        nodes, edges = _nodes(document, graphs), _edges(graphs)
    except (SyntaxError, KeyError) as error:
        reason = f"an element lacks its {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"It is not valid GraphML: {reason}.") from error
    keys = list(dict.fromkeys(key for data in nodes.values() for key in data))
    (label,) = find_columns(keys, len(keys), label_column=label_column)
    usual = [key for word in ("label", "name") for key in keys if key.casefold() == word]
    key = next(iter(usual), "") if label is None else keys[label]
    builder = Builder()
    for node, data in nodes.items():
        builder.add_node(node, data.get(key))
    edges = [edge[::-1] for edge in edges] if parent == 0 or child == 1 else edges
    for edge in edges + _nesting(graphs, edges):
        builder.add_edge(*edge)
    rows = ((node, Row(0, [data.get(key, "") for key in keys])) for node, data in nodes.items())
    add_words(builder, find_word_columns(keys, len(keys), given, [label]), rows)
    graph = builder.graph("<edge> elements")
    turn = f"If its edges lead from the parent, set {option('parent_column')} to source."
    graph._account = Account(
        turn if child is None and parent is None else None,
        unlisted=[name for name in graph.names if name not in nodes] if nodes else [],
    )
    return graph


def _chosen_graphs(document: Element, tree: int | None) -> list[Element]:
    """All of them, with those nested in them, unless they reuse each other's ids."""
    tops = document.findall("{*}graph")
    choice = f"Set {option('tree')} to a number from 1 to {len(tops)}"
    if tree is not None and tree > len(tops):
        raise ValueError(f"It has no graph {tree}. {choice}.")
    ids = [{node.get("id") for node in top.iterfind(".//{*}node")} for top in tops]
    if tree is None and len(set().union(*ids)) < sum(map(len, ids)):
        raise ValueError(f"It holds {len(tops)} graphs, whose nodes share ids. {choice}.")
    chosen = tops if tree is None else [tops[tree - 1]]
    return [graph for top in chosen for graph in (top, *top.iterfind(".//{*}graph"))]


def _nodes(document: Element, graphs: list[Element]) -> dict[str, dict[str, str]]:
    keys = [key for key in document.iterfind("{*}key") if key.get("for", "all") in ("node", "all")]
    names = {key.attrib["id"]: key.get("attr.name", key.attrib["id"]) for key in keys}
    nodes: dict[str, dict[str, str]] = {}
    for node in (node for graph in graphs for node in graph.iterfind("{*}node")):
        data = nodes.setdefault(node.attrib["id"], {})
        for entry in node.iterfind("{*}data"):
            if (shown := entry.findtext(".//{*}NodeLabel")) is not None:  # yEd's
                data.setdefault("label", shown.strip())
            elif not len(entry):
                data[names.get(entry.attrib["key"], entry.attrib["key"])] = (
                    entry.text or ""
                ).strip()
    return nodes


def _edges(graphs: list[Element]) -> list[tuple[str, ...]]:
    edges: list[tuple[str, ...]] = []
    for graph in graphs:
        if graph.find("{*}hyperedge") is not None:
            raise ValueError("It has a <hyperedge>, which names no parent. Write it as <edge>s.")
        default = str(graph.get("edgedefault") == "directed").lower()
        for edge in graph.iterfind("{*}edge"):
            if edge.get("directed", default) not in ("true", "1"):
                raise ValueError(
                    "Its graph has undirected edges, so it does not say which end is the parent. "
                    'If they all lead one way, write edgedefault="directed" in its <graph> element.'
                    f" {AS_GRAPH}"
                )
            edges.append((edge.attrib["source"], edge.attrib["target"]))
    return edges


def _nesting(graphs: list[Element], edges: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """A nested node to which no edge gives a parent lies below the node that holds it."""
    children = {child for child, _ in edges}
    holders = (node for graph in graphs for node in graph.iterfind("{*}node"))
    nested: list[tuple[str, ...]] = [
        (node.attrib["id"], holder.attrib["id"])
        for holder in holders
        for node in holder.iterfind("{*}graph/{*}node")
        if node.attrib["id"] not in children
    ]
    if guessed := [node for node, _ in nested if edges]:
        warn(
            f"Nested nodes without an edge to a parent were put below the node that holds them: "
            f"{some(guessed)}. To put one elsewhere, give it an <edge>."
        )
    return nested
