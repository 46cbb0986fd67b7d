"""Which of a file's links are edges, where it has several kinds, such as is_a and part_of."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence

from .messages import doubt, option, some
from .options import ReadOptions
from .record import Builder

Triple = tuple[str, str, str]
"""A link: its child, its relation and its parent."""
Aliases = Mapping[str, list[str]]
"""The further names of relations, the most readable first."""

IS_A = "is_a"
_SAME = {"subclassof": "isa", "broader": "isa", "bfo0000050": "partof", "bfo0000051": "haspart"}
_USUAL = {"isa": IS_A, "partof": "part_of", "haspart": "has_part"}
_DOWNWARD = re.compile(
    r"(has)?(narrower|hyponym|meronym)|has(part|child|subclass|member)|contains|includes|subsumes"
    r"|(is)?(parent|superclass|hypernym)of"
)


@functools.lru_cache
def relation_key(relation: str) -> str:
    """The same for part_of, partOf, "part of", BFO:0000050 and the IRI of any of them."""
    key = re.sub(r"^[a-z]+:(?!\d)|[\W_]", "", re.split("[/#]", relation)[-1]).casefold()
    return _SAME.get(key, key)


def _short_name(relation: str, aliases: Aliases) -> str:
    """One word, such as part_of."""
    best = aliases.get(relation, [relation])[0]
    return _USUAL.get(relation_key(best)) or re.split("[/#]", best)[-1].replace(" ", "_")


def as_iri(id: str) -> str:
    """Where OBO's terms are IRIs, a former id or a successor may still be written HP:0000001."""
    short = re.fullmatch(r"(\w+):(\w+)", id)
    return f"http://purl.obolibrary.org/obo/{short[1]}_{short[2]}" if short else id


def choose(present: set[str], wanted: Sequence[str], aliases: Aliases | None = None) -> set[str]:
    """The relations that go by a wanted name."""
    aliases = aliases or {}
    keys = {one: set(map(relation_key, [one, *aliases.get(one, [])])) for one in present}
    missing = [name for name in wanted if not any(relation_key(name) in k for k in keys.values())]
    if missing and present:
        names = sorted({_short_name(one, aliases) for one in present})
        raise ValueError(
            f"No link is of the kind {some(missing)}. {option('relations')} may name "
            f"{', '.join(names[:20])}{', ...' * (len(names) > 20)}."
        )
    return {one for one in present if not keys[one].isdisjoint(map(relation_key, wanted))}


def add_links(
    builder: Builder, links: list[Triple], chosen: set[str], aliases: Aliases
) -> list[str]:
    """Make edges of the chosen links, and keep all but is-a as relations.

    ``builder`` already holds the live terms. The parents that it does not know are returned.
    """
    terms = set(builder.names)
    builder.retired.update(builder.successors.keys() - terms)
    former = {as_iri(id): id for id in builder.successors if as_iri(id) not in terms}
    short = {how: _short_name(how, aliases) for how in {how for _, how, _ in links}}
    others = {(child, parent) for child, how, parent in links if short[how] != IS_A}
    for child, how, parent in (link for link in links if link[0] in terms):
        if how in chosen:
            builder.add_edge(child, former.get(parent, parent))
        if short[how] != IS_A and parent in terms:
            builder.relations.setdefault(child, []).append((short[how], parent))
        elif how in chosen and parent in terms and (child, parent) in others:
            builder.relations.setdefault(child, []).insert(0, (IS_A, parent))  # the edge is both
    return [name for name in builder.names[len(terms) :] if name not in builder.retired]


def doubt_downward(kinds: Iterable[str], fix: str, options: ReadOptions) -> None:
    """Refuse links that would be read as leading to a parent, and whose kind says otherwise."""
    if downward := sorted(kind for kind in kinds if _DOWNWARD.fullmatch(relation_key(kind))):
        cause = f"Links of the kind {some(downward)} lead from the parent to the child."
        doubt(f"{cause} {fix}", options.as_is)


def doubt_unlisted(names: Iterable[str], options: ReadOptions) -> None:
    if unlisted := list(names):
        doubt(
            f"Links lead to {some(unlisted)}, which the file does not define. Correct those ids, "
            "or give each an entry of its own.",
            options.as_is or options.partial,
        )
