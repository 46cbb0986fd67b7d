"""What the page knows of the suggestions that it lists."""

import hashlib
import os
from collections.abc import Iterable
from typing import Any

from ...hierarchy.marks import rows_by_text
from ...io.messages import quote
from ...io.reviews import NEW_TERM, Suggestion, read_suggestions
from ..scene import Scene
from . import packing


def as_suggestions(given: Any) -> list[Suggestion]:
    """From a sheet's path, or from a list of placements and findings."""
    if isinstance(given, str | os.PathLike):
        return read_suggestions(given)
    return list(map(_as_suggestion, given if isinstance(given, Iterable) else [given]))


def _as_suggestion(one: Any) -> Suggestion:
    from ...placement import Finding, Placement

    if isinstance(one, Finding):
        names = one.node, one.doubted, one.suggested
        return Suggestion.of_finding(one.kind, one.score, *names, one.evidence)
    if isinstance(one, Placement):
        parents: Any = [(str(name), float(chance)) for name, chance in one.parents]
        namesakes = "; ".join(map(str, one.existing))
        return Suggestion(NEW_TERM, one.name, parents, text=one.definition, namesakes=namesakes)
    if not isinstance(one, Suggestion):
        raise TypeError(
            "suggestions takes a sheet's path, or what TermPlacer's place or audit returned; got "
            f"a {type(one).__name__}."
        )
    return one


def rows_named(scene: Scene, suggestions: list[Suggestion]) -> dict[str, int]:
    """The row of each node that the suggestions name. A new term need not have one."""
    if not suggestions:
        return {}
    whole, rows = scene.origin
    if whole.hierarchy is None:
        raise ValueError(
            "Suggestions are about a hierarchy; give the model that they were made for."
        )
    known, shown = rows_by_text(whole.hierarchy), {r: i for i, r in enumerate(rows.tolist())}
    found = {}
    for number, one in enumerate(suggestions, 1):
        names = [name for name, _ in [*one.candidates, *filter(None, [one.doubted])]]
        for name in names + [one.node] * (one.kind != NEW_TERM or one.node in known):
            if known.get(name) not in shown:
                fix = "Give the model that the suggestions were made for."
                raise ValueError(
                    f"Suggestion {number} names {quote(name)}, which is not among the points. "
                    + ("Sample with keep=, or not at all." if name in known else fix)
                )
            found[name] = shown[known[name]]
    return found


def describe_suggestions(scene: Scene, suggestions: list[Suggestion]) -> packing.Packed:
    rows = rows_named(scene, suggestions)
    described = [
        one._asdict()
        | {
            "key": _key(one),
            "row": rows.get(one.node),
            "candidates": [{"row": rows[name], "chance": p} for name, p in one.candidates],
            "doubted": one.doubted and {"row": rows[one.doubted[0]], "chance": one.doubted[1]},
        }
        for one in suggestions
    ]
    return packing.texts(described)


def _key(one: Suggestion) -> str:
    """A mark is stored under what it is about, so that it outlasts the page and the sheet."""
    detail = one.text if one.kind == NEW_TERM else one.doubted and one.doubted[0]
    about = one.kind, one.node, one.candidates[0][0], detail
    return hashlib.sha256(ascii(about).encode()).hexdigest()[:16]
