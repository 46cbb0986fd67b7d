"""What the page knows of the suggestions that it lists."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import rown_geoopt as rg

from ...placement.review.mentions import Mentions
from ...placement.review.reading import read_suggestions
from ...placement.review.records import EXISTING_TERM, NEW_TERM, Finding, Mention, Suggestion
from ...placement.review.sheets import present_parents
from ..scene import Scene
from . import packing


def as_suggestions(given: Any) -> list[Suggestion]:
    """From a sheet's path, or from a list of placements and findings."""
    if isinstance(given, str | os.PathLike):
        return [one._replace(place=f"{one.place} of {given}") for one in read_suggestions(given)]
    listed = given if isinstance(given, Iterable) else [given]
    return [_as_suggestion(one, f"Suggestion {number}") for number, one in enumerate(listed, 1)]


def _as_suggestion(one: Any, place: str) -> Suggestion:
    if isinstance(one, Suggestion):
        return one
    if isinstance(one, Finding):
        node, other = Mention.of(one.node), Mention.of(one.suggested, one.probability)
        doubted = None if one.doubted is None else Mention.of(one.doubted, one.doubted_probability)
        return Suggestion(place, one.kind, node, [other], doubted, one.score, one.evidence)
    if isinstance(one, rg.placement.Placement):
        parents = [Mention.of(*pair) for pair in one.parents]
        words = one.definition, one.synonyms, one.status
        return Suggestion(place, NEW_TERM, Mention(one.name), parents, None, None, *words)
    raise TypeError(
        "suggestions takes a sheet's path, or what TermPlacer's place or audit returned; got "
        f"a {type(one).__name__}."
    )


def rows_named(scene: Scene, suggestions: list[Suggestion]) -> list[int]:
    """The rows of a model's scene that a sample must keep, for these suggestions."""
    asked: dict[int, int] = defaultdict(int)
    _described(scene, suggestions, asked)
    return list(asked)


def describe_suggestions(scene: Scene, suggestions: list[Suggestion]) -> packing.Packed:
    """Each has the key of its mark, which is another for any other model or list."""
    if not suggestions:
        return packing.texts([])
    whole, rows = scene.origin
    try:
        described = _described(scene, suggestions, {r: i for i, r in enumerate(rows.tolist())})
    except KeyError:
        raise ValueError(
            "A suggestion names a node outside the sample; sample with keep=."
        ) from None
    about = ascii([whole.names, rows.tolist(), described]).encode() + whole.points.tobytes()
    review = hashlib.sha256(about).hexdigest()[:16]
    return packing.texts([one | {"key": f"rown {review} {i}"} for i, one in enumerate(described)])


def _described(
    scene: Scene, suggestions: list[Suggestion], shown: dict[int, int]
) -> list[dict[str, Any]]:
    """``shown`` gives the row on the page for each row of the model."""
    if (hierarchy := scene.origin[0].hierarchy) is None:
        raise ValueError("Suggestions are about a hierarchy; give the model that they are for.")
    mentions = Mentions(hierarchy)

    def describe(one: Suggestion) -> dict[str, Any]:
        def link(mention: Mention) -> dict[str, Any]:
            return {"row": shown[mentions.find(mention, one.place)], "chance": mention.probability}

        candidates = [other for other in one.candidates if other.id or other.label]
        described = {key: getattr(one, key) for key in ("score", "text", "synonyms", "status")}
        described["candidates"] = list(map(link, candidates or one.candidates))
        described["doubted"] = one.doubted and link(one.doubted)
        if one.kind in (NEW_TERM, EXISTING_TERM):
            namesakes = [shown[row] for row in mentions.namesakes(one)]
            return described | {"kind": NEW_TERM, "term": one.node.id, "namesakes": namesakes}
        node = mentions.find(one.node, one.place)
        parents = present_parents(hierarchy, hierarchy.names[node])
        return described | {"kind": one.kind, "row": shown[node], "presentParents": parents}

    return list(map(describe, suggestions))
