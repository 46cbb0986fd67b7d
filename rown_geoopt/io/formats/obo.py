"""OBO ontologies: the live terms, their links and their words.

The lines are parsed here. fastobo, and so pronto, refuses releases of the Gene Ontology and of the
Sequence Ontology for one odd xref, and obonet cuts a quoted text at a ``!``.
"""

import re
from collections.abc import Iterator

from ..limits import require_nodes
from ..messages import quote
from ..options import ReadOptions
from ..record import Builder, Record, Source
from ..relations import IS_A, Triple, add_links, choose, doubt_unlisted
from .identifiers import with_own_names

Stanza = list[tuple[str, str]]
"""Tags and their values."""

EXPORT_REMARK = "remark: Written by rown_geoopt. The links of its hierarchy are: "
_LINKS = "is_a", "intersection_of", "relationship"
_LINE = re.compile(
    r"^[ \t]*(?:\[(\w+)\][ \t]*(?:!.*)?$|(id|name|def|(?:\w+_)?synonym|alt_id|xref"
    rf"|is_obsolete|replaced_by|{'|'.join(_LINKS)})[ \t]*:[ \t]*(.*))",
    re.MULTILINE | re.IGNORECASE,
)
_STRAY = re.compile(r"(?mi)^[ \t]*(?!is_a[ \t]*:)is[-_ ]?a\b.*")
_CONDITION = re.compile(
    r'[{,]\s*(gci_relation=|gci_filler=|all_only="true|(max)?[cC]ardinality="0)'
)
_IDS = re.compile(r"(?:\\.|[^\\{!])*")
_NAME_END = re.compile(r"""\s+(?:!|\{\s*[\w:/#.-]+\s*=(?:"(?:\\.|[^"\\])*"|[^}"])*\}\s*(?:!|$))""")
# A quoted text ends at the quote before its scope or xrefs, as people forget to escape the others.
_END = r"\s*(?:(?:EXACT|BROAD|NARROW|RELATED)\b|\[|\{|!|$)"
_TEXTS = [
    re.compile(rf'"((?:\\.|[^\\])*?)"(?=(?i:{_END}))'),
    re.compile(rf'["“]((?:\\.|[^\\])*?)["”](?=(?i:{_END}))'),
    re.compile(rf'"?(.*?)(?={_END})'),
]
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "W": " "}


def read_obo(source: Source, options: ReadOptions) -> Record:
    text = source.text
    require_nodes(text.count("[Term]") - text.count("is_obsolete: true"))
    if stray := _STRAY.search(text):
        line = text.count("\n", 0, stray.start()) + 1
        raise ValueError(f"Line {line:,}, {quote(stray[0].strip())}, should begin with is_a:")
    builder, links, aliases, terms = Builder(), list[Triple](), {}, dict[str, Stanza]()
    for kind, stanza in _stanzas(text):
        ids = [_identifier(value) for tag, value in stanza if tag == "id"]
        if kind == "term" and (len(ids) != 1 or not ids[0]):
            what = f"the ids {ids[0]} and {ids[1]}" if len(ids) > 1 else "no id line"
            raise ValueError(f"One of its [Term] stanzas has {what}. Give each exactly one.")
        if kind == "term":
            terms.setdefault(ids[0], []).extend(stanza)  # a term may have several stanzas
        elif kind == "typedef" and ids:
            names = [_name(value) for tag, value in stanza if tag in ("name", "xref")]
            aliases[ids[0]] = names + ids if ":" in ids[0] else ids + names
        elif kind not in ("instance", "annotation") and ids:
            raise ValueError(f"The line id: {ids[0]} stands in no [Term] stanza. Put it in one.")
    for term, stanza in terms.items():
        _add_term(builder, term, stanza)
        links += _links(term, stanza)
    header = text.partition("[Term]")[0]
    exported = re.search(f"(?m)^{EXPORT_REMARK}(.+)", header)
    present = {how for _, how, _ in links}
    wanted = options.relations or (exported[1].split(",") if exported else [IS_A])
    chosen = choose(present | set(wanted if exported else ()), wanted, aliases)
    unlisted = add_links(builder, links, chosen, aliases)
    if re.search(r"(?m)^import:", header):  # terms of another prefix are defined there
        prefixes = {term.partition(":")[0] for term in terms}
        unlisted = [name for name in unlisted if name.partition(":")[0] in prefixes]
    doubt_unlisted(unlisted, options)
    record = builder.record("[Term] stanzas with is_a lines", options.as_is)
    return with_own_names(record) if exported else record


def _stanzas(text: str) -> Iterator[tuple[str, Stanza]]:
    kind, stanza = "header", Stanza()
    for heading, tag, value in _LINE.findall(text):
        if heading:
            yield kind, stanza
            kind, stanza = heading.casefold(), []
        else:
            stanza.append((tag.lower(), value))
    yield kind, stanza


def _add_term(builder: Builder, term: str, stanza: Stanza) -> None:
    labels = list(dict.fromkeys(_name(value) for tag, value in stanza if tag == "name"))
    if len(labels) > 1 and sum(tag == "id" for tag, _ in stanza) > 1:
        raise ValueError(
            f"The terms {quote(labels[0])} and {quote(labels[1])} both have the id {term}. Give "
            "each its own."
        )
    is_obsolete = any(t == "is_obsolete" and _identifier(v).lower() == "true" for t, v in stanza)
    if is_obsolete:
        builder.retired.add(term)
    else:
        builder.add_node(term, next(iter(labels), None))
    for tag, value in stanza:
        if tag == "alt_id":
            builder.add_successor(_identifier(value), term)
        elif tag == "replaced_by" and is_obsolete:
            builder.add_successor(term, _identifier(value))
        elif tag == "def":
            builder.definitions.setdefault(term, _split_off_text(value)[0])
        elif tag.endswith("synonym"):
            synonym, rest = _split_off_text(value)
            is_exact = tag == "exact_synonym" or rest.upper().startswith("EXACT")
            builder.add_synonyms(term, [synonym], is_exact)


def _links(term: str, stanza: Stanza) -> Iterator[Triple]:
    """Without those that hold only under a condition. An intersection's genus is is_a."""
    for tag, value in stanza:
        if tag in _LINKS and not _CONDITION.search(value.replace(" ", "")):
            ids = _identifiers(value)
            if len(ids) == 1 and tag != "relationship":
                yield term, IS_A, ids[0]
            elif len(ids) >= 2 and tag != "is_a":
                yield term, ids[0], " ".join(ids[1:])
            elif ids and tag == "is_a":  # an id with spaces, which match the term's own or nothing
                yield term, IS_A, " ".join(ids)
            else:
                raise ValueError(
                    f"In {term}, {tag}: {quote(value)} names no link. Complete it, or delete it."
                )


def _identifiers(value: str) -> list[str]:
    """Those before a line's qualifiers and its comment."""
    bare = _IDS.match(value)
    assert bare is not None
    return [_unescape(word) for word in re.findall(r"(?:\\.|\S)+", bare[0])]


def _identifier(value: str) -> str:
    return " ".join(_identifiers(value))


def _name(value: str) -> str:
    return _unescape(_NAME_END.split(value, maxsplit=1)[0].strip(" \t"))


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text)


def _split_off_text(value: str) -> tuple[str, str]:
    """The text of a line with its escapes decoded, and what follows: its scope and its xrefs."""
    text = next(filter(None, (pattern.match(value) for pattern in _TEXTS)))
    return _unescape(text[1].strip(" \t")), value[text.end() :].lstrip()
