"""GraphML and GEXF.

ElementTree parses them. networkx passes over nested graphs, further graphs and default weights,
and refuses edges of mixed direction and most of GEXF's namespaces.
"""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..messages import option
from ..options import ReadOptions
from .diagrams import Diagram, Edge

_IS_DIRECTED = {"directed": True, "true": True, "1": True, None: None}


def without_declaration(xml: str) -> str:
    """The text is decoded already, so its parser must not heed the encoding that it declares."""
    return re.sub(r"\A\s*<\?xml[^>]*>", "", xml)


def parse_graphml(text: str, options: ReadOptions) -> Diagram:
    document, diagram = ElementTree.fromstring(without_declaration(text)), Diagram([], [], [])
    keys = document.findall("{*}key")
    names = {key.attrib["id"]: key.get("attr.name", key.attrib["id"]) for key in keys}
    defaults = {
        kind: {
            names[key.attrib["id"]]: default.strip()
            for key in keys
            if key.get("for", "all") in (kind, "all") and (default := key.findtext("{*}default"))
        }
        for kind in ("node", "edge")
    }

    def attributes(element: Element, kind: str) -> dict[str, str]:
        found = defaults[kind] | {k: v for k, v in element.items() if k in ("label", "weight")}
        for entry in element.iterfind("{*}data"):
            if (shown := entry.findtext(".//{*}NodeLabel")) is not None:  # yEd's
                found.setdefault("label", shown.strip())
            elif not len(entry):
                found[names.get(key := entry.attrib["key"], key)] = (entry.text or "").strip()
        return found

    for top in _chosen_graphs(document, options.tree):
        for graph in top, *top.iterfind(".//{*}graph"):
            if graph.find("{*}hyperedge") is not None:
                raise ValueError("It has a <hyperedge>, which joins no pair. Write it as <edge>s.")
            for node in graph.iterfind("{*}node"):
                diagram.nodes.append((id := node.attrib["id"], attributes(node, "node")))
                held = node.iterfind("{*}graph/{*}node")
                diagram.nested.extend((inner.attrib["id"], id) for inner in held)
            for edge in graph.iterfind("{*}edge"):
                way = edge.get("directed", graph.get("edgedefault", top.get("edgedefault")))
                diagram.edges.append(_edge(edge, way, attributes(edge, "edge")))
    return diagram


def parse_gexf(text: str, options: ReadOptions) -> Diagram:
    document, diagram = ElementTree.fromstring(without_declaration(text)), Diagram([], [], [])
    for graph in _chosen_graphs(document, options.tree):
        for_nodes, for_edges = (
            graph.findall(f"{{*}}attributes[@class='{kind}']/{{*}}attribute")
            for kind in ("node", "edge")
        )
        for node in graph.iterfind(".//{*}node"):
            diagram.nodes.append((id := node.attrib["id"], _gexf_attributes(node, for_nodes)))
            held = node.iterfind("{*}nodes/{*}node")
            diagram.nested.extend((inner.attrib["id"], id) for inner in held)
            holders = [node.get("pid"), *(p.get("for") for p in node.iterfind("{*}parents/*"))]
            diagram.nested.extend((id, holder) for holder in holders if holder)
        for edge in graph.iterfind(".//{*}edge"):
            way = edge.get("type", graph.get("defaultedgetype", "undirected"))
            diagram.edges.append(_edge(edge, way, _gexf_attributes(edge, for_edges)))
    return diagram


def _gexf_attributes(element: Element, declared: list[Element]) -> dict[str, str]:
    """An attribute that changes over time has all its values, which is then no valid weight."""
    titles = {one.attrib["id"]: one.get("title", one.attrib["id"]) for one in declared}
    found = {titles[one.attrib["id"]]: t for one in declared if (t := one.findtext("{*}default"))}
    found |= {key: value for key, value in element.items() if key in ("label", "weight", "kind")}
    values: dict[str, list[str]] = {}
    for entry in element.iterfind("{*}attvalues/{*}attvalue"):
        key = entry.get("for") or entry.attrib["id"]
        values.setdefault(titles.get(key, key), []).append(entry.attrib["value"])
    return found | {title: ", ".join(dict.fromkeys(texts)) for title, texts in values.items()}


def _edge(edge: Element, way: str | None, attributes: dict[str, str]) -> Edge:
    directed = _IS_DIRECTED.get(way and way.lower(), False)
    return Edge(edge.attrib["source"], edge.attrib["target"], directed, attributes)


def _chosen_graphs(document: Element, tree: int | None) -> list[Element]:
    """All of them, unless they reuse each other's ids."""
    tops = document.findall("{*}graph")
    choice = f"Set {option('tree')} to a number from 1 to {len(tops)}"
    if tree is not None and tree > len(tops):
        raise ValueError(f"It has no graph {tree}. {choice}.")
    ids = [{node.get("id") for node in top.iterfind(".//{*}node")} for top in tops]
    if tree is None and len(set().union(*ids)) < sum(map(len, ids)):
        raise ValueError(f"It holds {len(tops)} graphs, whose nodes share ids. {choice}.")
    return tops if tree is None else [tops[tree - 1]]
