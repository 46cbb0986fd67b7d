import ast
import graphlib
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import rown_geoopt as rg

ROOT = Path(__file__).parent.parent
ROOMS = [
    *("cli", "plot", "placement", "datasets", "words", "embedding", "mixture", "reduction"),
    *("nn", "hierarchy", "distributions", "optim", "geometry", "io", "_kernels"),
]
STUB = (ROOT / "rown_geoopt/__init__.pyi").read_text(encoding="utf-8")
ROOM_OF = {name: room for room, name in re.findall(r"from \.(\w+) import (\w+)", STUB)}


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
import rown_geoopt as rg, torch
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    rg.HierarchyEmbedding(epochs=1).fit(rg.Hierarchy.from_edges([(1, 0), (2, 0)])).evaluate()
    rg.COSNE(max_iter=1).fit(rg.datasets.hyperbolic_mixture(120)[0])
    scale = torch.ones(5000, 10, requires_grad=True)
    q = rg.RoWN(rg.Lorentz().random_normal(5000, 11), scale)
    q.log_prob(q.rsample()).sum().backward()
print(len(compilations.buffer))
"""
    python(code)
    assert python(code) == "0\n"


def test_help_answers_without_torch_and_cuts_no_flag_short(monkeypatch):
    monkeypatch.setenv("TERMINAL_WIDTH", "80")
    printed = python("""
import sys
from typer.main import get_command
from rown_geoopt.cli.app import app
for command in [[], *([name] for name in get_command(app).commands)]:
    assert app([*command, "--help"], prog_name="rown", standalone_mode=False) == 0
assert not {"torch", "numpy", "numba", "matplotlib"} & set(sys.modules)
""")
    assert len(re.findall("Usage:", printed)) > 8
    assert "…" not in printed


def names_imported_by(path):
    """Whether by an import, which may stand in a function, or as an attribute of ``rg``."""
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "rg":
            names = [f"rown_geoopt.{node.attr}"]
        yield from (name for name in names if name.startswith("rown_geoopt."))


def rooms_imported_by(path):
    return [ROOM_OF.get(name.split(".")[1], name.split(".")[1]) for name in names_imported_by(path)]


def test_no_modules_import_each_other_in_a_circle():
    paths = ROOT.glob("rown_geoopt/**/[!_]*.py")
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in paths}
    needs = {
        module: {one for name in names_imported_by(path) for one in (name, name.rpartition(".")[0])}
        for module, path in modules.items()
    }
    assert "rown_geoopt.hierarchy.graph" in needs["rown_geoopt.hierarchy.hierarchy"]
    graphlib.TopologicalSorter(needs).prepare()  # raises an error that names the circle


def test_imports_run_down_the_rooms():
    package = ROOT / "rown_geoopt"
    assert {path.parent.name for path in package.glob("*/__init__.py")} == set(ROOMS)
    layout = (ROOT / "docs/development.md").read_text(encoding="utf-8")
    assert re.findall(r"(?m)^\| `(\w+)/` \|", layout) == ROOMS
    above = {
        path: ROOMS[:i] for i, room in enumerate(ROOMS) for path in package.glob(f"{room}/**/*.py")
    }
    above |= dict.fromkeys(package.glob("_[a-z]*.py"), ROOMS)  # what all rooms share
    found = [(path, room) for path in above for room in rooms_imported_by(path)]
    assert (package / "hierarchy/graph.py", "io") in found
    assert (package / "cli/commands.py", "embedding") in found  # only as rg.HierarchyEmbedding
    assert [(path, room) for path, room in found if room in above[path]] == []


def test_it_loads_geoopt_on_a_torch_without_torchscript():
    program = (
        "import torch; vars(torch.jit).pop('script', None); from rown_geoopt import Lorentz;"
        "import geoopt; x = torch.tensor([0.5, 0.0]);"
        "print(hasattr(torch.jit, 'script'), round(geoopt.PoincareBall().dist0(x).item(), 4))"
    )
    root = Path(rg.__file__).parent.parent
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True)
    assert printed.split() == ["False", "1.0986"]  # log 3
