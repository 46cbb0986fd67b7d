"""OBO ontologies: the live terms, their ``is_a`` edges and their words."""

import io
import re

from .graph import Builder, Graph, Source

_NEEDED = re.compile(r"^[ \t]*(\[\w+\]|(?:id|name|is_a|is_obsolete):.*)", re.MULTILINE)
_STANZA = re.compile(r"^[ \t]*\[(?=\w+\])", re.MULTILINE)
_WORDS = re.compile(
    r"^[ \t]*(id|def|synonym|exact_synonym|alt_id|is_obsolete|replaced_by):[ \t]*(.*)", re.MULTILINE
)
# A quoted text ends at the quote before its scope or xrefs, as people forget to escape the others.
_END = r"\s*(?:(?:EXACT|BROAD|NARROW|RELATED)\b|\[|\{|!|$)"
_TEXT = re.compile(rf'["“]((?:\\.|[^\\])*?)["”](?=(?i:{_END}))|"?(.*?)(?={_END})')
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}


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
    _add_words(builder, source.text)
    return builder.graph("[Term] stanzas with is_a lines")


def _identifier(value: str) -> str:
    return value.partition("!")[0].strip()


def _add_words(builder: Builder, text: str) -> None:
    """obonet would cut a quoted text at a ``!``, and drops the obsolete terms."""
    for stanza in _STANZA.split(text)[1:]:
        if not stanza.startswith("Term]"):
            continue
        lines = _WORDS.findall(stanza)
        values = {tag: _identifier(value) for tag, value in lines}
        term, is_obsolete = values.get("id", ""), values.get("is_obsolete") == "true"
        for tag, value in lines:
            if tag == "alt_id":
                builder.add_successor(_identifier(value), term)
            elif tag == "replaced_by" and is_obsolete:
                builder.add_successor(term, _identifier(value))
            elif tag == "def":
                builder.definitions.setdefault(term, _split_off_text(value)[0])
            elif tag.endswith("synonym"):
                synonym, rest = _split_off_text(value)
                if tag == "exact_synonym" or rest.upper().startswith("EXACT"):
                    builder.add_synonyms(term, [synonym])


def _split_off_text(value: str) -> tuple[str, str]:
    """The text of a line with its escapes decoded, and what follows: its scope and its xrefs."""
    text = _TEXT.match(value)
    assert text is not None
    plain = re.sub(
        r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1] or text[2] or ""
    )
    return plain.strip(), value[text.end() :].lstrip()
