"""Time the commands that should answer at once, and the first and second run of `rown embed`."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .tools.resources import timed

_EMBED = """
from numba.core import event
from rown_geoopt.cli.app import app
with event.install_recorder("numba:compile") as recorder:
    app("embed --root mammal.n.01 -o model".split(), standalone_mode=False)
print(sum(event.is_start for _, event in recorder.buffer))
"""
_COMMANDS = {
    "--help": ["--help"],
    "a wrong flag": ["embed", "-o", "other", "--family", "gauss"],
    "query, of a dog": ["query", "model", "dog.n.01"],
    "query, of the root": ["query", "model", "entity.n.01"],
    "export, as CSV": ["export", "model", "-o", "model.csv"],
    "export, as word2vec text": ["export", "model", "-o", "model.txt"],
    "a later place": ["place", "model", "Jack Russell: a small terrier bred to hunt foxes"],
}


def python(*arguments: str, **options: object) -> tuple[subprocess.CompletedProcess[str], float]:
    command = [sys.executable, *arguments]
    return timed(subprocess.run, command, capture_output=True, text=True, **options)


def time_commands(model: Path | None) -> None:
    """The best of three runs, so that `place` finds the placer that its first run stored."""
    torch = min(python("-c", "import torch", check=True)[1] for _ in range(3))
    with tempfile.TemporaryDirectory() as folder:
        if model is None:
            embed = ["-m", "rown_geoopt", "embed", "-o", "model", "--no-picture", "--sample", "9"]
            python(*embed, cwd=folder, check=True)
        for file in model.parent.glob(f"{model.name}*") if model else []:  # with its placer
            copy = shutil.copytree if file.is_dir() else shutil.copy2
            copy(file, Path(folder, "model" + file.name.removeprefix(model.name)))
        for title, words in _COMMANDS.items():
            options = {"cwd": folder, "check": title != "a wrong flag"}
            ours = min(python("-m", "rown_geoopt", *words, **options)[1] for _ in range(3))
            ratio = f"{ours:.2f} s / {torch:.2f} s = {ours / torch:.2f}"
            print(f"rown {title} / import torch: {ratio}", flush=True)


def time_compiling() -> None:
    """Embed and draw the mammals twice, from an empty cache of kernels."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        for name in "first", "second":
            run, seconds = python("-c", _EMBED, cwd=folder, env=environment, check=True)
            count = run.stdout.split()[-1]
            print(f"{name} run of rown embed: {seconds:.1f} s, {count} functions compiled")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a model of the nouns; by default, a new one")
    parser.add_argument("--no-compiling", action="store_true", help="skip the runs of embed")
    args = parser.parse_args(arguments)
    time_commands(args.model)
    if not args.no_compiling:
        time_compiling()


if __name__ == "__main__":
    main()
