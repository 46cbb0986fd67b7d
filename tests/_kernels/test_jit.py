import os
import subprocess
import sys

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


def test_a_cached_kernel_follows_a_constant_two_imports_away(tmp_path):
    for name, text in {"room/kernels.py": KERNEL, "shared/formulas.py": FORMULAS}.items():
        (tmp_path / "house" / name).parent.mkdir(parents=True)
        (tmp_path / "house" / name).write_text(text)
    code = "from house.room.kernels import run; print(run(7), sum(run.stats.cache_hits.values()))"
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}

    def result_and_hits(factor):
        (tmp_path / "house/constants.py").write_text(f"FACTOR = {factor}")
        return subprocess.check_output([sys.executable, "-Bc", code], env=env, text=True).split()

    assert [result_and_hits(factor) for factor in (2, 2, 3)] == [
        ["14", "0"],
        ["14", "1"],
        ["21", "0"],
    ]
