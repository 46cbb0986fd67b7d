"""A hierarchy as CSV, xlsx, OBO or SKOS, which the readers turn into the same hierarchy again."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..atomic import require_writable, write_atomically
from ..messages import option, quote
from ..outputs import ending_of
from ..record import Record
from ..relations import IS_A
from ..sheets import Cell, write_sheet
from ..tables.table import WRITTEN
from .identifiers import EXPORT_SCHEME, as_absolute_iri, as_id
from .obo import EXPORT_REMARK

_UNFIT = {
    ".csv": "[\0\r\ud800-\udfff]",
    ".xlsx": r"(?s)[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|\A.{32768}",
    ".obo": "[\0\ud800-\udfff]",
    ".ttl": "[\ud800-\udfff]",
}
"""What a text cannot hold in each format."""
_PREFIXES = """\
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix oboInOwl: <http://www.geneontology.org/formats/oboInOwl#> .
"""


class _Term(NamedTuple):
    name: str | int
    label: str
    parents: list[str | int]
    definition: str
    synonyms: Sequence[str]
    related_synonyms: Sequence[str]
    former_ids: Sequence[str]
    relations: Sequence[tuple[str, str]]


def require_hierarchy_path(path: str | os.PathLike[str], force: bool = False) -> None:
    """Raise the error that `write_hierarchy` would, before long work depends on it."""
    ending_of(path, _UNFIT)
    require_writable(path)
    if not force and (file := Path(path).expanduser()).exists() and file.stat().st_size:
        raise FileExistsError(
            f"{path} exists, and may hold more than the hierarchy does, so it was left as it is. "
            f"Name another file, or set {option('force')} to replace it."
        )


def write_hierarchy(path: str | os.PathLike[str], record: Record, force: bool) -> None:
    """``record`` has labels, and every kind of word."""
    require_hierarchy_path(path, force)
    ending, parents = Path(path).suffix.lower(), [list[str | int]() for _ in record.names]
    for child, parent in record.edges.tolist():
        parents[child].append(record.names[parent])
    columns = [record.words[kind] for kind in ("definitions", *_Term._fields[4:])]
    terms = list(map(_Term, record.names, record.labels or [], parents, *columns))
    unfit = re.compile(_UNFIT[ending])
    for term in terms:
        texts = str(term.name), term.label, term.definition, *term.synonyms, *term.former_ids
        for text in filter(unfit.search, texts):
            raise ValueError(
                f"The node {term.name!r} has a control character or a very long text, which a "
                f"{ending} file cannot hold: {quote(text)}. Correct it, or write a .ttl file."
            )
    if ending in (".csv", ".xlsx"):
        write_sheet(path, _rows(terms))
    else:
        lines = _obo(terms) if ending == ".obo" else _turtle(terms)
        write_atomically(path, "".join(line + "\n" for line in lines).encode())


def _rows(terms: list[_Term]) -> list[list[Cell]]:
    for id, count in Counter(str(term.name) for term in terms).items():
        if count > 1 or not id:
            raise ValueError(f"A table cannot tell which node {id!r} is. Write .obo or .ttl.")
    has_integers = any(isinstance(term.name, int) for term in terms)
    rows: list[list[Cell]] = [[*WRITTEN, *["id_type"] * has_integers]]
    for term in terms:
        lists = map(_listed, (term.synonyms, term.former_ids))
        rows.append([str(term.name), term.label, _listed(term.parents), term.definition, *lists])
        rows[-1] += ["integer" * isinstance(term.name, int)] * has_integers
    return rows


def _listed(values: Sequence[str | int]) -> str:
    """Separated by bars, or as JSON if a text would not survive that."""
    texts = list(map(str, values))
    is_plain = not any(re.search(r"[|\n]|\A[\s\[(]|\s\Z", text) for text in texts)
    return "|".join(texts) if is_plain else json.dumps(texts, ensure_ascii=False)


def _obo(terms: list[_Term]) -> Iterator[str]:
    """An edge that was read from a link such as part_of is written as that link again."""
    by_text = {str(term.name): term.name for term in terms}
    links = {
        term.name: [(how, by_text.get(to, to)) for how, to in term.relations] for term in terms
    }
    kinds = {how for own in links.values() for how, _ in own} - {IS_A}
    votes = Counter[str]()  # a kind was followed if most of its links are edges, and not is-a ones
    for term in terms:
        for how, to in links[term.name]:
            if (IS_A, to) not in links[term.name]:
                votes[how] += 1 if to in term.parents else -1
    followed = set(+votes)
    heirs: dict[str, list[str | int]] = {}
    for term in terms:
        for id in term.former_ids:
            heirs.setdefault(id, []).append(term.name)
    yield "format-version: 1.4"
    yield EXPORT_REMARK + ",".join([IS_A, *map(as_id, sorted(followed))])
    yield "ontology: hierarchy"
    for term in terms:
        own = [
            (how, to) for how, to in links[term.name] if how not in followed or to in term.parents
        ]
        others = {to for how, to in own if how in followed and (IS_A, to) not in own}
        yield from ("", "[Term]", f"id: {as_id(term.name)}", f"name: {_escaped(term.label, '!{')}")
        yield from (f"alt_id: {as_id(id)}" for id in term.former_ids if len(heirs[id]) == 1)
        yield from [f'def: "{_escaped(term.definition)}" []'] if term.definition else []
        yield from (f'synonym: "{_escaped(text)}" EXACT []' for text in term.synonyms)
        yield from (f'synonym: "{_escaped(text)}" RELATED []' for text in term.related_synonyms)
        yield from (f"is_a: {as_id(parent)}" for parent in term.parents if parent not in others)
        yield from (f"relationship: {as_id(how)} {as_id(to)}" for how, to in own if how != IS_A)
    for id in (id for id, names in heirs.items() if len(names) > 1):
        yield from ("", "[Term]", f"id: {as_id(id)}", "is_obsolete: true")
        yield from (f"replaced_by: {as_id(name)}" for name in heirs[id])
    for kind in sorted(kinds):
        yield from ("", "[Typedef]", f"id: {as_id(kind)}", f"name: {_escaped(kind, '!{')}")


def _escaped(text: str, special: str = '"') -> str:
    """With OBO's escapes, also for a space at either end."""
    codes = {"\n": "n", "\r": "r", "\t": "t", " ": "W"}
    pattern = rf"[\\\n\r\t{special}]|\A | \Z"
    return re.sub(pattern, lambda found: "\\" + codes.get(found[0], found[0]), text)


def _turtle(terms: list[_Term]) -> Iterator[str]:
    yield f"{_PREFIXES}\n<{EXPORT_SCHEME}> a skos:ConceptScheme ."
    for term in terms:
        texts = {
            "skos:notation": [str(term.name)],
            "skos:prefLabel": [term.label],
            "skos:definition": [term.definition] if term.definition else [],
            "skos:altLabel": term.synonyms,
            "skos:hiddenLabel": term.related_synonyms,
            "oboInOwl:hasAlternativeId": list(map(as_id, term.former_ids)),
        }
        yield f"\n<{as_absolute_iri(term.name)}> a skos:Concept ;"
        for predicate, values in texts.items():  # a string of JSON is one of Turtle
            yield from (f"    {predicate} {json.dumps(v, ensure_ascii=False)} ;" for v in values)
        yield from (f"    skos:broader <{as_absolute_iri(parent)}> ;" for parent in term.parents)
        yield from [] if term.parents else [f"    skos:topConceptOf <{EXPORT_SCHEME}> ;"]
        yield f"    skos:inScheme <{EXPORT_SCHEME}> ."
