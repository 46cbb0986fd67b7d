"""What the estimators share: their settings, their table, its exports, and their file.

Opening a model and asking it needs only NumPy, so torch and scikit-learn load when first used.
"""

from __future__ import annotations

import dataclasses
import inspect
import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast, overload

import numpy as np

import rown_geoopt as rg

from .._arguments import require_integer
from .._arrays import Array, Indices
from ..hierarchy import Name
from ..io.atomic import limited_to
from ..io.export import Export, write_export
from . import archive, storage
from .lookups import Ranked, is_many, rows_of, smallest
from .rows import PARAMETERS, Rows
from .scoring.divergences import Divergences

if TYPE_CHECKING:
    import geoopt
    import pandas
    from numpy.typing import ArrayLike
    from torch import Tensor
    from torch.distributions import Distribution

    from .._devices import Device
    from ..distributions.members import Members
    from ..nn import DistributionEmbedding
    from .backends import Backend


class Embedding:
    """One distribution for each named node. A subclass is a dataclass of settings, with a ``fit``.

    It follows scikit-learn's estimator protocol.

    Attributes
    ----------
    nodes_
        The names and labels of the rows: the graph or the hierarchy, if it was fitted to one.
    loss_curve_ : list[float]
        The loss of each epoch.
    """

    dim: int
    family: str
    random_state: int | None
    device: Device
    engine: str = "auto"
    nodes_: Any
    _file: ClassVar[archive.Kind]
    _origin = storage.Origin()
    _is_unsaved_fit = False
    _stored: Rows
    """What the file held, which serves until `table_` is first used."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, by name."""
        fields = dataclasses.fields(cast(Any, self))
        return {field.name: getattr(self, field.name) for field in fields}

    def set_params(self, **settings: Any) -> Self:
        """Change settings, for the next fit."""
        if unknown := settings.keys() - (known := self.get_params()):
            raise ValueError(f"There is no setting {min(unknown)!r}; use {', '.join(known)}.")
        vars(self).update(settings)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.base import BaseEstimator

        return BaseEstimator().__sklearn_tags__()

    def __repr__(self) -> str:
        defaults = type(self)().get_params() | {"dim": None, "family": None}
        shown = (f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k])
        return f"{type(self).__name__}({', '.join(shown)})"

    def __getattr__(self, name: str) -> Any:
        is_result = hasattr(type(self), name) or (name.endswith("_") and not name.startswith("_"))
        if is_result and "nodes_" not in vars(self):
            from sklearn.exceptions import NotFittedError

            data = next(iter(inspect.signature(self.fit).parameters))
            raise NotFittedError(f"This model is not fitted yet; call fit({data}) first.")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _settings(self) -> dict[str, Any]:
        """Those that the file keeps."""
        return {name: value for name, value in self.get_params().items() if name != "device"}

    def _validate(self) -> None:
        from ..distributions.families import get_family

        require_integer("dim", self.dim, least=2)
        get_family(self.family)
        if self.random_state is not None:
            require_integer("random_state", self.random_state, least=0)

    def _begin(self, n_rows: int) -> tuple[DistributionEmbedding, np.random.Generator]:
        """A new table, and the generator for the rest of a fit."""
        random = np.random.default_rng(self.random_state)
        return self._new_table(n_rows, int(random.integers(2**63))), random

    def _new_table(self, n_rows: int, seed: int) -> DistributionEmbedding:
        import torch

        generator = torch.Generator().manual_seed(seed)
        return rg.nn.DistributionEmbedding(
            n_rows, self.dim, self.family, dtype=torch.float64, generator=generator
        )

    def _adopt(self, nodes: Any, table: DistributionEmbedding, losses: list[float]) -> Self:
        """The last step of a fit, so that one which fails changes nothing."""
        self.nodes_, self.table_, self.loss_curve_ = nodes, table, losses
        self._fitted_with, self._is_unsaved_fit = self._settings(), True
        return self

    def _as_fitted(self) -> Self:
        """An unfitted model with the settings of the fit, which may have been changed since."""
        return type(self)(**self._fitted_with).set_params(device=self.device)

    @cached_property
    def table_(self) -> DistributionEmbedding:
        """The distributions, as a torch module in float64, with a row for each of `names_`."""
        import torch

        stored = {name: torch.from_numpy(getattr(self._stored, name)) for name in PARAMETERS}
        with torch.inference_mode(False):  # it outlives the call that first asks for it
            table = self._as_fitted()._new_table(len(self.nodes_), seed=0)
            table.load_state_dict(table.state_dict() | stored)
        return table

    @property
    def _rows(self) -> Rows:
        return Rows.of(self.table_) if "table_" in vars(self) else self._stored

    @property
    def _members(self) -> Members:
        return self.table_.members.detached()

    @property
    def _laws(self) -> Rows | Members:
        """What knows the family's spreads and widths."""
        return self._rows if self._rows.is_stock else self._members

    def _backend(self, device: Device = "cpu") -> Backend:
        from .._devices import as_device
        from .backends import after_fit

        return after_fit(self.engine, as_device(device), self.table_.family)

    def _divergences(self, noise: Array) -> Divergences:
        def on_engine(pairs: Indices, noise: Array) -> Array:
            sources, targets = (self._members[ends] for ends in pairs.T)
            return self._backend().estimate(sources, targets, noise)

        return Divergences(self._rows, noise, on_engine)

    def _named(self, rows: Iterable[int], values: Array) -> Ranked:
        names = self.names_
        return [(names[row], value) for row, value in zip(rows, values.tolist(), strict=True)]

    def _require_finite(self) -> None:
        if not all(np.isfinite(getattr(self._rows, name)).all() for name in PARAMETERS):
            raise ValueError("The model holds NaN or infinite values; fit it anew.")

    @property
    def names_(self) -> list[Name]:
        """The name of each row."""
        return self.nodes_.names

    @property
    def loc_(self) -> geoopt.ManifoldParameter:
        """The means: ``(N, dim + 1)`` on the hyperboloid, or ``(N, dim)`` if Euclidean."""
        return self.table_.loc

    @property
    def scale_(self) -> Tensor:
        """Standard deviations ``(N, dim)``; ``(N,)`` if isotropic; Cholesky factors if full."""
        import torch

        return torch.from_numpy(self._scale())

    def _scale(self) -> Array:
        return self._rows.scale() if self._rows.is_stock else self.table_.scale.detach().numpy()

    @property
    def permissions_(self) -> int:
        """The most that a file made from this model may allow, given those that it came from."""
        return self._origin.permissions & self.nodes_._permissions

    def distribution(self, name: Name | Iterable[Name]) -> Distribution:
        """The distribution of a node, or a batch of them for several names."""
        import torch

        found = self._members[torch.from_numpy(rows_of(self.nodes_, name))]
        with torch.no_grad():
            return dataclasses.replace(found, loc=found.loc.clone()).build(validate=None)

    @overload
    def spread(self, name: Name) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def spread(self, name: Iterable[Name]) -> Array: ...
    def spread(self, name: Name | Iterable[Name]) -> float | Array:
        """The root mean square distance of the node's samples from its mean.

        Several names give an array.
        """
        rows = rows_of(self.nodes_, name)
        return np.asarray(self._laws[rows.ravel()].spreads()).reshape(rows.shape)[()]

    def neighbors(
        self, name: Name | ArrayLike | Tensor, top: int = 5, *, coordinates: str | None = None
    ) -> Ranked:
        """The nodes whose means are nearest to a node or to a point, with their geodesic distances.

        A point has ``coordinates`` as in `vectors`. By default it lies in the ball, or on the
        hyperboloid if it has ``dim + 1`` numbers. A node is not its own neighbour.
        """
        require_integer("top", top)
        if is_many(name):
            from .coordinates import as_point

            self._rows.require_chart(coordinates)
            node, point = -1, as_point(self._members, name, coordinates).numpy()
        else:
            node = self.nodes_.index(name)
            point = self._rows.loc[node]
        distances = self._rows.distances(point)
        nearest = smallest(distances, top + 1)
        nearest = nearest[nearest != node][:top]
        return self._named(nearest, distances[nearest])

    def vectors(
        self, names: Name | Iterable[Name] | None = None, coordinates: str | None = None
    ) -> Array:
        """The means as a new NumPy array: one vector for a name, or a row for each of several.

        Parameters
        ----------
        names
            All of `names_` by default.
        coordinates
            ``"ball"``, the default, for the unit Poincaré ball; ``"hyperboloid"``, with the time
            first; or ``"tangent"``, at the origin, which suits a model that expects flat space.
            The Euclidean family takes none.
        """
        rows = np.arange(len(self.nodes_)) if names is None else rows_of(self.nodes_, names)
        points = self._rows[rows.ravel()].in_chart(coordinates)
        return points if rows.ndim else points[0]

    def export(
        self,
        path: str | os.PathLike[str],
        coordinates: str | None = None,
        *,
        format: str | None = None,
        scales: bool = False,
        force: bool = False,
    ) -> None:
        """Write the names and the means, whole or not at all. See docs/queries.md.

        Parameters
        ----------
        coordinates
            As for `vectors`.
        format
            ``"word2vec"``, ``"csv"`` or ``"npz"``. By default the ending decides, with ``.txt``
            for word2vec.
        scales
            Whether to add `scale_`.
        force
            Whether to replace a file that is no earlier export.
        """
        with limited_to(self.permissions_):
            write_export(path, self._as_export(coordinates, scales), format, force)

    def to_frame(self, coordinates: str | None = None, *, scales: bool = False) -> pandas.DataFrame:
        """The labels, means and scales that `export` writes as CSV, indexed by name."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("A data frame needs pandas: pip install pandas") from error
        return pandas.DataFrame(self._as_export(coordinates, scales).columns()).set_index("name")

    def _as_export(self, coordinates: str | None, scales: bool) -> Export:
        points, scale = self.vectors(coordinates=coordinates), self._scale() if scales else None
        spaces = {"hyperboloid": "lorentz", "tangent": "euclidean"}
        space = spaces.get(coordinates or "", "poincare") if self._rows.is_curved else "euclidean"
        return Export(self.names_, self.nodes_.labels, points, space, scale)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the model with its names and its edges to one file, whole or not at all.

        Only with ``force`` does it replace a file that is no model, or a model with edits of yours
        that this new fit lacks. It never replaces the file that this model was loaded from, if
        that has changed since.
        """
        if self._is_unsaved_fit and not force:
            storage.require_no_changes_lost(path, self.nodes_)
        arrays = {name: getattr(self._rows, name) for name in PARAMETERS}
        arrays["loss_curve"] = np.array(self.loss_curve_)
        arrays["settings"] = archive.encode(self._fitted_with)
        arrays |= storage.pack(self.nodes_) | self._extras()
        with limited_to(self.permissions_):
            self._origin = storage.write(path, self._file, arrays, self._origin, force)
        self._is_unsaved_fit = False

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, device: Device = "cpu") -> Self:
        """Read a model that `save` wrote, on whichever device. The file holds no code.

        ``device`` is where this copy will compute.
        """
        arrays, origin = storage.read(path, cls._file)
        settings = archive.decode(arrays.pop("settings"))
        model = cls(**settings).set_params(device=device)
        parameters = [arrays.pop(name) for name in PARAMETERS]
        model._stored = Rows(model.family, parameters[0].shape[1] > model.dim, *parameters)
        model.nodes_, model.loss_curve_ = storage.unpack(arrays), arrays.pop("loss_curve").tolist()
        model._fitted_with, model._origin = settings, origin
        model.nodes_._permissions = origin.permissions
        model._restore(arrays)
        if device != "cpu" or not model._stored.is_stock:
            model._backend(device)  # which refuses a device or a family that is not here
        return model

    def _extras(self) -> dict[str, Array]:
        """What else the file keeps of a subclass."""
        return {}

    def _restore(self, extras: dict[str, Array]) -> None:
        """Take back what `_extras` gave."""


def load(path: str | os.PathLike[str], device: Device = "cpu") -> Any:
    """Read a saved model of any kind. Its file names the estimator."""
    kind = storage.kind_of(path) or storage.MODEL
    return getattr(rg, kind.key.removeprefix("rown_geoopt.")).load(path, device=device)
