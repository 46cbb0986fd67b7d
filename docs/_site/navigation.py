"""The sidebar, which follows the tables of ``index.md``; and the top folder's two pages."""

import re
from pathlib import Path

from sphinx.application import Sphinx

from . import generate, toctree

_TOP_PAGES = "README.md", "CHANGELOG.md"


def copy_top_pages(app: Sphinx) -> None:
    for name in _TOP_PAGES:
        text = Path(app.srcdir).with_name(name).read_text(encoding="utf-8")
        text = re.sub(r"\]\((?!https?:|#)", "](../../", text).replace("](../../docs/", "](../")
        for other in _TOP_PAGES:
            text = text.replace(f"](../../{other}", f"]({other.lower()}")
        generate(app, name.lower(), text)


def add_navigation(app: Sphinx, page: str, source: list[str]) -> None:
    for name in _TOP_PAGES:
        source[0] = source[0].replace(f"](../{name}", f"](generated/{name.lower()}")
    if page == "index":
        for section in source[0].split("\n## ")[1:]:
            rows = re.findall(r"^\| \[(.+?)\]\((.+?)\.md\)", section, re.MULTILINE)
            pages = [f"{title} <{target}>" for title, target in rows]
            source[0] += toctree(pages, ":hidden:", f":caption: {section.splitlines()[0]}")


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", copy_top_pages)
    app.connect("source-read", add_navigation)
