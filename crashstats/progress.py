"""Progress on a terminal, and none in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_display: ContextVar[Progress | None] = ContextVar("display", default=None)


def note(text: str) -> None:
    """Tell the user something that is not the command's output."""
    print(text, file=sys.stderr)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a line while the block runs, and yield a function that advances it. Tasks nest."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    with _shared_display() as display:
        line = display.add_task(description, total=total)
        try:
            yield lambda amount: display.advance(line, amount)
        finally:
            display.remove_task(line)


@contextmanager
def _shared_display() -> Iterator[Progress]:
    if (running := _display.get()) is not None:
        yield running
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as display:
        token = _display.set(display)
        try:
            yield display
        finally:
            _display.reset(token)
