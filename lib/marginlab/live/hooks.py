"""What `start_lesson` adds to the kernel, so that Run All reaches the end and says what is true."""

import traceback
import warnings
from types import TracebackType
from typing import Any

from marginlab.checking.calls import message_of
from marginlab.checking.report import FAILED, WAITING, Report
from marginlab.checking.time_limit import OutOfTime, time_limit
from marginlab.live.demonstrations import MARKED, Variables, Waiting
from marginlab.live.display import current_cell, one_line_on_stop, show
from marginlab.live.lesson import open_lesson

DEMONSTRATION_SECONDS = 120.0


def attach(shell: Any) -> None:
    """The grader's shell comes with its own `demonstration_variables`, and gets no hooks."""
    if not hasattr(shell, "demonstration_variables"):
        hooks = Hooks(shell)
        shell.demonstration_variables = hooks.variables
        shell.register_magic_function(hooks.demonstrate, "cell", "demonstration")
        shell.input_transformers_cleanup.append(_as_magic)
        shell.events.register("post_run_cell", hooks.after_cell)
        shell.set_custom_exc((NotImplementedError,), _show_unanswered)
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
        """Run a demonstration cell. Whatever goes wrong is one line, and the cells below go on."""
        source = self._shell.transform_cell(cell)
        filename = self._shell.compile.cache(source)
        try:
            with one_line_on_stop("this demonstration"), warnings.catch_warnings():
                warnings.simplefilter("ignore", FutureWarning)  # of libraries, and not for students
                with time_limit(DEMONSTRATION_SECONDS):
                    return self.variables.run(source, filename)
        except Waiting as waiting:
            report = Report(WAITING, f"This demonstration waits for {waiting}.")
        except OutOfTime:
            said = (
                f"stopped after {DEMONSTRATION_SECONDS:g} seconds: is an answer slow, or endless?"
            )
            report = Report(FAILED, f"This demonstration was {said}")
        except Exception as error:
            report = Report(FAILED, f"This demonstration {self._describe(error)}")
        finally:
            self.variables.lend(open_lesson.is_exercise)
        show(report)
        return None

    def _describe(self, error: Exception) -> str:
        place = ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_globals is self._shell.user_global_ns and place:
                place = f" in your `{frame.f_code.co_name}`, line {line}"
            elif frame.f_globals is self.variables:
                place = f" on line {line}"
        text = " ".join(message_of(error).split())
        advice = ". Have the cells above it run?" if type(error) is NameError else ""
        return f"stopped{place}. {type(error).__name__}: {text}{advice}"

    def after_cell(self, result: Any) -> None:
        self._vetted.clear()
        if result is None or result.info is None:
            return
        code, error = result.info.raw_cell, result.error_before_exec or result.error_in_exec
        if not MARKED.search(code):
            open_lesson.cells.ran(code, current_cell(), error, self._shell.user_ns)
            self.variables.claim(code)
        # The error has been shown. Reported as one, it would make Run All drop the cells below.
        if not isinstance(error, KeyboardInterrupt):
            result.error_before_exec = result.error_in_exec = None


def _show_unanswered(
    shell: Any,
    kind: type[BaseException],
    error: BaseException,
    trace: TracebackType,
    tb_offset: int | None = None,
) -> None:
    """One line in place of a traceback. It stays an error, which is what nbgrader scores."""
    frame = list(traceback.walk_tb(trace))[-1][0]
    if frame.f_globals is not shell.user_global_ns or error.args:
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
        return
    line = f"{frame.f_code.co_name} is not answered yet. Write it, run its cell, then run this one."
    shell._showtraceback(kind, kind(line), [f"{WAITING} {line}"])
