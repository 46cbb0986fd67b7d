"""On a first run, another process compiles the scoring and the layout while the fit compiles."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

import torch
from numba.core import event

REHEARSAL = """
import rown_geoopt as rg
model = rg.HierarchyEmbedding(epochs=1, engine="torch").fit(rg.datasets.random_hierarchy(300, 0))
model.set_params(engine="compiled").evaluate()
rg.plot.lay_out(rg.plot.Scene.from_model(model), "cosne", random_state=0)
"""


class _Rehearsal(event.Listener):
    """It starts with the first compilation. What it compiles reaches us through Numba's cache."""

    process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: event.Event) -> None:
        if self.process is None and torch.get_num_threads() > 1:
            command = [sys.executable, "-Pc", REHEARSAL]
            self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def on_end(self, _: event.Event) -> None:
        pass


@contextlib.contextmanager
def compiling_ahead() -> Iterator[None]:
    """If the rehearsal fails or comes late, this process compiles what it lacks."""
    rehearsal = _Rehearsal()
    try:
        with event.install_listener("numba:compile", rehearsal):
            yield
    finally:
        if rehearsal.process is not None:
            rehearsal.process.kill()
            rehearsal.process.wait()
