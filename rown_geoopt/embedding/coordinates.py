"""A model's points in the coordinates that a user names."""

from typing import Any

import numpy as np
from torch import Tensor

from .._arguments import require_choice
from ..distributions.members import Members
from ..geometry.space import Space


def require_chart(space: Space, coordinates: str | None) -> None:
    if coordinates is None:
        return
    if not space.charts:
        raise ValueError(
            f"A Euclidean model has no {coordinates} coordinates. Leave the choice out."
        )
    require_choice("coordinates", coordinates, space.charts)


def as_point(members: Members, point: Any, coordinates: str | None) -> Tensor:
    """Check a user's point, and give it as a row of ``members.loc`` would be."""
    from ..reduction.spaces import as_array, as_cloud

    space, values = members.space, np.asarray(as_array(point))
    require_chart(space, coordinates)
    if space.charts and coordinates is None:
        coordinates = "hyperboloid" if values.shape == (members.dim + 1,) else "ball"
    length = members.dim + (coordinates == "hyperboloid")
    if values.shape != (length,) or values.dtype.kind not in "fiu":
        raise ValueError(
            f"Give one name, or one point of {length} numbers; got {values.dtype} of shape "
            f"{values.shape}."
        )
    kind = {"ball": "poincare", "hyperboloid": "lorentz"}.get(coordinates or "", "euclidean")
    advice = 'Say how it is given: coordinates="ball", "hyperboloid" or "tangent".'
    [x] = as_cloud(values[None], kind, name="the point", advice=advice).points
    found = space.from_origin(x) if kind == "euclidean" else space.lift(x)
    if not found.square().isfinite().all():
        raise ValueError("The point lies too far from the origin for float64. Scale it down.")
    return found
