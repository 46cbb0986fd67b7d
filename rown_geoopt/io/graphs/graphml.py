"""GraphML, whose edges lead from the child, their source, to the parent, their target."""

from typing import Any

from ..messages import option, warn
from ..table import Column, Row, find_columns
from .graph import Builder, Graph, Source, upside_down
from .word_columns import add_words, find_word_columns


def read_graphml(
    source: Source,
    child_column: Column | None,
    parent_column: Column | None,
    label_column: Column | None,
    **given: Column | None,
) -> Graph:
    child, parent = find_columns(
        ["source", "target"], 2, child_column=child_column, parent_column=parent_column
    )
    network = _parse(source.content)
    keys = list(dict.fromkeys(key for _, data in network.nodes(data=True) for key in data))
    (label,) = find_columns(keys, len(keys), label_column=label_column)
    usual = [key for word in ("label", "name") for key in keys if key.casefold() == word]
    key = next(iter(usual), None) if label is None else keys[label]
    builder = Builder()
    for node, data in network.nodes(data=True):
        builder.add_node(node, str(data.get(key) or "").strip())
    for edge in network.edges():
        builder.add_edge(*(reversed(edge) if parent == 0 or child == 1 else edge))
    rows = (
        (node, Row(0, [str(data.get(key, "")).strip() for key in keys]))
        for node, data in network.nodes(data=True)
    )
    add_words(builder, find_word_columns(keys, len(keys), given, [label]), rows)
    graph = builder.graph("<edge> elements")
    if child is None and parent is None and (doubt := upside_down(graph)):
        warn(f"{doubt} If its edges lead from the parent, set {option('parent_column')} to source.")
    return graph


def _parse(content: bytes) -> Any:
    import networkx

    try:
        network = networkx.parse_graphml(content.lstrip())
    except (SyntaxError, LookupError, TypeError, networkx.NetworkXError) as error:
        raise ValueError(f"It is not valid GraphML: {error}.") from error
    if not network.is_directed():
        raise ValueError(
            "Its graph is undirected, so it does not say which end is the parent. If all its "
            'edges lead one way, write edgedefault="directed" in its <graph> element.'
        )
    return network
