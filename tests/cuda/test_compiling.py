"""Every kernel compiles for an H100, with the arguments and the tiles that real work gives it."""

import importlib
import re
from pathlib import Path

import numpy as np
import pytest
import torch

import rown_geoopt as rg
from tests.points import at_radius, branching_points

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU compiles what it runs")


def embed():
    h = rg.Hierarchy.from_edges([("a", "b"), ("b", "c"), ("d", "c")])
    settings = {"epochs": 1, "batch_size": 4, "engine": "cuda"}
    rg.HierarchyEmbedding(10, **settings).fit(h).evaluate(n_samples=2)
    rg.HierarchyEmbedding(3, "full", objective="paper", **settings).fit(h)
    rg.HierarchyEmbedding(10, objective="links", **settings).fit(h)


def sample(size=2):
    loc, scale = at_radius(1, size, 16).float(), torch.ones(size, 16)
    loc.requires_grad_(), scale.requires_grad_()
    with rg.cuda_kernels():
        q = rg.RoWN(loc, scale)
        q.log_prob(q.rsample()).sum().backward()


def lay_out():
    rg.COSNE(perplexity=2, max_iter=1, engine="cuda").fit(branching_points(8))


def all_kernels():
    """The source of each function that `launch.kernel` declares."""
    for path in Path(rg.__file__).parent.rglob("*.py"):
        module = ".".join(path.relative_to(Path(rg.__file__).parents[1]).with_suffix("").parts)
        if "cuda" in module:
            for name in re.findall(r"@kernel\ndef (\w+)", path.read_text(encoding="utf-8")):
                yield getattr(importlib.import_module(module), name)


def test_every_kernel_compiles_for_sm_90(device, monkeypatch):
    from rown_geoopt.embedding.backends.cuda import TritonSampler
    from tests.cuda.machine import compile_for_hopper, interpret

    monkeypatch.undo()  # the real tiles
    monkeypatch.setattr("rown_geoopt._devices.TRITON_DEVICE", "cpu")
    monkeypatch.setattr("rown_geoopt._devices._enabled", [False])
    with monkeypatch.context() as patch:
        interpret(patch, launches := [])
        embed(), sample(), lay_out()
        TritonSampler(None, None, np.random.default_rng(0), device)._bits(torch.arange(3))
    first = {}
    for kernel, *call in launches:
        shears = any(getattr(argument, "n_shears", 0) for argument in call[0])
        first.setdefault((kernel, shears), call)
    assert {kernel for kernel, _ in first} == set(all_kernels())
    for (kernel, _), call in first.items():
        binary = compile_for_hopper(monkeypatch, kernel, *call)
        assert b"sm_90" in binary.asm["cubin"]
        assert "'fp32'" not in str(binary.src.signature), f"{kernel} would round an argument"


def test_other_sizes_need_no_other_compilation(device, monkeypatch):
    from triton._C.libtriton import native_specialize_impl
    from triton.backends.nvidia.compiler import CUDABackend

    from tests.cuda.machine import interpret

    interpret(monkeypatch, launches := [])
    for size in 1, 2, 16:
        sample(size)
    for size in 4, 5, 17:
        chain = rg.Hierarchy.from_edges((node, node // 2) for node in range(1, size))
        rg.HierarchyEmbedding(3, epochs=1, batch_size=99, engine="cuda").fit(chain)
    variants = {}
    for kernel, arguments, _ in launches:
        tuples = (a for a, p in zip(arguments, kernel.params, strict=True) if not p.is_constexpr)
        found = [native_specialize_impl(CUDABackend, a, False, False, False) for a in tuples]
        variants.setdefault(kernel.__name__, set()).add(str(found))
    assert {"_draw", "_ranking"} <= variants.keys()
    assert [name for name, kinds in variants.items() if len(kinds) > 1] == []
