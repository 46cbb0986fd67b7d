"""From an estimator's settings to a trained table."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._arguments import require_choice, require_integer, require_positive
from ..._devices import Device, as_device
from ..._team import Group, Team
from ...distributions.families import get_family
from ...io.atomic import limited_to
from ...nn import DistributionEmbedding
from .. import backends
from .checkpoints import Checkpoint, Snapshot
from .loop import Epoch, Setup, Training
from .recipes import Recipe

Callback = Callable[[Epoch], object] | None


def set_up(recipe: Recipe, settings: dict[str, Any], device: Device, group: Group) -> Setup:
    """Check the settings of training, and fill in the recipe's defaults."""
    epochs, rate, batch_size = (settings[n] for n in ("epochs", "learning_rate", "batch_size"))
    require_choice("engine", settings["engine"], ["auto", *backends.ENGINES])
    for name in "epochs", "batch_size":
        if settings[name] is not None:
            require_integer(name, settings[name])
    if rate is not None:
        require_positive("learning_rate", rate)
    device = as_device(device)
    backend = backends.choose(settings["engine"], device, get_family(settings["family"]))
    budget = epochs or recipe.epochs, rate or recipe.learning_rate
    return Setup(recipe, backend, *budget, batch_size, device, Team(group, device))


def start(
    table: DistributionEmbedding, random: np.random.Generator, graph: Any, setup: Setup
) -> Training:
    """Give a new table the recipe's starting values."""
    setup.recipe.start(table, graph, random)
    training = Training(table, setup.recipe.pairs(graph, table), setup, random)
    if setup.recipe.pins_root and len(graph.roots) == 1:
        training.hold("loc", graph.depth == 0)
    return training


def run(
    training: Training,
    settings: dict[str, Any],
    graph: Any,
    callback: Callback,
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_every: float = 10.0,
) -> DistributionEmbedding:
    """Train to the end, from the checkpoint if there is one, and give the table on the CPU."""
    require_positive("checkpoint_every", checkpoint_every)
    setup, file = training.setup, None
    filled = {"epochs": setup.epochs, "learning_rate": setup.learning_rate}
    state = Snapshot(training, settings | filled, graph)
    with setup.team.together():
        if checkpoint is not None and setup.team.number == 0:
            file = Checkpoint(checkpoint, checkpoint_every, state)
            file.restore()
    state.broadcast()
    for epoch in training:
        if file is not None:
            with limited_to(graph._permissions):
                file.save_if_due()
        if callback is not None:
            callback(epoch)
    return training.table.cpu()
