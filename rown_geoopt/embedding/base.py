"""What the estimators share: their settings, their table, the run of a fit, and their file."""

import dataclasses
import os
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self, cast, overload

import geoopt
import numpy as np
import sklearn.exceptions
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from torch import Tensor
from torch.distributions import Distribution

from .._arguments import require_choice, require_integer, require_positive
from .._arrays import Array, Indices
from .._devices import Device, as_device
from .._team import Group, Team
from ..distributions.families import get_family
from ..distributions.members import Members
from ..hierarchy import Name
from ..nn import DistributionEmbedding
from . import archive, backends, storage
from .coordinates import as_point
from .exports import Exports
from .lookups import Ranked, contenders, is_many, rows_of, smallest
from .training.checkpoints import Checkpoint, Snapshot
from .training.loop import Epoch, Plan, Training
from .training.recipes import EDITION, Recipe

Callback = Callable[[Epoch], object] | None

_CPU = torch.device("cpu")
_FITTED = "graph_", "hierarchy_", "table_", "loss_curve_", "names_", "loc_", "scale_"


class NotFittedError(sklearn.exceptions.NotFittedError):
    """The model was asked for a result before its ``fit``."""


class Embedding(Exports, BaseEstimator):
    """A table with one distribution for each named node. A subclass is a dataclass of settings."""

    dim: int
    family: str
    epochs: int | None
    learning_rate: float | None
    batch_size: int | None
    engine: str
    random_state: int | None
    device: Device
    _takes: ClassVar[str]
    """``"hierarchy"`` or ``"graph"``. With an underscore, it is the attribute that keeps it."""
    _edition = 1  # of the fit's recipes; this is for the pickles of releases that had no other

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in vars(type(self)()) if name != "device"}

    def __repr__(self) -> str:
        defaults = vars(type(self)()) | {"dim": None, "family": None}
        shown = (f"{k}={getattr(self, k)!r}" for k, v in defaults.items() if getattr(self, k) != v)
        return f"{type(self).__name__}({', '.join(shown)})"

    def __getattr__(self, name: str) -> Any:
        if name in (*_FITTED, "_members", "_nodes") and "table_" not in vars(self):
            raise NotFittedError(f"This model is not fitted yet; call fit({self._takes}) first.")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _validate(self) -> None:
        require_integer("dim", self.dim, least=2)
        get_family(self.family)
        require_choice("engine", self.engine, ["auto", *backends.ENGINES])
        for name, least in ("epochs", 1), ("batch_size", 1), ("random_state", 0):
            if getattr(self, name) is not None:
                require_integer(name, getattr(self, name), least)
        if self.learning_rate is not None:
            require_positive("learning_rate", self.learning_rate)

    def _plan_for(
        self, recipe: Recipe, backend: backends.Backend, group: Group, edition: int = EDITION
    ) -> Plan:
        budget = self.epochs or recipe.epochs, self.learning_rate or recipe.learning_rate
        device = as_device(self.device)
        return Plan(recipe, backend, *budget, self.batch_size, device, Team(group, device), edition)

    def _begin(self, n_rows: int) -> tuple[DistributionEmbedding, np.random.Generator]:
        random = np.random.default_rng(self.random_state)
        return self._new_table(n_rows, int(random.integers(2**63))), random

    def _new_table(self, n_rows: int, seed: int) -> DistributionEmbedding:
        generator = torch.Generator().manual_seed(seed)
        return DistributionEmbedding(
            n_rows, self.dim, self.family, dtype=torch.float64, generator=generator
        )

    def _run(
        self,
        training: Training,
        data: Any,
        callback: Callback,
        checkpoint: str | os.PathLike[str] | None,
        checkpoint_every: float,
    ) -> Self:
        """Train to the end, and only then take the table and ``data``."""
        plan, file = training.plan, None
        filled = {"epochs": plan.epochs, "learning_rate": plan.learning_rate}
        state = Snapshot(training, self._settings() | filled, data)
        with plan.team.together():
            if checkpoint is not None and plan.team.number == 0:
                file = Checkpoint(checkpoint, checkpoint_every, state)
                file.restore()
        state.broadcast()
        for epoch in training:
            if file is not None:
                file.save_if_due()
            if callback is not None:
                callback(epoch)
        setattr(self, f"{self._takes}_", data)
        self.table_, self.loss_curve_ = training.table.cpu(), training.losses
        self._fitted_with, self._edition = self._settings(), plan.edition
        return self

    @property
    def _nodes(self) -> Any:
        return getattr(self, f"{self._takes}_")

    @property
    def _members(self) -> Members:
        return self.table_.members.detached()

    def _backend(self, device: torch.device = _CPU) -> backends.Backend:
        return backends.after_fit(self.engine, device, self.table_.family)

    def _named(self, rows: Iterable[int], values: Array) -> Ranked:
        names = self.names_
        return [(names[row], value) for row, value in zip(rows, values.tolist(), strict=True)]

    def _distances(self, point: Tensor, rows: Indices) -> Array:
        return self.table_.manifold.dist(point, self.table_.loc.data[rows]).numpy()

    def _require_finite(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self.table_.parameters()):
            raise ValueError("The model holds NaN or infinite values; fit it anew.")

    @property
    def names_(self) -> list[Name]:
        """The name of each row."""
        return self._nodes.names

    @property
    def loc_(self) -> geoopt.ManifoldParameter:
        """The means: ``(N, dim + 1)`` on the hyperboloid, or ``(N, dim)`` if Euclidean."""
        return self.table_.loc

    @property
    def scale_(self) -> Tensor:
        """Standard deviations ``(N, dim)``; ``(N,)`` if isotropic; Cholesky factors if full."""
        return self.table_.scale.detach()

    @torch.no_grad()
    def distribution(self, name: Name | Iterable[Name]) -> Distribution:
        """The distribution of a node, or a batch of them for several names."""
        found = self._members[torch.from_numpy(rows_of(self._nodes, name))]
        return dataclasses.replace(found, loc=found.loc.clone()).build(validate=None)

    @overload
    def spread(self, name: Name) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def spread(self, name: Iterable[Name]) -> Array: ...
    def spread(self, name: Name | Iterable[Name]) -> float | Array:
        """The root mean square distance of the node's samples from its mean.

        Several names give an array.
        """
        rows = rows_of(self._nodes, name)
        return self._members[rows.ravel()].spreads().numpy().reshape(rows.shape)[()]

    def neighbors(
        self, name: Name | ArrayLike | Tensor, top: int = 5, *, coordinates: str | None = None
    ) -> Ranked:
        """The nodes whose means are nearest to a node or to a point, with their geodesic distances.

        A point has ``coordinates`` as in `vectors`. By default it lies in the ball, or on the
        hyperboloid if it has ``dim + 1`` numbers. A node is not its own neighbour.
        """
        require_integer("top", top)
        if is_many(name):
            node, point = -1, as_point(self._members, name, coordinates)
        else:
            node = self._nodes.index(cast(Name, name))
            point = self._members.loc[node]
        rows = contenders(self._members, point, top)
        rows = rows[rows != node]
        distances = self._distances(point, rows)
        best = smallest(distances, top)
        return self._named(rows[best], distances[best])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model with its names and its edges to one file, whole or not at all."""
        arrays = {name: value.detach().numpy() for name, value in self.table_.named_parameters()}
        arrays["loss_curve"] = np.array(self.loss_curve_)
        arrays["recipes"] = archive.encode(self._edition)
        storage.write(path, storage.Contents(self._fitted_with, self._nodes, arrays))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, device: Device = "cpu") -> Self:
        """Read a model that `save` wrote, on whichever device. The file holds no code.

        ``device`` is where this copy will compute.
        """
        as_device(device)
        settings, nodes, arrays = storage.read(path, cls._takes)
        model = cls(**settings, device=device)
        setattr(model, f"{cls._takes}_", nodes)
        model.table_ = model._new_table(len(nodes), seed=0)
        model.loss_curve_, model._fitted_with = arrays.pop("loss_curve").tolist(), settings
        model._edition = archive.decode(arrays.pop("recipes")) if "recipes" in arrays else 1
        stored = {name: torch.from_numpy(array) for name, array in arrays.items()}
        model.table_.load_state_dict(model.table_.state_dict() | stored)
        return model
