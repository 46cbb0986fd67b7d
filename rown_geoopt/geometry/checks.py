"""Tell whether points lie where they should, and say which do not."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

from . import spatial


class RangeError(FloatingPointError, ValueError):
    """Finite input has a result that its dtype cannot hold."""


def is_free_to_read(x: Tensor) -> bool:
    """Whether a look at the values of ``x`` neither waits for a device nor spoils a recording."""
    return (
        not torch.compiler.is_compiling()
        and x.is_cpu
        and not torch.jit.is_tracing()
        and torch._C._len_torch_dispatch_stack() == 0
    )


def holds(ok: Tensor) -> bool:
    """``ok.all()``, which this also reads under `torch.vmap`, as torch's own distributions do."""
    return bool(torch._is_all_true(ok))


def fails(name: str, ok: Tensor, need: str) -> bool:
    """Whether to go on and name the entry that is not ``ok``, which `torch.func` would hide."""
    if holds(ok):
        return False
    if torch._C._are_functorch_transforms_active():
        raise ValueError(f"{name} must {need}. Outside torch.func, the error names the entry.")
    return True


def is_finite(x: Tensor) -> bool:
    x = x.detach()
    return holds(x.sum().isfinite()) or holds(x.isfinite())  # the sum is faster, but may overflow


def on_hyperboloid(
    x: Tensor, k: Tensor, *, atol: float = 0.0, rtol: float = 1e-4, lags: bool = False
) -> Tensor:
    """Whether each point's time coordinate fits its spatial part.

    The test is relative, and never tighter than the dtype allows, so far points pass. A time
    coordinate that ``lags`` behind a learned ``k`` need only be positive.
    """
    given = spatial.precise(x.detach()[..., 0])
    norm = torch.linalg.vector_norm(x.detach()[..., 1:], dim=-1, dtype=given.dtype)
    expected = (spatial.beside(k.detach(), given) + norm.square()).sqrt()
    slack = atol + max(rtol, 4 * torch.finfo(x.dtype).eps) * expected
    fits = given > 0 if lags else (given - expected).abs() <= slack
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


def require_positive_k(k: Tensor) -> None:
    """Raise a `ValueError` if training has taken ``k`` out of its range."""
    if fails("k", (k > 0) & (k < math.inf), "be positive"):
        raise ValueError(
            f"The manifold's k is {k.min().item():g}, but must be positive and finite. To learn "
            "it, use rown_geoopt.LearnedLorentz, which keeps it so."
        )


def require_finite(
    name: str, result: Tensor, inputs: Iterable[Tensor] = (), is_ball: bool = False
) -> None:
    """Raise a `RangeError` if ``result`` is not finite, although all ``inputs`` are."""
    if not is_finite(result) and all(map(is_finite, inputs)):
        wider = ["float64"] * (result.dtype != torch.float64) + ["the hyperboloid"] * is_ball
        raise RangeError(
            f"{name} overflows {_reach(result.dtype, is_ball)}. Lower the scale or the learning "
            f"rate that leads so far{''.join(f', or use {other}' for other in wider)}."
        )


def refuse_float16(x: Tensor) -> None:
    if x.dtype == torch.float16:
        raise ValueError(
            "An optimiser cannot step in float16, where Adam's moments underflow and give NaN. "
            "Keep the parameters in float32, and use torch.autocast for the other layers."
        )


def _reach(dtype: torch.dtype, is_ball: bool) -> str:
    if is_ball:
        return f"the ball in {dtype}, which ends at radius {spatial.resolved_radius(dtype):.0f}·√k"
    largest = min(torch.finfo(dtype).max, torch.finfo(torch.float64).max ** 0.5)  # it is squared
    return f"{dtype}, whose coordinates end at about radius {math.log(largest):.0f}·√k"


def require_points(name: str, points: Tensor, k: Tensor, ok: Tensor, is_ball: bool) -> None:
    """Raise a `ValueError` that names the first point that is not ``ok``, and says why."""
    if not fails(name, ok, "lie inside the Poincaré ball" if is_ball else "lie on the hyperboloid"):
        return
    where, index = first_failure(name, ok)
    if not (point := points.detach()[index].cpu()).isfinite().all():
        raise ValueError(
            f"{where} holds NaN or infinity; check the step that computed it. It may have "
            f"overflowed {_reach(point.dtype, is_ball)}."
        )
    if is_ball:
        raise ValueError(
            f"{where} has norm {point.double().norm():.9g}, but the Poincaré ball holds only norms "
            f"under {k.item() ** 0.5:g}. Points of the hyperboloid need manifold.to_poincare(x), "
            "points that were rounded onto the rim need float64, and points that a learned ball "
            "has shrunk past need its projx(x)."
        )
    expected = spatial.time(point[1:].double(), k.detach().cpu()).item()
    raise ValueError(
        f"{where} is not on the hyperboloid with k={k.item():g}: its time coordinate (the first) "
        f"is {point[0]:.6g}, but the others need {expected:.6g}. For points of the ball, pass "
        "manifold=geoopt.PoincareBall(c) or use manifold.from_poincare(x). Use manifold.expmap0(x) "
        "for tangent vectors, or else manifold.projx(x)."
    )
