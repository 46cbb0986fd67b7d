"""OBO ontologies: the live terms and their ``is_a`` edges."""

import io
import re

from .graph import Builder, Graph, Source

_NEEDED = re.compile(r"^[ \t]*(\[\w+\]|(?:id|name|is_a|is_obsolete):.*)", re.MULTILINE)


def read_obo(source: Source) -> Graph:
    import obonet

    # obonet needs a header and a blank line before each stanza, and is slow on unused lines.
    lines = (
        line if line[0] != "[" else "\n[Term]" if line == "[Term]" else "\n[Typedef]"
        for line in _NEEDED.findall(source.text)
    )
    try:
        ontology = obonet.read_obo(io.StringIO("\n".join(["ontology: terms", *lines])))
    except KeyError as error:
        raise ValueError("One of its [Term] stanzas has no id line.") from error
    builder = Builder()
    for term, name in ontology.nodes(data="name", default=""):
        builder.add_node(_identifier(term), re.sub(r"\\(.)", r"\1", name).strip())
    for child, parent in ontology.edges():
        builder.add_edge(_identifier(child), _identifier(parent))
    return builder.graph("[Term] stanzas with is_a lines")


def _identifier(value: str) -> str:
    return value.partition("!")[0].strip()
