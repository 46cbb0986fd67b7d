"""The readers of hierarchies and of networks, and which of them a file needs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..messages import AS_GRAPH
from ..options import ReadOptions
from ..record import Record, Source
from ..tables.hierarchy import LAYOUTS, hierarchy_of_file
from ..tables.network import network_of_file
from .diagrams import as_hierarchy, as_network, reader
from .graph_xml import parse_gexf, parse_graphml
from .json_text import parse_node_links, read_json
from .ncbi import read_ncbi
from .networks import parse_gml, read_matrix_market
from .newick import read_newick, read_nexus
from .obo import read_obo


class Format(NamedTuple):
    read: Callable[[Source, ReadOptions], Record]
    options: Sequence[str] = ()
    """Those that apply to it, besides the ones that apply to every file."""


def _read_rdf(source: Source, options: ReadOptions) -> Record:
    try:
        import rdflib  # noqa: F401
    except ImportError as error:
        raise ImportError("Reading SKOS, RDFS or OWL needs rdflib: pip install rdflib") from error
    from .rdf import read_rdf

    return read_rdf(source, options)


_OF_NODES = [f"{role}_column" for role in ("child", "parent", "label", "definition", "synonym")]
_OF_EDGES = ["directed", "weight_column"]
_DIAGRAMS = {"GraphML": parse_graphml, "GEXF": parse_gexf, "GML": parse_gml}
TABLE = Format(hierarchy_of_file, [*_OF_NODES, "relations", "separator", "sheet"])
HIERARCHIES = dict.fromkeys(LAYOUTS, TABLE) | {
    "obo": Format(read_obo, ["relations"]),
    "rdf": Format(_read_rdf, ["relations"]),
    "json": Format(read_json, [*_OF_NODES, "relations"]),
    "newick": Format(read_newick, ["tree"]),
    "nexus": Format(read_nexus, ["tree"]),
    "ncbi": Format(read_ncbi),
}
NETWORKS = {
    "edges": Format(
        network_of_file, [*_OF_EDGES, "source_column", "target_column", "separator", "sheet"]
    ),
    "json": Format(reader("JSON", parse_node_links, as_network), [*_OF_EDGES, "label_column"]),
    "mtx": Format(read_matrix_market, _OF_EDGES),
}
for _name, _parse in _DIAGRAMS.items():
    HIERARCHIES[_name.lower()] = Format(
        reader(_name, _parse, as_hierarchy), [*_OF_NODES, "relations", "tree"]
    )
    NETWORKS[_name.lower()] = Format(
        reader(_name, _parse, as_network), [*_OF_EDGES, "label_column", "tree"]
    )

_HEAD = 100_000
_TERM = r"(<[^\s>]*>|_:\S+)"
_XML = r"(?s)\A\s*(<[?!].*)?<(\w+:)?"
_SIGNATURES = {
    "json": r"""\A\s*((```|//|/\*).*\s*)?(\{\s*["'}]|\[\s*[{\[("\]])""",
    "nexus": r"(?i)\A\s*#NEXUS",
    "obo": r"(?m)^[ \t]*(format-version:|\[Term\][ \t]*(!.*)?$)",
    "graphml": rf"{_XML}graphml\b",
    "gexf": rf"{_XML}gexf\b",
    "gml": r'\A(?>\s*(#.*|(Creator|Version)\s+("[^"]*"|\S+)))*\s*graph\s*\[',
    "mtx": r"\A\s*%+MatrixMarket",
    "an adjacency list": r"\A#.*\n# GMT .*\n# .*\n",
    "NCBI's names.dmp": r"\A\d+\t\|\t.*\t\|\t(synonym|scientific name)\t\|\n",
    "OWL in a syntax that is not RDF": r"\A(\s*(Prefix|Ontology)[(:]|(<\?xml.*\s*)?<Ontology\b)",
    "rdf": rf"{_XML}RDF\b|(?-s:(?m:^[ \t]*(@prefix|@base|(?i:PREFIX\s+\S*:|BASE)\s+<\S*>)"
    rf"""|^[ \t]*{_TERM}\s*(a\s|<[^\s>]*>)\s*[<"'_\[].*[.;,\[][ \t]*(#.*)?$))""",
    "XML or HTML of an unknown kind": r"\A\s*<([?!]|[A-Za-z][\w:.-]*[\s>](?s:.*)</)",
    "newick": r"\A\s*(\[[^]]*\]\s*)*\((\s*\(|[^()]*[,:][^()]*[()]|[^()]*\)[^();]*;\s*\Z)",
    "ncbi": r"\A\s*\d+\t\|\t\d+(\t\||\n)",
    "Pajek's format": r"(?i)\A(?>\s*%.*\n)*\s*\*(network|vertices|edges|arcs)\b",
    "GDF": r"(?i)\A\s*(node|edge)def>",
    "Graphviz's DOT": r'(?m)^ *(strict +)?(di)?graph\b *("[^"\n]*"|\w+)?\s?\{',
    "a diagram of Mermaid": r"(?m)^ *(graph|flowchart) (T[DB]|BT|LR|RL);?$",
    "UCINET's DL": r"(?i)\A\s*DL\s+N\w?\s*=",
    "LEDA's format": r"(?m)^LEDA\.GRAPH",
    "the format of DIMACS": r"(?m)^p [a-z]+ \d+ \d+ *\n(c.*\n)*[aen] \d",
}
"""The first to match is taken. Those that are described in words are refused."""
_ENDINGS = {
    "newick": ".nwk .newick .nhx .tre .treefile",
    "rdf": ".ttl .nt",
    "mtx": ".mtx",
    "an adjacency list": ".adjlist",
    "YAML": ".yaml .yml",
    "the Trivial Graph Format": ".tgf",
    "Cytoscape's SIF": ".sif",
    "the format of LGL": ".lgl",
    "the format of METIS": ".metis",
}
_FIXES = {
    "NCBI's names.dmp": "It has no parents; give the nodes.dmp that lies beside it.",
    "OWL in a syntax that is not RDF": "Save it as RDF/XML or Turtle.",
    "YAML": "Save it as JSON.",
    "an adjacency list": "Pass networkx.read_adjlist(FILE) to Graph.from_networkx.",
}


def format_of(source: Source, readers: dict[str, Format]) -> str | None:
    """A key of ``readers``, or None for a table, which has no signature."""
    head, ending = source.text[:_HEAD], source.path.name.lower().removesuffix(".gz")
    signed = (name for name, mark in _SIGNATURES.items() if re.search(mark, head))
    by_ending = (name for name, ends in _ENDINGS.items() if ending.endswith(tuple(ends.split())))
    name = next(signed, None) or next(by_ending, None) if head else None
    if name is None or name in readers:
        return name
    if name in HIERARCHIES:
        raise ValueError(
            f"It looks like {name}, which is read only as a hierarchy. Use Hierarchy.read (leave "
            "out --graph), or save the edges as a table."
        )
    if name in NETWORKS:
        raise ValueError(f"It looks like {name}, which is read only as a network. {AS_GRAPH}")
    fix = _FIXES.get(name, "Save it as GraphML, or its edges as a table.")
    raise ValueError(f"It is {name}, which is not read. {fix}")
