"""The placer that is stored beside a model, and the flags that say which placer is wanted."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import rown_geoopt as rg

from ..io import require_writable, write_atomically
from .console import progress

_MOST_GROWTH = 1.25
"""A hierarchy with this many times the nodes that its placer learned from gets a new one."""
_flag = partial(Option, rich_help_panel="The placer (a flag that is left out stays as it was)")


@dataclass
class Flags:
    """Those that both commands take, with the steps that they govern."""

    encoder: Annotated[
        str | None,
        _flag(
            help="A sentence-transformers model, by name or folder.",
            show_default="all-MiniLM-L6-v2",
        ),
    ] = None
    tune: Annotated[
        bool | None,
        _flag(help="Also fine-tune the encoder, which is slow on a CPU.", show_default="no"),
    ] = None
    seed: Annotated[
        int | None, _flag(min=0, help="The same seed gives the same placer.", show_default="0")
    ] = None
    device: Annotated[str, Option(help="Where the encoder runs: cpu, cuda and so on.")] = "cpu"
    store: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Where MODEL.placer and MODEL.vectors are kept.",
            show_default="beside MODEL",
        ),
    ] = None

    def _beside(self, model: Path, ending: str) -> Path:
        return ((self.store or model.parent) / f"{model.name}.{ending}").expanduser()

    def placer_of(self, path: Path, *, encodes: bool) -> "rg.TermPlacer":
        """The stored placer of the model at ``path``; if that does not suit, a new one.

        ``encodes`` says that it will meet new texts, so that its encoder must be at hand.
        """
        from .._devices import as_device

        as_device(self.device)
        model, stored = rg.HierarchyEmbedding.load(path), self._beside(path, "placer")
        settings: dict[str, Any] = {"random_state": 0}
        if stored.exists():
            try:
                return self._reuse(path, model, settings, encodes)
            except ValueError as error:
                typer.echo(f"Fitting a new placer, since {stored} does not suit. {error}", err=True)
        else:
            typer.echo(f"Fitting a placer, which later calls will find in {stored}.", err=True)
        self.require_room(path)
        placer = rg.TermPlacer(
            **settings | self._given(), cache=self._beside(path, "vectors"), device=self.device
        )
        try:
            with stages() as callback:
                placer.fit(model, callback=callback)
        except KeyboardInterrupt:
            typer.echo("Stopped. The same command goes on from the texts it has encoded.", err=True)
            raise
        self.keep(placer, path)
        return placer

    def _given(self) -> dict[str, Any]:
        given = {"encoder": self.encoder, "tune": self.tune, "random_state": self.seed}
        return {name: value for name, value in given.items() if value is not None}

    def _reuse(
        self, path: Path, model: "rg.HierarchyEmbedding", settings: dict[str, Any], encodes: bool
    ) -> "rg.TermPlacer":
        """Raise a `ValueError` that says why not. ``settings`` gains those of the stored placer."""
        from ..placement import storage

        stored = self._beside(path, "placer")
        old, n_learned = (file := storage.read(stored)).settings, len(file.learned)
        settings |= old
        del file
        if self.tune not in (None, old["tune"]):
            raise ValueError(f"It was fitted {'with' if old['tune'] else 'without'} --tune.")
        if self.seed not in (None, old["random_state"]):
            raise ValueError(f"Its seed is {old['random_state']}, not {self.seed}.")
        if len(model.names_) > _MOST_GROWTH * n_learned:
            raise ValueError(
                f"It learned from {n_learned:,} nodes, and the model has {len(model.names_):,}."
            )
        tuned = ", tuned" * old["tune"]
        typer.echo(f"Loading {stored} ({old['encoder']}{tuned})", err=True)
        placer = rg.TermPlacer.load(stored, model, encoder=self.encoder, device=self.device)
        has_moved = placer._encoder.name != old["encoder"]
        if encodes or has_moved:
            _ = placer._encoder.network  # which refuses a model that gives other vectors
        is_behind = stored.stat().st_mtime < path.expanduser().stat().st_mtime
        if (has_moved or is_behind) and os.access(stored, os.W_OK):
            self.keep(placer, path)  # with the vectors of nodes that have come since
        return placer

    def require_room(self, path: Path) -> None:
        """Refuse, before the work, a folder that cannot keep the placer of this model."""
        try:
            if self.store is not None:
                self.store.expanduser().mkdir(parents=True, exist_ok=True)
            require_writable(self._beside(path, "placer"))
        except OSError as error:
            raise OSError(f"{error} --store FOLDER keeps the placer elsewhere.") from error

    def keep(self, placer: "rg.TermPlacer", path: Path) -> None:
        """Store the placer as that of the model at ``path``."""
        placer.save(self._beside(path, "placer"))


def hand_on(old: Path, new: Path) -> None:
    """Give the model ``new`` the placer beside ``old``, so that only changed texts are encoded."""
    source, target = (Flags()._beside(model, "placer") for model in (old, new))
    if source.is_file() and not target.exists():
        write_atomically(target, source.read_bytes())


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
