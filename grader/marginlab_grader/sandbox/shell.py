"""An IPython shell that runs cells as a notebook would, with nobody watching."""

import ast
import os
import re
import site
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from traitlets.config import Config

from marginlab.checking.calls import CappedText, message_of
from marginlab.live.demonstrations import MARKED, Variables
from marginlab.live.lesson import open_lesson
from marginlab_grader.notebook.definitions import without_wrappers
from marginlab_grader.sandbox.causes import Cause, cause_of
from marginlab_grader.sandbox.displays import Displays, FiguresAsPng, KeepResult
from marginlab_grader.sandbox.modes import Mode
from marginlab_grader.sandbox.spoiled import Spoiled

MAY_BE_A_MAGIC = re.compile(r"[%?]|!(?!=)|^\s*[,;/!]|=\s*!", re.MULTILINE)
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Shell(InteractiveShell):
    most_output: int
    scratch: Path
    spoiled: Spoiled
    texts: list[str]  # of the cells that it has run
    demonstration_variables: Variables
    is_grading = True
    is_a_kernel = False
    _in_demonstration = False
    _reply: dict[str, Any]

    @classmethod
    def start(cls, scratch: Path, most_output: int) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(
            config=config, displayhook_class=KeepResult, display_pub_class=Displays
        )
        shell.most_output, shell.scratch = most_output, scratch
        shell.texts = []
        shell.spoiled = Spoiled(shell.user_ns)
        shell.demonstration_variables = Variables(shell.user_ns)
        manager: Any = shell.input_transformer_manager
        manager.do_token_transforms = partial(_unless_plain, manager.do_token_transforms)
        return shell

    def init_display_formatter(self) -> None:
        self.display_formatter = FiguresAsPng(parent=self)
        self.display_formatter.active_types = ["text/plain"]

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Whichever backend the notebook asks for, there is no screen."""
        return super().enable_matplotlib("inline")

    def be_a_kernel(self) -> None:
        """From now on, draw figures and keep the history, though both take time."""
        if not self.is_a_kernel:
            self.is_a_kernel = True
            formatter: Any = self.display_formatter
            formatter.active_types = formatter.format_types
            os.environ["NBGRADER_EXECUTION"] = "autograde"
            installed = [path for path in sys.path if path in site.getsitepackages()]
            sys.path.insert(sys.path.index(installed[0]) if installed else len(sys.path), "")

    def should_run_async(self, raw_cell: str, **given: Any) -> bool:
        has_the_words = "await" in raw_cell or "async" in raw_cell
        return has_the_words and super().should_run_async(raw_cell, **given)

    def _ignore(self, *args: Any, **kwargs: Any) -> Any:
        """There is no screen and no session to end, and errors are reported by `run`."""
        return None, None

    showtraceback = showsyntaxerror = showindentationerror = _showtraceback = _ignore
    enable_gui = ask_exit = init_virtualenv = _ignore

    def system(self, cmd: str) -> None:
        """`!command`, through a pipe: the sandbox has no terminal to give it."""
        with subprocess.Popen(
            self.var_expand(cmd, depth=1),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as command:
            while command.stdout and (chunk := command.stdout.read(4096)):
                print(chunk.decode(errors="replace"), end="")

    def run(self, code: str, mode: Mode, why_skipped: Cause | None = None) -> dict[str, Any]:
        """Run a cell and say what it did. `why_skipped` is for what `mode` leaves out."""
        out, err = CappedText(self.most_output), CappedText(self.most_output)
        hook: Any = self.displayhook
        displays: Any = self.display_pub
        hook.text = ""
        displays.start()
        self.texts.append(code)
        self._mode, self._why_skipped, self._reply = mode, why_skipped or Cause(), {}
        is_whole = self.is_a_kernel and mode in ("cell", "test")
        # In a test, whatever reaches stderr costs the points, and a warning should not.
        quiet = warnings.catch_warnings(action="ignore") if mode == "test" else nullcontext()
        with redirect_stdout(out), redirect_stderr(err), quiet, self._names_for(code):
            ran = self.run_cell(code if is_whole else without_wrappers(code), self.is_a_kernel)
            if ran.error_before_exec:
                self._note(ran.error_before_exec)
        texts = {"stdout": out.getvalue(), "stderr": err.getvalue()}
        shown = {"displays": displays.shown, "was_cut": displays.was_cut}
        return self._reply | texts | shown | {"result": hook.text[: self.most_output]}

    @contextmanager
    def _names_for(self, code: str) -> Iterator[None]:
        """A demonstration has variables of its own here, as it has in the student's kernel."""
        variables = self.demonstration_variables
        if not MARKED.search(code):
            yield
            variables.claim(code)
            return
        self.user_ns, self._in_demonstration = variables, True
        try:
            yield
        finally:
            self.user_ns, self._in_demonstration = variables.notebook, False
            variables.lend(open_lesson.is_exercise)

    @property
    def user_global_ns(self) -> dict[str, Any]:
        return self.user_ns if self._in_demonstration else super().user_global_ns

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str, **options: Any
    ) -> bool:
        """One statement at a time, so that a failing one need not end the cell."""
        failure: Cause | None = None
        for statement in nodelist:
            if (
                self._mode == "nothing"
                or self._mode == "definitions"
                and not _only_defines(statement)
            ):
                self.spoiled.did_not_run(statement, self._why_skipped)
                continue
            if failure and self._mode in ("cell", "test"):
                self.spoiled.did_not_run(statement, failure)
                continue
            if failure and self._mode == "go on":
                self.note_going_on()
            # The folder's listing is cached, and the last statement may have written a module.
            sys.path_importer_cache.pop(str(self.scratch), None)
            options["result"] = result = ExecutionResult(None)
            shown = interactivity if statement is nodelist[-1] else "none"
            await super().run_ast_nodes([statement], cell_name, shown, **options)
            if error := result.error_before_exec or result.error_in_exec:
                failure = cause_of(error)
                if self._mode == "test":
                    self._reply |= self.spoiled.doubts(self.spoiled.reached_by(statement))
                self.spoiled.did_not_run(statement, failure)
                self._note(error)
            else:
                self.spoiled.ran(statement)
        return failure is not None

    def note_going_on(self) -> None:
        self._reply["went_on"] = True

    def _note(self, error: BaseException) -> None:
        if "error" not in self._reply:
            # Python 3.13 has private kinds of SyntaxError.
            kind = next(each for each in type(error).__mro__ if not each.__name__.startswith("_"))
            self._reply |= {"error": kind.__name__, "message": message_of(error)}
            self._reply |= {"line": self._failing_line(error), "cause": cause_of(error)}

    def _failing_line(self, error: BaseException) -> int:
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_globals is self.user_global_ns:
                return line
        return (error.lineno or 0) if isinstance(error, SyntaxError) else 0


def _unless_plain(transform: Callable[[list[str]], list[str]], lines: list[str]) -> list[str]:
    """Looking for IPython's own syntax takes longer than running most cells."""
    return transform(lines) if MAY_BE_A_MAGIC.search("".join(lines)) else lines


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
        return isinstance(statement.value, ast.Lambda) or not calls
    return isinstance(statement, DEFINITIONS)
