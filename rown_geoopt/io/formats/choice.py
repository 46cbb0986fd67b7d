"""The formats that are not tables, and which of them a file has."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..messages import AS_GRAPH
from ..options import ReadOptions
from ..record import Record, Source
from .diagrams import Diagram, as_hierarchy, as_network
from .graph_xml import parse_gexf, parse_graphml
from .json_text import parse_node_links, read_json
from .ncbi import read_ncbi
from .networks import parse_gml, read_matrix_market
from .newick import read_newick
from .nexus import read_nexus
from .obo import read_obo
from .rdf import read_rdf


class Format(NamedTuple):
    read: Callable[[Source, ReadOptions], Record]
    options: Sequence[str] = ()
    """Those that apply to it, besides the ones that apply to every file."""


def _of_diagram(
    name: str,
    parse: Callable[[str, ReadOptions], Diagram],
    convert: Callable[[Diagram, ReadOptions], Record],
) -> Callable[[Source, ReadOptions], Record]:
    def read(source: Source, options: ReadOptions) -> Record:
        from networkx import NetworkXError

        try:
            diagram = parse(source.text, options)
        except (SyntaxError, KeyError, TypeError, AttributeError, NetworkXError) as error:
            reason = f"an entry lacks its {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"It is not valid {name}: {reason}.") from error
        return convert(diagram, options)

    return read


_COLUMNS = [f"{role}_column" for role in ("child", "parent", "label", "definition", "synonym")]
_DIAGRAMS = {"GraphML": parse_graphml, "GEXF": parse_gexf, "GML": parse_gml}
HIERARCHIES = {
    "obo": Format(read_obo, ["relations"]),
    "rdf": Format(read_rdf, ["relations"]),
    "json": Format(read_json, [*_COLUMNS, "relations"]),
    "newick": Format(read_newick, ["tree"]),
    "nexus": Format(read_nexus, ["tree"]),
    "ncbi": Format(read_ncbi),
} | {
    name.lower(): Format(_of_diagram(name, parse, as_hierarchy), [*_COLUMNS, "relations", "tree"])
    for name, parse in _DIAGRAMS.items()
}
NETWORKS = {
    "mtx": Format(read_matrix_market, ["weight_column"]),
} | {
    name.lower(): Format(
        _of_diagram(name, parse, as_network), ["weight_column", "label_column", "tree"]
    )
    for name, parse in (_DIAGRAMS | {"JSON": parse_node_links}).items()
}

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


def format_of(source: Source, is_network: bool) -> str | None:
    """A key of `NETWORKS` or of `HIERARCHIES`, or None for a table, which has no signature."""
    head, ending = source.text[:_HEAD], source.path.name.lower().removesuffix(".gz")
    signed = (name for name, mark in _SIGNATURES.items() if re.search(mark, head))
    by_ending = (name for name, ends in _ENDINGS.items() if ending.endswith(tuple(ends.split())))
    name = next(signed, None) or next(by_ending, None) if head else None
    if name is None or name in (NETWORKS if is_network else HIERARCHIES):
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


def declared_encoding(content: bytes) -> str | None:
    """That of an XML file. A declared UTF says little, as editors keep it when they resave."""
    found = re.match(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']((?i:(?!utf))[\w.-]+)""", content)
    return found[1].decode() if found else None
