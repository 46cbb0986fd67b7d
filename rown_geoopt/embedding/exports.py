"""A fitted model as tables and files for other programs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import torch

from .._arrays import Array
from ..hierarchy import Name
from ..hierarchy.nodes import Nodes
from ..io.export import Export, write_export
from ..nn import DistributionEmbedding
from .coordinates import require_chart
from .lookups import rows_of

if TYPE_CHECKING:
    import pandas


class Exports:
    """The ways out of a model."""

    table_: DistributionEmbedding

    @property
    def _nodes(self) -> Nodes:
        raise NotImplementedError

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
        space, loc = self.table_.members.space, self.table_.loc.data
        require_chart(space, coordinates)
        points = loc if names is None else loc[torch.from_numpy(rows_of(self._nodes, names))]
        return space.to_chart(points, coordinates).detach().numpy().copy()

    def export(
        self,
        path: str | os.PathLike[str],
        coordinates: str | None = None,
        *,
        format: str | None = None,
        scales: bool = False,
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
        """
        write_export(path, self._as_export(coordinates, scales), format)

    def to_frame(self, coordinates: str | None = None, *, scales: bool = False) -> pandas.DataFrame:
        """The table that `export` writes as CSV, indexed by name."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("A data frame needs pandas: pip install pandas") from error
        return pandas.DataFrame(self._as_export(coordinates, scales).columns()).set_index("name")

    @torch.no_grad()
    def _as_export(self, coordinates: str | None, scales: bool) -> Export:
        table, points = self.table_, self.vectors(coordinates=coordinates)
        has_time = coordinates == "hyperboloid"
        scale = table.scale.numpy() if scales else None
        return Export(self._nodes.names, self._nodes.labels, points, has_time, scale)
