"""The placer that is kept beside a model's file, so that it is fitted only once."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._devices import Device, as_device
from ..embedding import HierarchyEmbedding
from ..io.atomic import limited_to, permissions_of, require_writable, write_atomically
from . import storage
from .encoder import Progress
from .placer import TermPlacer

_MOST_GROWTH = 1.25
"""A hierarchy with this many times the nodes that its placer learned from gets a new one."""


class PlacerStore:
    """The file ``MODEL.placer`` and the folder ``MODEL.vectors``, beside a model or in ``folder``.

    With ``force``, a file of that name is replaced even if it is no placer.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        folder: str | os.PathLike[str] | None = None,
        *,
        force: bool = False,
    ) -> None:
        self._model, self._folder, self._force = Path(model).expanduser(), folder, force
        start = Path(folder or self._model.parent).expanduser() / self._model.name
        self.file, self.vectors = Path(f"{start}.placer"), Path(f"{start}.vectors")

    def open(
        self,
        *,
        device: Device = "cpu",
        encodes: bool = True,
        callback: Progress | None = None,
        report: Callable[[str], object] = lambda _: None,
        **settings: Any,
    ) -> TermPlacer:
        """The stored placer, with its model. If there is none that suits, one is fitted and stored.

        ``settings`` are `TermPlacer`'s ``encoder``, ``prompt``, ``tune`` and ``random_state``; one
        that is left out stays as it was. ``encodes`` says that the placer will meet new texts, so
        that its encoder must be at hand. ``report`` is told in a sentence what is done, and why.
        """
        as_device(device)
        model, former = HierarchyEmbedding.load(self._model), dict[str, Any](random_state=0)
        if self.file.exists():
            try:
                contents = storage.read(self.file)
                former = contents.settings
                _require_suitable(contents, model, settings)
                report(f"Loading {self.file} ({former['encoder']}{', tuned' * former['tune']})")
                return self._reuse(contents, model, settings.get("encoder"), device, encodes)
            except ValueError as error:
                self.require_room()
                report(f"Fitting a new placer, since {self.file} does not suit. {error}")
        else:
            self.require_room()
            report(f"Fitting a placer, which later calls will find in {self.file}.")
        if not former.get("prompt") or settings.get("encoder") not in (None, former["encoder"]):
            former = former | {"prompt": None}  # a prompt belongs to its encoder
        placer = TermPlacer(**former | settings, cache=self.vectors, device=device)
        self.keep(placer.fit(model, callback=callback))
        return placer

    def _reuse(
        self,
        contents: storage.Contents,
        model: HierarchyEmbedding,
        encoder: str | None,
        device: Device,
        encodes: bool,
    ) -> TermPlacer:
        placer = TermPlacer._of(contents, model, encoder, device)
        has_moved = placer._encoder.name != contents.settings["encoder"]
        if encodes or has_moved:
            _ = placer._encoder.probe  # which refuses a model that gives other vectors
        is_behind = placer._evidence.index is not contents.word_index
        can_write = all(os.access(path, os.W_OK) for path in (self.file, self.file.parent))
        if (has_moved or is_behind) and can_write:
            self.keep(placer)
        return placer

    def require_room(self) -> None:
        """Refuse, before the work, a place where the placer cannot be kept."""
        try:
            if self._folder is not None:
                self.file.parent.mkdir(parents=True, exist_ok=True)
            require_writable(self.file)
        except OSError as error:
            raise OSError(f"{error} --store FOLDER keeps the placer elsewhere.") from error
        storage.OUTPUT.require(self.file, self._force)

    def keep(self, placer: TermPlacer) -> None:
        placer.save(self.file, force=self._force)

    def hand_on(self, model: str | os.PathLike[str]) -> None:
        """Copy the placer to a new version of the model, so that only changed texts are encoded."""
        target = PlacerStore(model, self._folder).file
        if self.file.is_file() and not target.exists():
            with limited_to(permissions_of(self.file, model)):
                write_atomically(target, self.file.read_bytes())


def _require_suitable(
    contents: storage.Contents, model: HierarchyEmbedding, settings: dict[str, Any]
) -> None:
    for name, word in ("tune", "tune"), ("random_state", "seed"), ("prompt", "prompt"):
        if settings.get(name, old := contents.settings[name]) != old:
            raise ValueError(f"It was fitted with {word}={old!r}, not {settings[name]!r}.")
    if len(model.names_) > _MOST_GROWTH * len(contents.learned):
        raise ValueError(
            f"It learned from {len(contents.learned):,} nodes, and the model has "
            f"{len(model.names_):,}."
        )
