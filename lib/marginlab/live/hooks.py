"""What `start_lesson` adds to the kernel, so that Run All reaches the end and says what is true."""

import traceback
import warnings
from collections.abc import Callable
from types import TracebackType
from typing import Any

from marginlab.checking.calls import message_of
from marginlab.checking.report import FAILED, WAITING, Report
from marginlab.checking.time_limit import OutOfTime, time_limit
from marginlab.live.demonstrations import MARKED, Variables, Waiting
from marginlab.live.display import (
    OneLine,
    current_cell,
    is_in_jupyterlab,
    one_line_on_stop,
    show,
)
from marginlab.live.lesson import open_lesson

DEMONSTRATION_SECONDS = 120.0


class DemonstrationError(OneLine, Exception):
    """A demonstration failed. One that only waits for an answer has not."""


def attach(shell: Any) -> None:
    """The grader's shell comes with its own `demonstration_variables`, and gets no hooks."""
    if not hasattr(shell, "demonstration_variables"):
        hooks = Hooks(shell)
        shell.demonstration_variables = hooks.variables
        shell.register_magic_function(hooks.demonstrate, "cell", "demonstration")
        shell.input_transformers_cleanup.append(_as_magic)
        shell.events.register("post_run_cell", hooks.after_cell)
        shell.set_custom_exc((NotImplementedError, *shell.custom_exceptions), _handler_for(shell))
    shell.demonstration_variables.take_set_up()


def _as_magic(lines: list[str]) -> list[str]:
    """A comment marks the cell, so that it is plain Python to an editor and before the set-up."""
    code = "".join(lines)
    if not MARKED.search(code) or code.startswith("%%"):
        return lines
    return ["%%demonstration\n", *MARKED.sub("#", code).splitlines(keepends=True)]


class Hooks:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._vetted: set[str] = set()  # since the last cell; a loop looks a name up many times
        self.variables = Variables(shell.user_ns, self._vet)

    def _vet(self, name: str) -> None:
        if name not in self._vetted and open_lesson.is_exercise(name):
            notebook = self._shell.user_ns
            found = open_lesson.assess(name, notebook.get(name), notebook)
            if found.waiting_for:
                self._vet(found.waiting_for[0])
            if found.verdict.stage == "unanswered" and not found.stale:
                raise Waiting(f"`{name}`, which is not answered yet")
            if found.credit < 1:
                raise Waiting(f"`{name}`, which does not pass its check yet")
        self._vetted.add(name)

    def demonstrate(self, line: str, cell: str) -> object:
        """Run a demonstration cell. Whatever goes wrong is one line."""
        source = self._shell.transform_cell(cell)
        filename = self._shell.compile.cache(source)
        try:
            with one_line_on_stop("this demonstration"), warnings.catch_warnings():
                warnings.simplefilter("ignore", FutureWarning)  # of libraries, and not for students
                with time_limit(DEMONSTRATION_SECONDS):
                    return self.variables.run(source, filename)
        except Waiting as waiting:
            show(Report(WAITING, f"This demonstration waits for {waiting}."))
            return None
        except OutOfTime:
            seconds = f"{DEMONSTRATION_SECONDS:g} seconds"
            said = f"was stopped after {seconds}: is an answer slow, or endless?"
        except Exception as error:
            said = self._describe(error)
        finally:
            self.variables.lend(open_lesson.is_exercise)
        raise DemonstrationError(f"{FAILED} This demonstration {said}")

    def _describe(self, error: Exception) -> str:
        place = ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_globals is self._shell.user_global_ns and place:
                place = f" in your `{frame.f_code.co_name}`, line {line}"
            elif frame.f_globals is self.variables:
                place = f" on line {line}"
        text = " ".join(message_of(error).split())
        advice = (
            ". If the cells above have not run, run them first." if type(error) is NameError else ""
        )
        return f"stopped{place}. {type(error).__name__}: {text}{advice}"

    def after_cell(self, result: Any) -> None:
        self._vetted.clear()
        if result is None or result.info is None:
            return
        code, error = result.info.raw_cell, result.error_before_exec or result.error_in_exec
        open_lesson.cells.note_run(code, current_cell())
        if not MARKED.search(code):
            python = self._shell.transform_cell(code) if result.error_in_exec else code
            open_lesson.cells.ran(code, current_cell(), error, self._shell.user_ns)
            open_lesson.cells.note_names(python, error, self._shell.user_ns)
            self.variables.claim(code)
        if isinstance(error, KeyboardInterrupt):
            return
        if open_lesson.refresh_progress:
            open_lesson.refresh_progress()
        # The error has been shown. Reported as one, it would make Run All drop the cells below.
        if is_in_jupyterlab():
            result.error_before_exec = result.error_in_exec = None


def _handler_for(shell: Any) -> Callable[..., None]:
    """A shell has one handler of errors. Colab's gives advice on imports, so ours calls it."""
    their_errors, their_handler = shell.custom_exceptions, shell.CustomTB

    def handle(
        shell: Any,
        kind: type[BaseException],
        error: BaseException,
        trace: TracebackType,
        tb_offset: int | None = None,
    ) -> None:
        frame = list(traceback.walk_tb(trace))[-1][0]
        is_stub = kind is NotImplementedError and not error.args
        if is_stub and frame.f_globals is shell.user_global_ns:
            # One line in place of a traceback. It stays an error, which is what nbgrader scores.
            name = frame.f_code.co_name
            line = f"{name} is not answered yet. Write it, run its cell, then run this one."
            shell._showtraceback(kind, kind(line), [f"{WAITING} {line}"])
        elif isinstance(error, their_errors):
            their_handler(kind, error, trace, tb_offset=tb_offset)
        else:
            shell.showtraceback((kind, error, trace), tb_offset=tb_offset)

    return handle
