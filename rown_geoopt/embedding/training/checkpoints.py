"""All that a fit needs to go on exactly as it would have. See docs/format.md."""

import os
import time
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import safetensors.numpy
import torch

from ..._arrays import Array
from ..._team import Team
from ...hierarchy import Graph
from ...io import require_writable
from .. import archive, storage
from .loop import Training
from .recipes import WEDGES

_START_ANEW = "Delete it to start anew, or keep it and name another file."
CHECKPOINT = archive.Kind("rown_geoopt.Checkpoint", 3, "checkpoint", _START_ANEW, _START_ANEW)


class State(Protocol):
    """What a `Checkpoint` keeps. `Snapshot` shows what the methods do."""

    def get(self) -> dict[str, Array]: ...
    def set(self, arrays: dict[str, Array]) -> None: ...
    def differences(self, arrays: dict[str, Array]) -> str: ...


class Snapshot:
    """A training's state as arrays on the host, marked with its settings and its graph."""

    def __init__(self, training: Training, settings: dict[str, Any], graph: Graph) -> None:
        self.training, self._settings, self._graph = training, settings, graph

    @cached_property
    def _checksum(self) -> str:
        """Of all in the graph that training depends on."""
        arrays = storage.pack(self._graph)
        keys = arrays.keys() & {"names", "edges", "weights", "directed"}
        return archive.digest({key: arrays[key] for key in keys})

    def get(self) -> dict[str, Array]:
        training, steps = self.training, {}
        tensors = {"hard": training.feed.hard}
        for name, parameter in training.table.named_parameters():
            tensors[name] = parameter.data
            if state := training.optimizer.state.get(parameter):
                steps[name] = state["step"]
                tensors |= {f"{name}.{key}": state[key] for key in state if key != "step"}
        fit = {
            "settings": self._settings,
            "hierarchy": self._checksum,
            "wedges": training.setup.recipe is WEDGES,
            "steps": steps,
            "random": training.random.bit_generator.state,
        }
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        return arrays | {"loss_curve": np.array(training.losses), "fit": archive.encode(fit)}

    def differences(self, arrays: dict[str, Array]) -> str:
        """What another fit's state has that this fit has not. The engine may change."""
        fit = archive.decode(arrays["fit"])
        changes = [
            f"{name} {old!r}, not {self._settings.get(name)!r}"
            for name, old in fit["settings"].items()
            if old != self._settings.get(name) and name != "engine"
        ]
        if fit["hierarchy"] != self._checksum:
            changes.insert(0, "other nodes or edges, or another order of them")
        return "; ".join(changes)

    def set(self, arrays: dict[str, Array]) -> None:
        training, fit = self.training, archive.decode(arrays["fit"])
        training.losses = arrays["loss_curve"].tolist()
        training.random.bit_generator.state = fit["random"]
        training.feed.hard.copy_(torch.from_numpy(arrays["hard"]))
        for name, parameter in training.table.named_parameters():
            parameter.data.copy_(torch.from_numpy(arrays[name]))
            if name in fit["steps"]:
                state = {
                    key.removeprefix(f"{name}."): torch.from_numpy(moment).to(parameter.device)
                    for key, moment in arrays.items()
                    if key.startswith(f"{name}.")
                }
                training.optimizer.state[parameter] = state | {"step": fit["steps"][name]}

    def broadcast(self) -> None:
        """Give every process the state of the first. So they need share no seed and no disk."""
        team = self.training.setup.team
        if team.size == 1:
            return
        sent = safetensors.numpy.save(self.get()) if team.number == 0 else b""
        arrays = safetensors.numpy.load(team.bytes_from_first(sent))
        with team.together():
            if changes := self.differences(arrays):
                raise ValueError(
                    f"Unlike process {team.number}, process 0 has {changes}. Give all the same "
                    "hierarchy and settings."
                )
        self.set(arrays)


def began_in_wedges(path: str | os.PathLike[str] | None, team: Team) -> bool:
    """For a fit in the plane, which does unless its checkpoint says otherwise."""
    in_wedges = True
    with team.together():
        if path is not None and team.number == 0 and (file := Path(path).expanduser()).is_file():
            fit = archive.decode(archive.read(file, CHECKPOINT)["fit"])
            in_wedges = storage.lies_in_wedges(fit)
    return team.total(not in_wedges) == [0]


class Checkpoint:
    """The file that keeps a fit's state. It replaces only a checkpoint of the same fit."""

    def __init__(self, path: str | os.PathLike[str], interval: float, state: State) -> None:
        require_writable(path)
        self._path, self._interval, self._state = Path(path).expanduser(), interval, state
        self._saved_at = time.monotonic()

    def save_if_due(self) -> None:
        """Call it between epochs."""
        if time.monotonic() - self._saved_at >= self._interval:
            archive.write(self._path, CHECKPOINT, self._state.get())
            self._saved_at = time.monotonic()

    def restore(self) -> None:
        """Bring a new training to where the file left off, if there is a file."""
        if not self._path.exists():
            return
        arrays = archive.read(self._path, CHECKPOINT)
        if changes := self._state.differences(arrays):
            raise ValueError(
                f"{self._path} is the checkpoint of another fit, which has {changes}. {_START_ANEW}"
            )
        self._state.set(arrays)
