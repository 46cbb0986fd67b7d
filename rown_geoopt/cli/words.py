"""What ``rown embed --text`` and ``rown query`` do with words."""

import contextlib
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import rown_geoopt as rg

from .console import progress

_option = partial(typer.Option, rich_help_panel="With --text")
_HEADINGS = {
    "neighbors": "Similar words, by cosine",
    "ancestors": "Broader words, by is-a score (higher is likelier)",
    "descendants": "Narrower words, if it has any, by is-a score",
}


@dataclass
class TextFlags:
    min_count: Annotated[
        int | None, _option(min=1, help="Leave out rarer words.", show_default="20")
    ] = None
    window: Annotated[
        int | None, _option(min=1, help="The reach of a word's context.", show_default="5")
    ] = None
    patterns: Annotated[
        Path | None,
        _option(help="A file with a pattern a line, as 'Y such as X'.", show_default="English"),
    ] = None
    known_pairs: Annotated[
        Path | None, _option(help="A hierarchy's file, whose is-a pairs add to the patterns'.")
    ] = None


def fit(
    corpus: Path,
    flags: TextFlags,
    checkpoint: Path,
    checkpoint_every: float,
    encoding: str | None = None,
    **settings: Any,
) -> "rg.WordEmbedding":
    from ..io.source import decode, reading

    if checkpoint.resolve().is_relative_to(corpus.expanduser().resolve()):
        raise ValueError(f"The model would become part of the corpus {corpus}. Put it elsewhere.")
    settings |= {name: n for name in ("min_count", "window") if (n := getattr(flags, name))}
    if flags.patterns is not None:
        with reading(flags.patterns) as content:
            settings["patterns"] = [line for line in decode(content).splitlines() if line.strip()]
    known = None if flags.known_pairs is None else rg.Hierarchy.read(flags.known_pairs)
    with contextlib.ExitStack() as bar:
        updates: dict[str, Any] = {}

        def show(step: "rg.words.Progress") -> None:
            if step.stage not in updates:
                bar.close()
                updates[step.stage] = bar.enter_context(progress(step.stage, ""))
            updates[step.stage](step.done, step.total)

        model = rg.WordEmbedding(**settings).fit(
            corpus,
            known_pairs=known,
            encoding=encoding or "utf-8",
            callback=show,
            checkpoint=checkpoint,
            checkpoint_every=checkpoint_every,
        )
    words = f"{len(model.names_):,} words occur {model.min_count} times or more"
    typer.echo(f"{words}, in {model.n_pairs_:,} is-a pairs\n{model.refusal_}".rstrip())
    return model


def query(model: "rg.WordEmbedding", word: str, top: int, as_json: bool) -> None:
    from ..hierarchy.names import one_line

    row = model.nodes_.index(word)
    name, count = model.names_[row], int(model.counts_[row])
    questions = ["neighbors"] if model.refusal_ else list(_HEADINGS)
    lists = {question: getattr(model, question)(name, top) for question in questions}
    if as_json:
        found = {q: [{"name": w, "score": s} for w, s in ranked] for q, ranked in lists.items()}
        facts = {"name": name, "count": count, "refusal": model.refusal_ or None}
        typer.echo(json.dumps(facts | found | {"guessed": questions}, indent=1))
        return
    lines = [f"{name!r} occurs {count:,} times. The lists are estimates, which may be wrong."]
    for question, ranked in lists.items():
        lines += ["", _HEADINGS[question], *(f"{s:>8.2f}  {one_line(w)}" for w, s in ranked)]
    typer.echo("\n".join([*lines, "", model.refusal_]).rstrip())
