"""A point that a user gives, in any of the coordinates that a model is exported in."""

from typing import Any

import numpy as np
from torch import Tensor

from ..distributions.members import Members
from ..reduction.spaces import as_array, as_cloud


def as_point(members: Members, point: Any, coordinates: str | None) -> Tensor:
    """Check a user's point, and give it as a row of ``members.loc`` would be."""
    space, values = members.space, np.asarray(as_array(point))
    if space.curvature and coordinates is None:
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
