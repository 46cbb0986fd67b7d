"""What the user sees. Results go to standard output; progress and errors to standard error."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from ..io import require_writable

COMPILING = "starting (the first run compiles)"


def require_output(output: Path, *inputs: Path | None, flag: str = "-o") -> None:
    """Refuse, before any work, an output that cannot be written or that would replace an input."""
    require_writable(output)
    for source in filter(None, inputs):
        first, second = output.expanduser(), source.expanduser()
        exist = first.exists() and second.exists()
        if first.samefile(second) if exist else first.resolve() == second.resolve():
            raise ValueError(f"{flag} {output} would overwrite the input. Name another file.")


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """Show a user's mistake, or a missing extra, as its message, without a traceback."""
    try:
        yield
    except (ValueError, OSError, FloatingPointError, MemoryError, ImportError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


@contextlib.contextmanager
def progress(title: str, note: str = "") -> Iterator[Callable[..., None]]:
    """Yield ``update(done, total, note)``, which drives a bar, or logs a line each tenth."""
    started, console, tenths = time.perf_counter(), Console(stderr=True), 0
    columns = (
        TextColumn(title),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}"),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(note, total=None)

        def update(done: int, total: int, note: str = "") -> None:
            nonlocal tenths
            bar.update(task, completed=done, total=total, description=note)
            if not console.is_terminal and 10 * done // total > tenths:
                tenths = 10 * done // total
                print(f"{title} {done:,}/{total:,} {note}".rstrip(), file=sys.stderr)

        yield update
    typer.echo(f"{title} took {time.perf_counter() - started:.1f} s", err=True)
