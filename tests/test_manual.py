"""The manual's examples run, and its site is whole."""

import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import rown_geoopt as rg
from rown_geoopt.cli.app import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = typer.main.get_command(app).commands


def rown_commands(script):
    lines = script.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rown ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_the_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names, printed = page.read_text(encoding="utf-8"), {}, ""
    is_walk = page.stem.startswith(("quickstart", "guide-"))  # other pages embed all the nouns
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
