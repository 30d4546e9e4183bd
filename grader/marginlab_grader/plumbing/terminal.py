"""Printing for the command. Students' names and text are printed as text, never as markup."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID


def make_console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def printable(text: str) -> str:
    """Without the control characters that would drive a terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to call with a bar's label, the number done and the total."""
    console, bars = Console(stderr=True), dict[str, TaskID]()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # With no thread of its own to redraw it, so that workers can be forked.
    bar = Progress(*columns, console=console, disable=not console.is_terminal, auto_refresh=False)
    with bar as progress:

        def advance(label: str, done: int, total: int) -> None:
            if label not in bars:
                bars[label] = progress.add_task(label, total=total)
            progress.update(bars[label], completed=done, refresh=True)

        yield advance
