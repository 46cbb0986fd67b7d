"""What Sphinx adds to the Markdown pages, so that they need no markup of its own."""

from pathlib import Path

from sphinx.application import Sphinx


def generate(app: Sphinx, name: str, text: str) -> None:
    """Write a page into ``docs/generated/``. If it is unchanged, Sphinx need not read it again."""
    path = Path(app.srcdir, "generated", name)
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")


def toctree(pages: list[str], *options: str) -> str:
    """The directive that puts ``pages`` below the page that holds it."""
    return "\n".join(["", "```{toctree}", *options, "", *pages, "```", ""])
