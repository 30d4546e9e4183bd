"""Printing for the command. Students' names and text are printed as text, never as markup."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress, TaskID

STEPS = 4  # a pipe gets a line at each quarter of the work


def make_console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def printable(text: str) -> str:
    """The text without the control characters that would drive a terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)


@contextmanager
def progress_bars(work: str) -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to call with a lesson, the number done and the total."""
    console, bars = Console(stderr=True), dict[str, TaskID]()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # With no thread of its own to redraw it, so that workers can be forked.
    bar = Progress(*columns, console=console, disable=not console.is_terminal, auto_refresh=False)
    with bar as progress:

        def advance(lesson: str, done: int, total: int) -> None:
            label = f"{lesson}: {work}"
            if not console.is_terminal:
                if done and STEPS * done // total > STEPS * (done - 1) // total:
                    print(f"{label}, {done} of {total}", file=sys.stderr, flush=True)
                return
            if label not in bars:
                bars[label] = progress.add_task(escape(label), total=total)
            progress.update(bars[label], completed=done, refresh=True)

        yield advance
