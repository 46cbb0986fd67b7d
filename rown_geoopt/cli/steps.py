"""Train or score a model, showing the progress and then the result."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import typer

import rown_geoopt as rg

from .console import progress
from .launch import Worker

Model: TypeAlias = "rg.HierarchyEmbedding | rg.GraphEmbedding"


def _report(update: Callable[..., None], epoch: "rg.embedding.Epoch") -> None:
    update(epoch.number, epoch.total, f"loss {epoch.loss:.4f}")


def train(method: Callable[..., Any], data: Any, worker: Worker, **options: Any) -> Any:
    """Call a model's ``fit``, ``extend`` or ``update``."""
    with progress("Training") as update:
        return method(
            data, callback=partial(_report, update), process_group=worker.group, **options
        )


def describe(model: Model) -> None:
    typer.echo(
        f"{len(model.names_):,} nodes, {len(model._nodes.edges):,} edges; "
        f"family {model.family} in {model.dim} dimensions"
    )


def score(model: Model, nodes: "list[str | int]", sample: int | None, worker: Worker) -> None:
    if isinstance(model, rg.GraphEmbedding):
        counts, what = model.graph_.to_matrix().astype(bool).sum(1), "a neighbour"
    else:
        counts, what = model.hierarchy_.n_ancestors, "an ancestor"
    names = [name for name in nodes if counts[model._nodes.index(name)]]
    if not names:  # only roots were added
        return
    chosen = random.Random(0).sample(names, min(sample or len(names), len(names)))
    with progress("Scoring") as update:
        report = model.evaluate(chosen, callback=update, process_group=worker.group)
    typer.echo(f"Mean rank     {report.mean_rank:.3f}")
    typer.echo(f"mAP           {report.mean_average_precision:.4f}")
    typer.echo(f"Nodes scored  {report.n_nodes_scored:,} of the {len(names):,} that have {what}")


def predict_links(saved: "rg.HierarchyEmbedding", given: float, worker: Worker) -> None:
    """The saved model has seen every pair, so only its settings serve."""
    seed = saved.random_state or 0
    split = rg.embedding.LinkSplit(saved.hierarchy_, given, seed)
    typer.echo(
        f"Fitting anew to {len(split.train.edges):,} pairs: the edges that no others imply, and "
        f"{100 * given:g}% of the rest"
    )
    model = rg.HierarchyEmbedding(
        saved.dim, saved.family, objective="links", random_state=seed, device=worker.device
    )
    train(model.fit, split.train, worker)
    report = split.evaluate(model)
    typer.echo(f"F1            {report.f1:.4f}")
    typer.echo(f"Precision     {report.precision:.4f}")
    typer.echo(f"Recall        {report.recall:.4f}")
    typer.echo(f"Threshold     {report.threshold:.1f}, by validation F1 {report.validation_f1:.4f}")
    typer.echo(f"Pairs tested  {report.n_positives:,} true and {report.n_negatives:,} false")
