"""Riemannian Adam on a layout: a warm-up, a plateau that ends when the loss stalls, a cooling."""

import dataclasses
import math
from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor

from .._geoopt import geoopt
from ..geometry import Lorentz, spatial
from ..geometry.spatial import UNIT
from . import depth
from .cloud import OUTERMOST, Cloud, polar
from .loss import ADVICE, Landmarks, LayoutLoss

LONGEST_STEP = 2
_WARM_UP, _COOLING = 120, 150  # iterations, where max_iter has room for them
_ROUGH_UNTIL = 2 / 3  # of the cooling; before, the steps overshoot by more than the forces err
_EXAGGERATED = 0.7  # of the warm-up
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


class DescentPlan(NamedTuple):
    learning_rate: float
    exaggeration: float
    max_iter: int
    reweigh: bool
    """Whether the hierarchy term's weight is automatic."""
    mean_radius: float
    """Of those that the loss asks for."""


class _Walker:
    """Points that follow gradients."""

    def __init__(self, start: Cloud) -> None:
        from ..optim import FusedRiemannianAdam  # loads Numba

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
    """Minimises a loss, and leaves an automatic weight in it as it ended.

    The row ``root`` stays at the origin. Points start in their ``directions``, at radii in
    proportion to those that the loss asks for, unless ``radii`` are given.
    """

    def __init__(
        self,
        loss: LayoutLoss,
        directions: Tensor,
        root: int | None,
        plan: DescentPlan,
        radii: Tensor | None = None,
        landmarks: Landmarks | None = None,
    ) -> None:
        self._loss, self._root, self._plan, self._landmarks = loss, root, plan, landmarks
        first = _FIRST_RADIUS if radii is None else max(_FIRST_RADIUS, float(radii.mean()))
        self._first_scale = first / max(plan.mean_radius, first)
        self._number, self._total = 0, plan.max_iter
        self._warm_up = min(_WARM_UP, plan.max_iter * 2 // 5)
        self._cooling = min(_COOLING, plan.max_iter - self._warm_up)
        self._least_weight = loss.hierarchy_weight / 4
        self._gauge = depth.Gauge(loss.radii, loss.gamma)
        radii = self._first_scale * loss.radii if radii is None else radii
        self._walker = _Walker(polar(radii, directions))

    def step(self) -> None:
        """One iteration, all on the loss's device."""
        now, plan, layout = self._loss, self._plan, self._walker.layout
        if self._number < self._warm_up:
            now = self._warming(self._number / self._warm_up)
        elif plan.reweigh and self._number % _REWEIGH_EVERY == 0:
            weight = now.hierarchy_weight * self._gauge.weight_change(layout)
            now.hierarchy_weight = weight.maximum(self._least_weight)
        progress = 1 - (self._total - self._number) / self._cooling
        gradient = now.gradient(layout, rough=progress < _ROUGH_UNTIL)
        if self._landmarks is not None:
            gradient += now.landmark_gradient(layout, layout, self._landmarks)
        if self._root is not None:
            gradient[self._root].zero_()
        self._walker.step(gradient, plan.learning_rate * _cooled(progress))
        self._number += 1

    def run(
        self, entropy: float, tol: float, callback: Callable[[Iteration], object] | None
    ) -> tuple[Cloud, Iteration]:
        """Step to the end, with a look at the loss now and then. ``entropy`` is that of P."""
        best = math.inf
        while True:
            for _ in range(min(_REPORT_EVERY, self._total - self._number)):
                self.step()
            kl, hierarchy = self._loss.terms(self._walker.layout, entropy)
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

    def _warming(self, progress: float) -> LayoutLoss:
        """An easier loss. In a small layout under a wide kernel, points reach any angle."""
        return dataclasses.replace(
            self._loss,
            gamma=self._loss.gamma * _FIRST_GAMMA ** (1 - progress),
            scale=self._first_scale + (1 - self._first_scale) * progress,
            hierarchy_weight=self._loss.hierarchy_weight * max(progress, 0.1),
            exaggeration=float(self._plan.exaggeration) ** max(0.0, 1 - progress / _EXAGGERATED),
        )


def place_beside(
    loss: LayoutLoss, start: Cloud, fitted: Cloud, landmarks: Landmarks | None = None
) -> Cloud:
    """Move new points, each on its own, among fitted ones that stay where they are."""
    walker, rate = _Walker(start), min(loss.gamma / 2, LONGEST_STEP)
    for number in range(_PLACING):
        gradient = loss.gradient_beside(walker.layout, fitted)
        if landmarks is not None:
            gradient += loss.landmark_gradient(walker.layout, fitted, landmarks)
        walker.step(gradient, rate * _cooled(number / _PLACING))
    return walker.layout


def _cooled(progress: float) -> float:
    return (1 + math.cos(math.pi * max(progress, 0.0))) / 2
