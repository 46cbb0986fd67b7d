"""Which of an ontology's relations are edges."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence

from ..messages import option, some, warn
from .doubts import Account
from .graph import Builder, Graph

Relations = tuple[str, ...] | None
"""Those that the user chose."""
Link = tuple[str, str, str]
"""A child, a relation and a parent."""

IS_A = "is_a"
_SAME = {"subclassof": "isa", "broader": "isa", "bfo0000050": "partof", "bfo0000051": "haspart"}


def as_relations(given: str | Sequence[str] | None) -> Relations:
    if given is None:
        return None
    names = given.split(",") if isinstance(given, str) else given
    names = list(names) if isinstance(names, Iterable) else []
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise ValueError(
            f"{option('relations')} must name one or more, as is_a,part_of does; got {given!r}."
        )
    return tuple(name.strip() for name in names)


@functools.lru_cache
def _key(relation: str) -> str:
    """The same for part_of, partOf, "part of", BFO:0000050 and the IRI of any of them."""
    end = re.split("[/#]", relation)[-1].removeprefix("rdfs:").removeprefix("skos:")
    key = re.sub(r"[\W_]", "", end).casefold()
    return _SAME.get(key, key)


def mention_unheeded(relations: Relations) -> None:
    if relations not in (None, (IS_A,)):
        warn(f"{option('relations')} changes nothing here, as the file names no kinds of link.")


def as_iri(id: str) -> str:
    """Where OBO's terms are IRIs, a former id or a successor may still be written HP:0000001."""
    short = re.fullmatch(r"(\w+):(\w+)", id)
    return f"http://purl.obolibrary.org/obo/{short[1]}_{short[2]}" if short else id


def choose(present: set[str], wanted: Sequence[str], aliases: Mapping[str, list[str]]) -> set[str]:
    """The relations that go by a wanted name. ``aliases`` has their further names."""
    keys = {one: set(map(_key, [one, *aliases.get(one, [])])) for one in present}
    missing = [name for name in wanted if not any(_key(name) in k for k in keys.values())]
    if missing and present:
        names = sorted({aliases.get(one, [one])[0] for one in present})
        listed = ", ".join(names[:20]) + ", ..." * (len(names) > 20)
        warn(f"No link is of the kind {some(missing)}. {option('relations')} may name {listed}.")
    return {one for one in present if not keys[one].isdisjoint(map(_key, wanted))}


def link_terms(
    builder: Builder,
    links: list[Link],
    relations: Relations,
    aliases: Mapping[str, list[str]],
    expected: str,
) -> Graph:
    """Add the chosen links of the live terms, which ``builder`` already holds, and finish."""
    chosen = choose({relation for _, relation, _ in links}, relations or [IS_A], aliases)
    terms = set(builder._numbers)
    builder.retired.update(builder._successors.keys() - terms)
    former = {as_iri(id): id for id in builder._successors if as_iri(id) not in terms}
    for child, relation, parent in links:
        if relation in chosen and child in terms:
            builder.add_edge(child, former.get(parent, parent))
    graph = builder.graph(expected)
    graph._account = Account(
        choose=f"Other kinds of link count if {option('relations')} names them.",
        unlisted=[name for name in graph.names if name not in terms],
    )
    return graph
