"""The one table of headings, which gives each column its roles."""

import functools
import re
import unicodedata

_KIN = r"(child(ren|s)?|parents?|descendants?|ancestors?|hyponyms?|sub ?class(es)?)"
_OWN = r"((skos|term|concept|class|node|child|category|item|soc|short|long|full|exact) )*"
_END = r"( s)?( \d+| [a-z]{2}| english)?"  # as in "Synonym(s)", "Synonym 2" and "definition@en"

_PATTERNS = {
    # A heading that has one of these roles has no other.
    "tally": rf"(.* )?(num|n|nb|no|nr|number|count|total|has|is|first|last|max|leaf)( \w+){{0,2}} ?"
    rf"{_KIN}( \w+)?(?<! of)(?<!^has parent)"
    rf"|(.* )?{_KIN} ?(count|cnt|total|flag|order|position|index|type|level|depth)",
    "parent": r"(.* )?(parents?(id|key|code|name)?|hypernyms?|broader"
    r"|super ?(class(es)?|type|cat\w*)"
    r"|ancestors?|sub ?class ?of|(child|part|kind|type) of|is ?a$|reports to|belongs to|manager|mgr"
    r"|supervisor|superior|boss|pid|eltern\w*|oberbegriff|ubergeordnet\w*|padre)( .*)?",
    "children": r"(children|descendants|hyponyms|subclasses)( \w+)?|child (ids|names|codes)",
    "former_ids": rf"{_OWN}(alt|former|old|previous|obsolete) ?(id|code)s?{_END}",
    "synonyms": rf"{_OWN}(synonyms?|alias(es)?|lemmas|aka|also known as"
    rf"|(alt|alternate|alternative|other) ?(label|name|term)s?){_END}",
    "definition": rf"{_OWN}(definitions?|def|gloss|meaning){_END}",
    "replaced_by": r"replaced by( .*)?",
    "obsolete": r"(is |owl )?(obsolete|deprecated|retired|deleted)( flag)?|invalid reason",
    "relation": r"(relation(ship)?|rel|predicate)( type| id| name)?|(edge|link) type|interaction",
    "distance": r"(.* )?((p|q|e) ?val(ue)?s?|p ?adj|fdr|distance|dist|length|cost|duration|km|miles"
    r"|dissimilarity|divergence|delay|latency|travel time)( .*)?|p|q",
    "time": r"(.* )?(time|timestamp|ts|date|datetime|year|created|updated|modified|version)( .*)?",
    # A heading may have several of these.
    "child": r"(.* )?(child(id)?|hyponym|narrower|sub ?class|descendant|unterbegriff)( .*)?",
    "id": r"(.* )?(ids?|uid|identifier|code|key|iri|uri|curie|node|notation|taxid|accession|otu|asv"
    r"|sku|barcode|tree numbers?)|no|nr|number|wbs",
    "index": r"|index|idx|row|row (id|number|no)|unnamed \d+|no|nr|#",
    "label": r"(.* )?((pref(erred)?)? ?(label|term)|name|title"
    rf"|bezeichnung|libelle|nombre|nom){_END}",
    "text": r"(.* )?(text|word|concept|category|product|item|token|phrase)s?",
    "description": rf"{_OWN}(descriptions?|desc){_END}|.* (description|desc)",
    "path": r"(.* )?(paths?|breadcrumbs?|taxon(omy)?|hierarchy|lineage|classification)",
    "depth": r"(outline |hierarchy |indent |tree )?(level|lvl|depth|indent|tier)",
    "level": r"(\w+ ){0,2}((level|lvl|l|tier|rank|cat|category) \d+|(sub|super)*(domain|kingdom"
    r"|phylum|class|order|family|genus|species|continent|country|region|state|province|county|city"
    r"|sector|industry|division|department|section|segment|chapter|group|category|type|product"
    r"|item))( name| title| label)?",
    "class": r"(\w+ ){0,2}(labels?|class(es)?|clusters?|groups?|category|type|celltype|target"
    r"|digit|leiden|louvain|k ?means|h?dbscan|partition|clust"
    r"|community|batch|ident|species|res)( id| name| res.*| \d.*)?",
    "weight": r"(.* )?(weights?|counts?|value|score|strength|similarity|freq(uency)?)( .*)?|w|wt|n",
    "status": r"status",
    "active": r"(is )?active",
    "note": r"(.* )?(notes?|comments?|remarks?|url|link|examples?|includes|excludes|definition)",
}
_ROLES = {role: re.compile(pattern) for role, pattern in _PATTERNS.items()}
_SOLE = list(_ROLES)[: list(_ROLES).index("child")]
_ENDS = [
    (
        "source|src|from|origin|start|sender|citing|subject|head|follower|von",
        "target|dst|dest|destination|to|end|receiver|recipient|cited|object|tail|followee|nach",
    ),
    ("1|a|u|i|x|row", "2|b|v|j|y|col|column"),
    ("0", "1"),
]
"""The words in which the headings of an edge's two ends differ."""


def title_of(heading: str) -> str:
    """The words of a heading in lower case, however it joins them.

    >>> title_of("ParentID"), title_of("parent_id"), title_of("Catégorie2")
    ('parent id', 'parent id', 'categorie 2')
    """
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", heading[:200]))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare.replace("# ", "number "))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


@functools.lru_cache(maxsize=4096)
def roles_of(heading: str) -> frozenset[str]:
    """What a column with this heading may hold.

    >>> sorted(roles_of("Parent ID")), sorted(roles_of("num_children")), sorted(roles_of("Label"))
    (['parent'], ['tally'], ['class', 'label'])
    """
    title = title_of(heading)
    found = [role for role in _ROLES if title.count(" ") < 7 and may_be(role, title)]
    return frozenset(found[:1] if found and found[0] in _SOLE else found)


def may_be(role: str, title: str) -> bool:
    """Whether a title fits a role, whatever else it fits."""
    return bool(_ROLES[role].fullmatch(title))


def find_ends(header: list[str]) -> list[int]:
    """The two columns whose headings differ only in a pair of words, as gene_a and gene_b do."""
    titles = list(map(title_of, header)) if len(header) < 40 else []
    for words in _ENDS:
        sources, targets = (
            {re.sub(rf"\b({end})\b", "*", title): i for i, title in enumerate(titles)}
            for end in words
        )
        for rest, source in sources.items():
            is_numbered = "level" in roles_of(header[source]) and "1" in titles[source]
            is_node = roles_of(header[source]).isdisjoint(_SOLE) and not is_numbered
            if "*" in rest and rest in targets and is_node and rest.replace("*", "3") not in titles:
                return [source, targets[rest]]
    return []
