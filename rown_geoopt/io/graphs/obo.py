"""OBO ontologies: the live terms, their links and their words.

The lines are parsed here. fastobo, and so pronto, refuses releases of the Gene Ontology and of the
Sequence Ontology for one odd xref, and obonet cuts a quoted text at a ``!``.
"""

import re
from collections.abc import Iterator

from ..limits import require_nodes
from ..messages import quote, warn
from .graph import Builder, Graph, Source
from .relations import IS_A, Link, Relations, link_terms

Stanza = list[tuple[str, str]]
"""Tags and their values."""

_LINKS = "is_a", "intersection_of", "relationship"
_LINE = re.compile(
    r"^[ \t]*(?:\[(\w+)\][ \t]*(?:!.*)?$|(id|name|def|synonym|exact_synonym|alt_id|xref"
    rf"|is_obsolete|replaced_by|{'|'.join(_LINKS)})[ \t]*:[ \t]*(.*))",
    re.MULTILINE,
)
_STRAY = re.compile(r"(?m)^[ \t]*(?!is_a[ \t]*:)(?i:is[-_ ]?a)\b.*")
_IDS = re.compile(r"(?:\\.|[^\\{!])*")
_NAME_END = re.compile(r"""\s+(?:!|\{\s*[\w:/#.-]+\s*=(?:"(?:\\.|[^"\\])*"|[^}"])*\}\s*(?:!|$))""")
# A quoted text ends at the quote before its scope or xrefs, as people forget to escape the others.
_END = r"\s*(?:(?:EXACT|BROAD|NARROW|RELATED)\b|\[|\{|!|$)"
_TEXT = re.compile(rf'["“]((?:\\.|[^\\])*?)["”](?=(?i:{_END}))|"?(.*?)(?={_END})')
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}


def read_obo(source: Source, relations: Relations) -> Graph:
    require_nodes(source.text.count("[Term]") - source.text.count("is_obsolete: true"))
    builder, links, aliases, terms = Builder(), list[Link](), {}, dict[str, Stanza]()
    for kind, stanza in _stanzas(source.text):
        ids = [_identifier(value) for tag, value in stanza if tag == "id"]
        if kind == "term" and (len(ids) != 1 or not ids[0]):
            what = f"the ids {ids[0]} and {ids[1]}" if len(ids) > 1 else "no id line"
            raise ValueError(f"One of its [Term] stanzas has {what}. Give each exactly one.")
        if kind == "term":
            terms.setdefault(ids[0], []).extend(stanza)  # a term may have several stanzas
        elif kind == "typedef" and ids:
            aliases[ids[0]] = ids + [_name(text) for tag, text in stanza if tag in ("name", "xref")]
    for term, stanza in terms.items():
        _add_term(builder, term, stanza)
        links += _links(term, stanza)
    if stray := _STRAY.search(source.text):
        line = source.text.count("\n", 0, stray.start()) + 1
        warn(f"Line {line:,}, {quote(stray[0].strip())}, was left out. Begin it with is_a:")
    return link_terms(builder, links, relations, aliases, "[Term] stanzas with is_a lines")


def _stanzas(text: str) -> Iterator[tuple[str, Stanza]]:
    kind, stanza = "header", Stanza()
    for heading, tag, value in _LINE.findall(text):
        if heading:
            yield kind, stanza
            kind, stanza = heading.casefold(), []
        else:
            stanza.append((tag, value))
    yield kind, stanza


def _add_term(builder: Builder, term: str, stanza: Stanza) -> None:
    is_obsolete = any(t == "is_obsolete" and _identifier(v).lower() == "true" for t, v in stanza)
    if is_obsolete:
        builder.retired.add(term)
    else:
        builder.add_node(term, next((_name(value) for tag, value in stanza if tag == "name"), ""))
    for tag, value in stanza:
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


def _links(term: str, stanza: Stanza) -> Iterator[Link]:
    """One with a gci_relation holds only under a condition. An intersection's genus is is_a."""
    for tag, value in stanza:
        if tag in _LINKS and not re.search(r"[{,]\s*gci_(relation|filler)\s*=", value):
            ids = _identifiers(value)
            if len(ids) == 1 and tag != "relationship":
                yield term, IS_A, ids[0]
            elif len(ids) == 2 and tag != "is_a":
                yield term, ids[0], ids[1]
            elif tag == "is_a" and ids:  # an id with spaces, which match the term's own or nothing
                yield term, IS_A, " ".join(ids)
            else:
                warn(f"In {term}, {tag}: {quote(value)} names no link, and was left out.")


def _identifiers(value: str) -> list[str]:
    """Those before a line's qualifiers and its comment."""
    bare = _IDS.match(value)
    assert bare is not None
    return [_unescape(word) for word in re.findall(r"(?:\\.|\S)+", bare[0])]


def _identifier(value: str) -> str:
    return " ".join(_identifiers(value))


def _name(value: str) -> str:
    return _unescape(_NAME_END.split(value, maxsplit=1)[0]).strip()


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text)


def _split_off_text(value: str) -> tuple[str, str]:
    """The text of a line with its escapes decoded, and what follows: its scope and its xrefs."""
    text = _TEXT.match(value)
    assert text is not None
    return _unescape(text[1] or text[2] or "").strip(), value[text.end() :].lstrip()
