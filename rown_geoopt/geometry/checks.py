"""Tell whether points lie where they should, and say which do not."""

import math

import torch
from torch import Tensor

from . import spatial


def on_hyperboloid(x: Tensor, k: Tensor, *, atol: float = 0.0, rtol: float = 1e-4) -> Tensor:
    """Whether each point's time coordinate fits its spatial part.

    The test is relative, and never tighter than the dtype allows, so far points pass. While ``k``
    is being learned, stored time coordinates lag behind it and need only be positive.
    """
    given = spatial.precise(x.detach()[..., 0])
    norm = torch.linalg.vector_norm(x.detach()[..., 1:], dim=-1, dtype=given.dtype)
    expected = (spatial.beside(k.detach(), given) + norm.square()).sqrt()
    slack = atol + max(rtol, 4 * torch.finfo(x.dtype).eps) * expected
    fits = given > 0 if k.requires_grad else (given - expected).abs() <= slack
    return fits & (expected < math.inf)


def in_ball(p: Tensor, k: Tensor) -> Tensor:
    """Whether each point lies strictly inside the Poincaré ball of radius √k."""
    given = spatial.precise(p.detach())
    return given.square().sum(-1) < spatial.beside(k.detach(), given)


def first_failure(name: str, ok: Tensor) -> tuple[str, tuple[int, ...]]:
    """The first entry that is not ``ok``, as text such as ``loc[3] (and 2 more)`` and as index."""
    failures = (~ok).nonzero()
    index = tuple(failures[0].tolist())
    others = f" (and {len(failures) - 1:,} more)" if len(failures) > 1 else ""
    return f"{name}{list(index) if index else ''}{others}", index


def require_on_hyperboloid(name: str, x: Tensor, k: Tensor) -> None:
    """Raise a `ValueError` that names the first point off the hyperboloid, if there is one."""
    ok = on_hyperboloid(x, k)
    if ok.all():
        return
    where, index = first_failure(name, ok)
    point = x.detach()[index].cpu().double()
    if not point.isfinite().all():
        raise ValueError(f"{where} holds NaN or infinity; check the step that computed it.")
    expected = spatial.time(point[1:], k.detach().cpu()).item()
    raise ValueError(
        f"{where} is not on the hyperboloid with k={k.item():g}: its time coordinate (the first) "
        f"is {point[0]:.6g}, but the others need {expected:.6g}. Use manifold.from_poincare(x) for "
        "points of the ball, manifold.expmap0(x) for tangent vectors, or manifold.projx(x)."
    )


def require_in_ball(name: str, p: Tensor, k: Tensor) -> None:
    """Raise a `ValueError` that names the first point outside the ball, if there is one."""
    ok = in_ball(p, k)
    if not ok.all():
        where, index = first_failure(name, ok)
        raise ValueError(
            f"{where} has norm {p.detach()[index].norm():.9g}, but the Poincaré ball holds only "
            f"norms under {k.item() ** 0.5:g}. Points of the hyperboloid need "
            "manifold.to_poincare(x); points that were rounded onto the rim need float64."
        )
