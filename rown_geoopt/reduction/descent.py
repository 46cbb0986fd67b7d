"""Riemannian Adam on a layout: a warm-up, a plateau that ends when the loss stalls, a cooling."""

import dataclasses
import math
from collections.abc import Callable
from typing import NamedTuple

import geoopt
import torch
from torch import Tensor

from ..geometry import Lorentz, spatial
from ..optim import FusedRiemannianAdam
from . import depth
from .base import OUTERMOST
from .cloud import UNIT, Cloud, polar
from .objective import Objective

_WARM_UP, _COOLING = 120, 150  # iterations, where max_iter has room for them
_PLACING = 60
_REPORT_EVERY = 25
_REWEIGH_EVERY = 5
_BETAS = 0.8, 0.9  # forces change by orders of magnitude as points pass each other
_FIRST_RADIUS = 1.5
_FIRST_GAMMA = 4.0  # times the final one


class Iteration(NamedTuple):
    """What a layout's callback is told."""

    number: int
    """Of the iteration that just ended, from 1."""
    total: int
    """The most iterations that the fit will take; it falls when the loss stalls."""
    kl_divergence: float
    hierarchy_loss: float
    """The hierarchy term without its weight."""


class Settings(NamedTuple):
    learning_rate: float
    exaggeration: float
    max_iter: int
    tol: float
    reweigh: bool
    """Whether the hierarchy term's weight is automatic."""
    root: int | None
    """A row that stays at the origin."""
    callback: Callable[[Iteration], object] | None


class _Walker:
    """Points that follow gradients given in their frames."""

    def __init__(self, start: Cloud) -> None:
        manifold = Lorentz(max_radius=OUTERMOST).to(start.points.device)
        self._points = geoopt.ManifoldParameter(spatial.lift(start.points, UNIT), manifold)
        self._optimizer = FusedRiemannianAdam([self._points], betas=_BETAS)
        self.layout = start

    def step(self, gradient: Tensor, rate: float) -> None:
        # `to_frame` is a symmetric map, so it also takes a gradient out of the frame.
        euclidean = spatial.to_frame(self.layout.points, gradient, UNIT)
        self._points.grad = torch.nn.functional.pad(euclidean, (1, 0))
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self.layout = Cloud(self._points.detach()[:, 1:].clone())


def descend(
    objective: Objective, directions: Tensor, settings: Settings
) -> tuple[Cloud, Iteration]:
    """Minimise the objective, and leave an automatic weight in it as it ended."""
    warm_up = min(_WARM_UP, settings.max_iter * 2 // 5)
    cooling = min(_COOLING, settings.max_iter - warm_up)
    least_weight = objective.hierarchy_weight / 4
    walker = _Walker(polar(_warming(objective, 0.0, 1.0).radii, directions))
    number, total, best = 0, settings.max_iter, math.inf
    while True:
        now = objective
        if number < warm_up:
            now = _warming(objective, number / warm_up, settings.exaggeration)
        elif settings.reweigh and number % _REWEIGH_EVERY == 0:
            change = depth.weight_change(walker.layout.radii, objective.radii, objective.gamma)
            objective.hierarchy_weight = max(objective.hierarchy_weight * change, least_weight)
        gradient = now.gradient(walker.layout)
        if settings.root is not None:
            gradient[settings.root] = 0
        walker.step(gradient, settings.learning_rate * _cooled(1 - (total - number) / cooling))
        number += 1

        if number % _REPORT_EVERY == 0 or number == total:
            kl, hierarchy = objective.terms(walker.layout)
            if not math.isfinite(kl + hierarchy):
                raise FloatingPointError(
                    f"The loss is {kl + hierarchy} after {number} iterations. Leave gamma, the "
                    "weights and the learning rate at their defaults, or move them less far."
                )
            if number > warm_up:
                if kl > best * (1 - settings.tol) and settings.tol:
                    total = min(total, number + cooling)
                best = min(best, kl)
            report = Iteration(number, total, kl, hierarchy)
            told_to_stop = settings.callback is not None and settings.callback(report) is True
            if told_to_stop or number == total:
                return walker.layout, report


def place(objective: Objective, start: Cloud, fitted: Cloud) -> Cloud:
    """Move new points, each on its own, among fitted ones that stay where they are."""
    walker = _Walker(start)
    for number in range(_PLACING):
        gradient = objective.gradient_beside(walker.layout, fitted)
        walker.step(gradient, objective.gamma / 2 * _cooled(number / _PLACING))
    return walker.layout


def _warming(objective: Objective, progress: float, exaggeration: float) -> Objective:
    """An easier objective. In a small layout under a wide kernel, points reach any angle."""
    first_scale = _FIRST_RADIUS / max(float(objective.radii.mean()), _FIRST_RADIUS)
    return dataclasses.replace(
        objective,
        gamma=objective.gamma * _FIRST_GAMMA ** (1 - progress),
        radii=objective.radii * (first_scale + (1 - first_scale) * progress),
        hierarchy_weight=objective.hierarchy_weight * max(progress, 0.1),
        exaggeration=exaggeration if progress < 0.4 else 1.0,
    )


def _cooled(progress: float) -> float:
    return (1 + math.cos(math.pi * max(progress, 0.0))) / 2
