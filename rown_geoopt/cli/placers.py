"""The flags that say which placer is wanted, and the progress of its work."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import rown_geoopt as rg

from .console import progress

ENCODER_HELP = "A sentence-transformers model, by name or folder. It needs the extra 'text'."
PROMPT_HELP = "Text to put before all that the encoder reads, as 'query: ' for e5."
EncoderDevice = Annotated[str, Option(help="Where the encoder runs: cpu, cuda and so on.")]
_flag = partial(Option, rich_help_panel="The placer (a flag that is left out stays as it was)")


@dataclass
class PlacerFlags:
    """Those that ``place`` and ``audit`` share."""

    encoder: Annotated[str | None, _flag(help=ENCODER_HELP, show_default="all-MiniLM-L6-v2")] = None
    prompt: Annotated[str | None, _flag(help=PROMPT_HELP, show_default="the encoder's own")] = None
    tune: Annotated[
        bool | None,
        _flag(help="Also fine-tune the encoder, which is slow on a CPU.", show_default="no"),
    ] = None
    seed: Annotated[
        int | None, _flag(min=0, help="The same seed gives the same placer.", show_default="0")
    ] = None
    device: EncoderDevice = "cpu"
    store: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Where MODEL.placer and MODEL.vectors are kept.",
            show_default="beside MODEL",
        ),
    ] = None

    def placer_of(self, model: Path, *, encodes: bool, force: bool = False) -> "rg.TermPlacer":
        """`PlacerStore.open`, with its messages and its progress shown."""
        flags = {"encoder": self.encoder, "prompt": self.prompt, "tune": self.tune}
        given = {k: v for k, v in (flags | {"random_state": self.seed}).items() if v is not None}
        store, say = rg.placement.PlacerStore(model, self.store, force=force), typer.echo
        try:
            with stages() as callback:
                return store.open(
                    device=self.device,
                    encodes=encodes,
                    callback=callback,
                    report=partial(say, err=True),
                    **given,
                )
        except KeyboardInterrupt:
            say("Stopped. The same command goes on from the texts it has encoded.", err=True)
            raise


@contextlib.contextmanager
def stages(least: int = 0) -> Iterator[Callable[[str, int, int], None]]:
    """Yield ``callback(stage, done, total)``: a bar for each stage of more than ``least`` steps."""
    with contextlib.ExitStack() as stack:
        updates: dict[str, Callable[..., None]] = {}

        def callback(stage: str, done: int, total: int) -> None:
            if total <= least:
                return
            if stage not in updates:
                stack.close()
                updates.clear()
                updates[stage] = stack.enter_context(progress(stage.capitalize()))
            updates[stage](done, total)

        yield callback
