"""Which format a text begins like. A table has no signature."""

import re

_HEAD = 100_000
_TERM = r"(<[^\s>]*>|_:\S+)"
_SIGNATURES = {
    "json": r"""\A\s*((```|//|/\*).*\s*)?(\{\s*["'}]|\[\s*[{\[("\]])""",
    "nexus": r"(?i)\A\s*#NEXUS",
    "obo": r"(?m)^[ \t]*(format-version:|\[Term\][ \t]*(!.*)?$)",
    "graphml": r"(?s)\A\s*(<[?!].*)?<(\w+:)?graphml\b",
    "rdf": r"(?m)\A\s*<(\?xml|!|rdf:|RDF\s)|^[ \t]*(@prefix|@base|(?i:PREFIX\s+\S*:|BASE)\s+<\S*>)"
    rf"""|^[ \t]*{_TERM}\s*(a\s|<[^\s>]*>)\s*[<"'_\[].*[.;,\[][ \t]*(#.*)?$""",
    "newick": r"\A\s*(\[[^]]*\]\s*)*\((\s*\(|[^()]*[,:][^()]*[()]|[^()]*\)[^();]*;\s*\Z)",
    "ncbi": r"\A\s*\d+\t\|\t\d+(\t\||\n)",
}
"""The first to match is taken."""
_UNREAD = {
    r"\d+\t\|\t.*\t\|\t(synonym|scientific name)\t\|\n": (
        "NCBI's names.dmp, which has no parents. Give the nodes.dmp that lies beside it"
    ),
    r"\s*(Prefix|Ontology)[(:]|(<\?xml.*\s*)?<Ontology\b": (
        "OWL in a syntax that is not RDF. Save it as RDF/XML or Turtle"
    ),
}


def format_of(text: str) -> str | None:
    head = text[:_HEAD]
    return next((name for name, mark in _SIGNATURES.items() if re.search(mark, head)), None)


def require_readable(text: str) -> None:
    for signature, what in _UNREAD.items():
        if re.match(signature, text[:_HEAD]):
            raise ValueError(f"It is {what}.")


def declared_encoding(content: bytes) -> str | None:
    """That of an XML file. A declared UTF says little, as editors keep it when they resave."""
    found = re.match(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']((?i:(?!utf))[\w.-]+)""", content)
    return found[1].decode() if found else None


def without_declaration(xml: str) -> str:
    """The text is decoded already, so its parser must not heed the encoding that it declares."""
    return re.sub(r"\A\s*<\?xml[^>]*>", "", xml)
