"""What the user sees. Results go to standard output; progress and errors to standard error."""

import contextlib
import io
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from ..io import require_writable

Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that is no earlier output of this kind.")
]
_LESS_MEMORY = (
    "Free some, or ask for less: a part of the data (--root or --sample) or, to embed, a lower "
    "--dim or --batch-size, or a --family other than full."
)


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
    except Exception as error:
        if _is_out_of_memory(error):
            detail = str(error).partition("\n")[0].rpartition("Allocator: ")[2].rstrip(".")
            message = f"Out of memory{f' ({detail})' if detail else ''}. {_LESS_MEMORY}"
        elif isinstance(error, ValueError | OSError | FloatingPointError | ImportError):
            message = str(error)
        else:
            raise
        typer.echo(f"Error: {message}", err=True)
        raise typer.Exit(1) from None


def _is_out_of_memory(error: Exception) -> bool:
    """On the CPU, torch raises a plain `RuntimeError`."""
    signs = "can't allocate memory", "not enough memory", "out of memory", "bad_alloc"
    is_torchs = isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    return is_torchs or isinstance(error, MemoryError)


class _Pipe(io.FileIO):
    """Once its reader has gone, as ``head`` does, the command still has files to write."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def forgiving(stream: TextIO) -> TextIO:
    """The stream, with escapes for what its encoding lacks, and safe from a closed pipe."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="backslashreplace")
    if stream.isatty() or stream not in (sys.__stdout__, sys.__stderr__):
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=True)


@contextlib.contextmanager
def progress(title: str, note: str = "starting") -> Iterator[Callable[..., None]]:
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
