"""The manual's examples run, its formulas are the package's, and its site is whole."""

import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import typer
from typer.testing import CliRunner

import rown_geoopt as rg
from rown_geoopt.cli.app import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
WALKS = ("README", "quickstart", "guide-", "pictures")  # other pages' commands need large files
COMMANDS = typer.main.get_command(app).commands


def rown_commands(script):
    commands = re.findall(r"(?m)(?:^|&& \.venv/bin/)rown (.*)", script.replace("\\\n", " "))
    return [shlex.split(command, comments=True) for command in commands]


def write_corpus(path):
    """What the README asks its reader to bring."""
    h = rg.datasets.wordnet("musical_instrument.n.01")
    lines = [
        f"The {label} is a {text}." for label, text in zip(h.labels, h.definitions, strict=True)
    ]
    path.write_text("\n".join(lines * 5), encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_the_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names, printed = page.read_text(encoding="utf-8"), {}, ""
    is_walk = page.stem.startswith(WALKS)
    if page.stem == "README":
        write_corpus(tmp_path / "corpus.txt")
    for language, example in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(example, names)
        elif language == "text" and is_walk:
            assert example in printed
        for command, *arguments in rown_commands(example) if language == "sh" else []:
            if is_walk:
                result = CliRunner().invoke(app, [command, *arguments], catch_exceptions=False)
                assert result.exit_code == 0, result.output
                printed = result.stdout
            elif not {command, *arguments} & {"--help", "--version"}:
                COMMANDS[command].make_context(command, arguments)  # refuses an unknown flag
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / target).exists()


def test_every_flag_is_on_a_page_that_needs_no_building():
    text = " ".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    shown = set(re.findall(r"(?<![\w-])--?[\w-]+", text))
    options = (p for c in COMMANDS.values() for p in c.params if p.param_type_name == "option")
    assert {p.opts[0] for p in options if shown.isdisjoint([*p.opts, *p.secondary_opts])} == set()


def test_the_densities_are_those_that_the_manual_writes_out():
    k, n, sigma = 2.0, 3, torch.tensor([0.5, 0.2, 0.1]).double()
    manifold = rg.Lorentz(k)
    mu = manifold.projx(torch.tensor([0.0, 1.0, -2.0, 0.5]).double())
    o, v = manifold.origin(4, dtype=torch.float64), torch.tensor([0.3, -0.4, 0.2]).double()

    u = torch.cat([torch.zeros(1), v])
    u = u + (mu[1:] @ v) / (k + k**0.5 * mu[0]) * (o + mu)
    t = v.norm() / k**0.5
    z = t.cosh() * mu + t.sinh() / t * u

    e, a = mu[1:] / mu[1:].norm(), torch.eye(n).double()[0]
    A = e.outer(a) - a.outer(e)
    R = torch.eye(n) + A + A @ A / (1 + a @ e)
    normal = torch.distributions.MultivariateNormal(0 * v, R @ sigma.diag() ** 2 @ R.T)
    log_p = normal.log_prob(v) - (n - 1) * (t.sinh() / t).log()

    q = rg.RoWN(mu, sigma, manifold=manifold)
    assert torch.isclose(q.log_prob(z), log_p)

    b = k**0.5 * z[1:] / (k**0.5 + z[0])
    assert torch.isclose(q.to_poincare().log_prob(b), log_p + n * (2 * k / (k - b @ b)).log())

    r = torch.linspace(0, 10, 1001).double()
    Z = 4 * torch.pi * torch.trapezoid((-(r**2) / 2).exp() * k * (r / k**0.5).sinh() ** 2, r)
    riemannian = rg.RiemannianNormal(mu, 1.0, manifold=manifold)
    assert torch.isclose(riemannian.log_prob(z), -(v @ v) / 2 - Z.log())


def test_the_ranking_loss_is_the_one_that_the_manual_writes_out():
    l_p, l_t, m, T = torch.tensor([-20.0, -90.0]), torch.tensor([-60.0, -80.0]), 2.0, 10.0
    scores = rg.nn.Scores(ancestors=l_p, owners=torch.tensor([0, 0]), negatives=l_t[None])
    loss = torch.nn.functional.softplus(m + (l_t / T).exp().sum().log() - l_p / T).sum()
    assert torch.isclose(rg.nn.ranking_loss(scores, temperature=T, margin=m), loss)


def test_the_loss_of_cosne_is_the_one_that_the_manual_writes_out():
    X = torch.tensor(rg.datasets.hyperbolic_mixture(n_per_cluster=4, random_state=0)[0])
    cosne = rg.COSNE(perplexity=5, radius_scale=1, max_iter=20, random_state=0).fit(X)
    unit, others = rg.Lorentz(), ~torch.eye(20, dtype=torch.bool)
    x, y = unit.from_poincare(X), unit.from_poincare(torch.tensor(cosne.embedding_))

    squares, log_width = unit.dist(x[:, None], x) ** 2, torch.zeros(20, 1)
    for step in 8 * 0.5 ** torch.arange(25):  # bisect for each σ
        p = (-squares / log_width.exp() ** 2 / 2).masked_fill(~others, -torch.inf).softmax(1)
        log_width += step * (5 - torch.special.entr(p).sum(1, keepdim=True).exp()).sign()
    p = (p + p.T)[others] / (2 * 20)
    w = cosne.gamma_**2 / (unit.dist(y[:, None], y)[others] ** 2 + cosne.gamma_**2)

    assert abs(torch.xlogy(p, p / (w / w.sum())).sum() - cosne.kl_divergence_) < 1e-4
    assert abs((unit.dist0(x) - unit.dist0(y)).square().mean() - cosne.hierarchy_loss_) < 1e-6


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The text of each page, from the site that CI has built, or else from a new build."""
    folder = os.environ.get("ROWN_SITE")
    if folder is None:
        pytest.importorskip("sphinx")
        folder = tmp_path_factory.mktemp("site")
        subprocess.run([sys.executable, "-m", "sphinx", "-Wq", ROOT / "docs", folder], check=True)
    pages = Path(folder).rglob("*.html")
    return {page.relative_to(folder).as_posix(): page.read_text("utf-8") for page in pages}


def test_the_site_has_every_name_and_flag_and_fetches_nothing(site):
    """One test, so that only one worker builds the site."""
    for name in rg.__all__:
        assert re.search(rf"\b{name}\b", site["api.html"])
        if inspect.ismodule(room := getattr(rg, name)):
            entries = set(
                re.findall(r'id="rown_geoopt\.\w+\.([\w.]+)"', site[f"generated/{name}.html"])
            )
            assert set(room.__all__) <= entries
    for method in "fit", "ancestors", "export", "loc_":  # its own, two inherited, a property
        assert f'.HierarchyEmbedding.{method}"' in site["generated/embedding.html"]
    for name, command in COMMANDS.items():
        section = site["cli.html"].split(f'id="rown-{name}"')[1].split("</section>")[0]
        flags = {flag for p in command.params for flag in p.opts if flag.startswith("--")}
        assert flags <= set(re.findall(r"--[\w-]+", section))
    assert "<mfrac>" in site["mathematics.html"]
    for page, html in site.items():
        assert not re.search(r'<(script|link|img)\b[^>]*\b(src|href)="(https?:)?//', html), page
