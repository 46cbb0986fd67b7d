"""What a user may say about how to read a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from .._arguments import require_integer
from .messages import option

Column = str | int
"""A column's header, or its place, counted from 1."""


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `Hierarchy.read` and `Graph.read`, which explain them.

    >>> ReadOptions(relations="is_a, part_of", sheet=2).given()
    {'sheet': 2, 'relations': ('is_a', 'part_of')}
    """

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | int | None = None
    child_column: Column | None = None
    parent_column: Column | None = None
    name_column: Column | None = None
    label_column: Column | None = None
    definition_column: Column | None = None
    synonym_column: Column | None = None
    source_column: Column | None = None
    target_column: Column | None = None
    weight_column: Column | None = None
    directed: bool | None = None
    tree: int | None = None
    relations: Sequence[str] | None = None
    as_is: bool = False
    """The user means what a reader would doubt, such as a parent that has no row."""
    partial: bool = False
    """The file adds to another hierarchy, so it may be flat and name parents that it lacks."""

    def __post_init__(self) -> None:
        if self.tree is not None:
            require_integer(option("tree"), self.tree)
        if self.relations is not None:
            object.__setattr__(self, "relations", _as_relations(self.relations))
        for name, value in vars(self).items():
            if isinstance(value, Integral) and not isinstance(value, int):  # one of NumPy's
                object.__setattr__(self, name, int(value))

    def given(self) -> dict[str, Any]:
        """Those that are set. They can be stored as JSON, and passed to ``ReadOptions`` again."""
        pairs = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in pairs if value is not field.default}


def _as_relations(given: object) -> tuple[str, ...]:
    parts = given.split(",") if isinstance(given, str) else given
    names = list(parts) if isinstance(parts, Iterable) else []
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise ValueError(
            f"{option('relations')} must name one or more, as is_a,part_of does; got {given!r}."
        )
    return tuple(name.strip() for name in names)
