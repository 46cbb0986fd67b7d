import subprocess
import sys
from pathlib import Path

import rown_geoopt as rg


def test_the_reference_works_where_numba_cannot_be_imported():
    code = """
import sys
sys.modules["numba"] = sys.modules["llvmlite"] = None
import torch
from rown_geoopt.reduction import affinities, backends
from rown_geoopt.reduction.cloud import Cloud
exact, line = backends.load("exact"), Cloud(torch.tensor([[0.0, 0], [1, 0], [9, 0]]).double())
rows = exact.order(line)
nearest, _ = exact.nearest(line, line, 2, rows)
assert nearest.tolist() == [[1, 2], [0, 2], [1, 0]]
assert exact.ranks(line, rows, nearest).tolist() == [[1, 2]] * 3
forces = exact.forces(affinities.joint(line, 2, 1.5), rows.device)
loss = exact.loss(forces, 0.1, "radius", line.radii / 2, 0.0, torch.tensor(1.0))
assert loss.gradient(line)[:, 1].sign().tolist() == [0, 1, 1]
"""
    subprocess.run([sys.executable, "-c", code], cwd=Path(rg.__file__).parents[1], check=True)
