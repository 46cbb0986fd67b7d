"""Tell a saved model from a file of points."""

import os
from pathlib import Path


def holds_model(path: str | os.PathLike[str], **for_points: object) -> bool:
    """Whether it is a model, for which none of the options ``for_points`` may be given."""
    file = Path(path).expanduser()
    is_model = file.suffix == ".rown"
    if not is_model and file.is_file():
        with file.open("rb") as stream:  # safetensors: the length of a JSON header in 8 bytes
            is_model = stream.read(9)[4:] == b"\0\0\0\0{"
    for name, value in for_points.items():
        if is_model and value is not None:
            raise ValueError(f"{path} is a model, and {name} is for files of points; omit it.")
    return is_model
