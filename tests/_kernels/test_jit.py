import gc
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from rown_geoopt._kernels.jit import kernel

KERNEL = """
from rown_geoopt._kernels.jit import kernel
from ..shared import formulas

@kernel
def run(x):
    return formulas.times(x)
"""
FORMULAS = """
from rown_geoopt._kernels.jit import inline
from ..constants import FACTOR

@inline
def times(x):
    return FACTOR * x
"""


def test_a_kernel_compiles_again_aloud_when_a_constant_two_imports_away_changes(tmp_path):
    for name, text in {"room/kernels.py": KERNEL, "shared/formulas.py": FORMULAS}.items():
        (tmp_path / "house" / name).parent.mkdir(parents=True)
        (tmp_path / "house" / name).write_text(text)
    code = "from house.room.kernels import run; print(run(7), sum(run.stats.cache_hits.values()))"
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}

    def result_and_hits(factor):
        (tmp_path / "house/constants.py").write_text(f"FACTOR = {factor}")
        done = subprocess.run(
            [sys.executable, "-Bc", code], env=env, text=True, capture_output=True
        )
        return [*done.stdout.split(), done.stderr.count("Compiling")]

    assert [result_and_hits(factor) for factor in (2, 2, 3)] == [
        ["14", "0", 1],
        ["14", "1", 0],
        ["21", "0", 1],
    ]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("is_writable", [True, False])
def test_a_damaged_or_unwritable_cache_costs_a_compilation(
    tmp_path, monkeypatch, ending, is_writable
):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    def hits():
        @kernel
        def double(x):
            return 2 * x

        assert double(4) == 8
        return sum(double.stats.cache_hits.values())

    hits()
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:40])
    if not is_writable:  # a folder in its place stops even the superuser
        file.unlink()
        file.mkdir()
    assert [hits(), hits()] == [0, is_writable]
    assert gc.isenabled()


@pytest.mark.parametrize("has_home", [True, False])
def test_a_read_only_folder_serves_the_kernels_that_it_has(tmp_path, monkeypatch, has_home):
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    source = tmp_path / "install/kernels.py"
    source.parent.mkdir()
    source.write_text("def double(x):\n    return 2 * x\n")

    def hits(x):
        double = kernel(runpy.run_path(source, run_name=__name__)["double"])
        assert double(x) == 2 * x
        return sum(double.stats.cache_hits.values())

    def probe(dir, real=tempfile.TemporaryFile):  # how Numba tries a folder; root may write any
        if not has_home or "home" not in Path(dir).relative_to(tmp_path).parts:
            raise PermissionError
        return real(dir=dir)

    assert hits(4) == 0
    monkeypatch.setattr(tempfile, "TemporaryFile", probe)
    assert hits(4) == 1
    if has_home:  # what the install lacks is compiled once, and kept there
        assert [hits(0.5), hits(0.5), len(list((tmp_path / "home").rglob("*.nbc")))] == [0, 1, 1]


def test_everything_runs_with_the_compiler_switched_off():
    code = """
import rown_geoopt as rg
import rown_geoopt.embedding.backends.cpu
h = rg.Hierarchy.from_edges((i, i // 3) for i in range(1, 20))
for engine in "torch", "auto":
    rg.HierarchyEmbedding(epochs=1, engine=engine).fit(h).evaluate()
rg.COSNE(max_iter=1).fit(rg.datasets.hyperbolic_mixture(120)[0])
"""
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], env=env, check=True)
