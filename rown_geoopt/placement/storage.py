"""The placer's file. See docs/format.md."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import torch

from .._arrays import Array
from ..embedding import archive

PLACER = archive.Kind(
    "rown_geoopt.TermPlacer",
    version=1,
    noun="placer",
    if_damaged="Copy it again, or fit the placer anew.",
    if_foreign="Give a file that TermPlacer.save wrote.",
)


class Contents(NamedTuple):
    settings: dict[str, Any]
    """The arguments of `TermPlacer`."""
    arrays: dict[str, Array]


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    archive.write(path, PLACER, contents.arrays | {"settings": archive.encode(contents.settings)})


def read(path: str | os.PathLike[str]) -> Contents:
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no placer file {path}. TermPlacer.save writes one.")
    arrays = archive.read(path, PLACER)
    return Contents(archive.decode(arrays.pop("settings")), arrays)


def arrays_of(module: torch.nn.Module, prefix: str) -> dict[str, Array]:
    return {prefix + name: value.cpu().numpy() for name, value in module.state_dict().items()}


def state_in(arrays: dict[str, Array], prefix: str) -> dict[str, torch.Tensor]:
    found = {name: array for name, array in arrays.items() if name.startswith(prefix)}
    return {name.removeprefix(prefix): torch.from_numpy(array) for name, array in found.items()}
