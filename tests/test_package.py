import re
import subprocess
import sys
from pathlib import Path

import pytest

import rown_geoopt as rg

ROOT = Path(__file__).parent.parent


def python(code):
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_public_name_loads():
    assert all(getattr(rg, name) is not None for name in rg.__all__)
    assert not hasattr(rg, "no_such_name")


def test_heavy_imports_wait_and_no_import_changes_global_state():
    python("""
import sys
import rown_geoopt as rg, rown_geoopt.cli
assert "torch" not in sys.modules
import torch
def state():
    return (torch.get_default_dtype(), torch.get_num_threads(), torch.get_rng_state().tolist(),
            torch.distributions.Distribution._validate_args)
before = state()
rg.RoWN, rg.nn, rg.datasets
assert not {"numba", "nltk", "networkx", "safetensors", "sklearn", "matplotlib"} & set(sys.modules)
rg.HierarchyEmbedding, rg.COSNE, rg.plot
assert not {"umap", "matplotlib.pyplot"} & set(sys.modules)
assert state() == before
""")


def test_a_second_run_compiles_nothing():
    code = """
import rown_geoopt as rg
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    rg.HierarchyEmbedding(epochs=1).fit(rg.Hierarchy.from_edges([(1, 0), (2, 0)])).evaluate()
    rg.COSNE(max_iter=1).fit(rg.datasets.hyperbolic_mixture(120)[0])
print(len(compilations.buffer))
"""
    python(code)
    assert python(code) == "0\n"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_the_manuals_examples_run_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / target).exists()
