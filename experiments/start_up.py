"""Time `rown --help`, and the first and the second run of `rown embed`."""

import os
import re
import subprocess
import sys
import tempfile

from .tools.resources import timed

_EMBED = """
from numba.core import event
from rown_geoopt.cli.app import app
with event.install_recorder("numba:compile") as recorder:
    app("embed --root mammal.n.01 -o model".split(), standalone_mode=False)
print(sum(event.is_start for _, event in recorder.buffer))
"""


def python(*arguments: str, **options: object) -> tuple[subprocess.CompletedProcess[str], float]:
    command = [sys.executable, *arguments]
    return timed(subprocess.run, command, check=True, capture_output=True, text=True, **options)


def help_seconds() -> tuple[float, float, bool]:
    """The best of three for `rown --help` and for importing torch; and whether the first does."""
    commands = ("-m", "rown_geoopt", "--help"), ("-c", "import torch")
    ours, torch = (min(python(*command)[1] for _ in range(3)) for command in commands)
    imports = python("-X", "importtime", *commands[0])[0].stderr
    return ours, torch, bool(re.search(r"(?m)\| +torch$", imports))


def two_runs() -> list[tuple[int, float]]:
    """The compilations and the seconds of embedding and drawing the mammals, from no cache."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        runs = [python("-c", _EMBED, cwd=folder, env=environment) for _ in range(2)]
    return [(int(run.stdout.split()[-1]), seconds) for run, seconds in runs]


def main() -> None:
    ours, torch, imports_torch = help_seconds()
    print(f"rown --help / import torch: {ours:.2f} s / {torch:.2f} s = {ours / torch:.2f}")
    print(f"rown --help imports torch: {'yes' if imports_torch else 'no'}")
    for name, (count, seconds) in zip(("first", "second"), two_runs(), strict=True):
        print(f"{name} run of rown embed: {seconds:.1f} s, {count} functions compiled", flush=True)


if __name__ == "__main__":
    main()
