"""All that a fit needs to go on exactly as it would have. See docs/format.md."""

import os
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..hierarchy import Hierarchy
from ..io import require_writable
from . import archive
from .kernels.nodes import Array
from .training import Training

_START_ANEW = "Delete it to start anew, or keep it and name another file."
CHECKPOINT = archive.Kind("rown_geoopt.Checkpoint", 1, "checkpoint", _START_ANEW, _START_ANEW)
_MOMENTS = "exp_avg", "exp_avg_sq"


class Checkpoint:
    """The file of one fit: of these settings, to this hierarchy."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        interval: float,
        settings: dict[str, Any],
        hierarchy: Hierarchy,
    ) -> None:
        require_writable(path)
        self._path, self._interval, self._settings = Path(path).expanduser(), interval, settings
        graph = {"names": archive.encode(hierarchy.names), "edges": hierarchy.edges}
        self._graph = archive.digest(graph)
        self._saved_at = time.monotonic()

    def save_if_due(self, training: Training) -> None:
        """Call it between epochs."""
        if time.monotonic() - self._saved_at < self._interval:
            return
        arrays = {"loss_curve": np.array(training.losses), "hard": training.batches._hard}
        steps = {}
        for name, parameter in training.table.named_parameters():
            arrays[name] = parameter.detach().numpy()
            if state := training.optimizer.state.get(parameter):
                steps[name] = state["step"]
                arrays |= {f"{name}.{moment}": state[moment].numpy() for moment in _MOMENTS}
        fit = {
            "settings": self._settings,
            "hierarchy": self._graph,
            "steps": steps,
            "random": training.random.bit_generator.state,
        }
        archive.write(self._path, CHECKPOINT, arrays | {"fit": archive.encode(fit)})
        self._saved_at = time.monotonic()

    def restore(self, training: Training) -> None:
        """Bring a new training to where the file left off, if there is a file."""
        if not self._path.exists():
            return
        arrays = archive.read(self._path, CHECKPOINT)
        fit = archive.decode(arrays["fit"])
        self._require_same(fit)
        training.losses, training.batches._hard = arrays["loss_curve"].tolist(), arrays["hard"]
        training.random.bit_generator.state = fit["random"]
        for name, parameter in training.table.named_parameters():
            parameter.data.copy_(torch.from_numpy(arrays[name]))
            if name in fit["steps"]:
                training.optimizer.state[parameter] = _adam_state(arrays, name, fit["steps"][name])

    def _require_same(self, fit: dict[str, Any]) -> None:
        changes = [
            f"{name} {old!r}, not {self._settings[name]!r}"
            for name, old in fit["settings"].items()
            if old != self._settings[name]
        ]
        if fit["hierarchy"] != self._graph:
            changes.insert(0, "other nodes or edges, or another order of them")
        if changes:
            raise ValueError(
                f"{self._path} is the checkpoint of another fit, which has {'; '.join(changes)}. "
                f"{_START_ANEW}"
            )


def _adam_state(arrays: dict[str, Array], name: str, step: int) -> dict[str, Any]:
    return {"step": step} | {key: torch.from_numpy(arrays[f"{name}.{key}"]) for key in _MOMENTS}
