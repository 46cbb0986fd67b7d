"""A fitted model as tables and files for other programs."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import torch

from .._arguments import require_choice
from ..hierarchy import Hierarchy
from ..io.export import Export, write_export
from ..nn import DistributionEmbedding

if TYPE_CHECKING:
    import pandas


class Exports:
    """The ways out of a `HierarchyEmbedding`."""

    hierarchy_: Hierarchy
    table_: DistributionEmbedding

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
            ``"ball"``, the default, or ``"hyperboloid"``. The Euclidean family has neither.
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
        table, space = self.table_, self.table_.members.space
        if coordinates is not None:
            if not space.charts:
                raise ValueError(
                    f"A Euclidean model has no {coordinates} coordinates. Leave the choice out."
                )
            require_choice("coordinates", coordinates, space.charts)
        points, has_time = space.to_chart(table.loc.data, coordinates), coordinates == "hyperboloid"
        scale = table.scale.numpy() if scales else None
        return Export(
            self.hierarchy_.names, self.hierarchy_.labels, points.numpy(), has_time, scale
        )
