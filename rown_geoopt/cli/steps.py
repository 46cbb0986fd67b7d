"""Train or score a model, showing the progress and then the result."""

import random
from collections.abc import Callable
from typing import Any

import typer

import rown_geoopt as rg

from .console import progress
from .launch import Worker


def train(method: Callable[..., Any], data: Any, worker: Worker, **options: Any) -> Any:
    """Call a model's ``fit``, ``extend``, ``update`` or ``revise``."""
    with progress("Training") as update:

        def report(epoch: "rg.embedding.Epoch") -> None:
            update(epoch.number, epoch.total, f"loss {epoch.loss:.4f}")

        return method(data, callback=report, process_group=worker.group, **options)


def score(model: Any, sample: int | None, worker: Worker, first: int = 0) -> None:
    """Score the nodes from row ``first`` on. One from which no edge leads has nothing to rank."""
    has_edge = model.nodes_.to_matrix().astype(bool).sum(1)[first:]
    names = [name for name, counts in zip(model.names_[first:], has_edge, strict=True) if counts]
    if not names:  # only roots were added
        return
    chosen = random.Random(0).sample(names, min(sample or len(names), len(names)))
    with progress("Scoring") as update:
        report = model.evaluate(chosen, callback=update, process_group=worker.group)
    typer.echo(f"Mean rank     {report.mean_rank:.3f}")
    typer.echo(f"mAP           {report.mean_average_precision:.4f}")
    typer.echo(f"Nodes scored  {report.n_nodes_scored:,} of the {len(names):,} that can be")


def predict_links(saved: "rg.HierarchyEmbedding", given: float, worker: Worker) -> None:
    """The saved model has seen every pair, so only its settings serve."""
    seed = saved.random_state or 0
    split = rg.embedding.LinkSplit(saved.hierarchy_, given, seed)
    typer.echo(
        f"Fitting anew to {len(split.train.edges):,} pairs: the edges that no others imply, and "
        f"{100 * given:g}% of the rest"
    )
    model = rg.HierarchyEmbedding(saved.dim, saved.family, objective="links", random_state=seed)
    train(model.set_params(**worker.settings).fit, split.train, worker)
    report = split.evaluate(model)
    typer.echo(f"F1            {report.f1:.4f}")
    typer.echo(f"Precision     {report.precision:.4f}")
    typer.echo(f"Recall        {report.recall:.4f}")
    typer.echo(f"Threshold     {report.threshold:.1f}, by validation F1 {report.validation_f1:.4f}")
    typer.echo(f"Pairs tested  {report.n_positives:,} true and {report.n_negatives:,} false")
