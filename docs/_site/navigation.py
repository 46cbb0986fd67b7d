"""The sidebar, which follows the tables of ``index.md``; and the README, as one more page."""

import re
from pathlib import Path

from sphinx.application import Sphinx

from . import generate, toctree


def copy_readme(app: Sphinx) -> None:
    text = Path(app.srcdir).with_name("README.md").read_text(encoding="utf-8")
    text = re.sub(r"\]\((?!https?:|#)", "](../../", text).replace("](../../docs/", "](../")
    generate(app, "readme.md", text)


def add_navigation(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = source[0].replace("](../README.md", "](generated/readme.md")
    if page == "index":
        for section in source[0].split("\n## ")[1:]:
            rows = re.findall(r"^\| \[(.+?)\]\((.+?)\.md\)", section, re.MULTILINE)
            pages = [f"{title} <{target}>" for title, target in rows]
            source[0] += toctree(pages, ":hidden:", f":caption: {section.splitlines()[0]}")


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", copy_readme)
    app.connect("source-read", add_navigation)
