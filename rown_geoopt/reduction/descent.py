"""Riemannian Adam on a layout: a warm-up, a plateau that ends when the loss stalls, a cooling."""

import dataclasses
import math
from collections.abc import Callable
from typing import NamedTuple

import geoopt
from torch import Tensor

from ..geometry import Lorentz, spatial
from ..geometry.spatial import UNIT
from ..optim import FusedRiemannianAdam
from . import depth
from .base import OUTERMOST
from .cloud import Cloud, polar
from .objective import ADVICE, Objective

LONGEST_STEP = 2
_WARM_UP, _COOLING = 120, 150  # iterations, where max_iter has room for them
_ROUGH_UNTIL = 2 / 3  # of the cooling; before, the steps overshoot by more than the forces err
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
    reweigh: bool
    """Whether the hierarchy term's weight is automatic."""
    mean_radius: float
    """Of those that the objective asks for."""


class _Walker:
    """Points that follow gradients."""

    def __init__(self, start: Cloud) -> None:
        manifold = Lorentz(max_radius=OUTERMOST).to(start.points.device)
        self._points = geoopt.ManifoldParameter(spatial.lift(start.points, UNIT), manifold)
        self._optimizer = FusedRiemannianAdam([self._points], betas=_BETAS)
        self.layout = Cloud(self._points.detach()[:, 1:])
        """A view, which holds until the next step."""

    def step(self, gradient: Tensor, rate: float) -> None:
        self._points.grad, self._optimizer.param_groups[0]["lr"] = gradient, rate
        self._optimizer.step()
        self.layout = Cloud(self._points.detach()[:, 1:])


class Descent:
    """Minimises an objective, and leaves an automatic weight in it as it ended.

    The row ``root`` stays at the origin.
    """

    def __init__(
        self, objective: Objective, directions: Tensor, root: int | None, settings: Settings
    ) -> None:
        self._objective, self._root, self._settings = objective, root, settings
        self._number, self._total = 0, settings.max_iter
        self._warm_up = min(_WARM_UP, settings.max_iter * 2 // 5)
        self._cooling = min(_COOLING, settings.max_iter - self._warm_up)
        self._least_weight = objective.hierarchy_weight / 4
        self._gauge = depth.Gauge(objective.radii, objective.gamma)
        self._walker = _Walker(polar(self._warming(0.0).scale * objective.radii, directions))

    def step(self) -> None:
        """One iteration, all on the objective's device."""
        now, settings, layout = self._objective, self._settings, self._walker.layout
        if self._number < self._warm_up:
            now = self._warming(self._number / self._warm_up)
        elif settings.reweigh and self._number % _REWEIGH_EVERY == 0:
            weight = now.hierarchy_weight * self._gauge.weight_change(layout)
            now.hierarchy_weight = weight.maximum(self._least_weight)
        progress = 1 - (self._total - self._number) / self._cooling
        gradient = now.gradient(layout, rough=progress < _ROUGH_UNTIL)
        if self._root is not None:
            gradient[self._root].zero_()
        self._walker.step(gradient, settings.learning_rate * _cooled(progress))
        self._number += 1

    def run(
        self, entropy: float, tol: float, callback: Callable[[Iteration], object] | None
    ) -> tuple[Cloud, Iteration]:
        """Step to the end, with a look at the loss now and then. ``entropy`` is that of P."""
        best = math.inf
        while True:
            for _ in range(min(_REPORT_EVERY, self._total - self._number)):
                self.step()
            kl, hierarchy = self._objective.terms(self._walker.layout, entropy)
            if not math.isfinite(kl + hierarchy):
                raise FloatingPointError(
                    f"The loss is {kl + hierarchy} after {self._number} iterations. {ADVICE}"
                )
            if self._number > self._warm_up:
                if kl > best * (1 - tol) and tol:
                    self._total = min(self._total, self._number + self._cooling)
                best = min(best, kl)
            report = Iteration(self._number, self._total, kl, hierarchy)
            told_to_stop = callback is not None and callback(report) is True
            if told_to_stop or self._number == self._total:
                return self._walker.layout, report

    def _warming(self, progress: float) -> Objective:
        """An easier objective. In a small layout under a wide kernel, points reach any angle."""
        first_scale = _FIRST_RADIUS / max(self._settings.mean_radius, _FIRST_RADIUS)
        return dataclasses.replace(
            self._objective,
            gamma=self._objective.gamma * _FIRST_GAMMA ** (1 - progress),
            scale=first_scale + (1 - first_scale) * progress,
            hierarchy_weight=self._objective.hierarchy_weight * max(progress, 0.1),
            exaggeration=self._settings.exaggeration if progress < 0.4 else 1.0,
        )


def place(objective: Objective, start: Cloud, fitted: Cloud) -> Cloud:
    """Move new points, each on its own, among fitted ones that stay where they are."""
    walker, rate = _Walker(start), min(objective.gamma / 2, LONGEST_STEP)
    for number in range(_PLACING):
        gradient = objective.gradient_beside(walker.layout, fitted)
        walker.step(gradient, rate * _cooled(number / _PLACING))
    return walker.layout


def _cooled(progress: float) -> float:
    return (1 + math.cos(math.pi * max(progress, 0.0))) / 2
