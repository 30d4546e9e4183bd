"""An IPython shell that runs cells as a notebook would, with nobody watching."""

import ast
import subprocess
import traceback
import warnings
from contextlib import nullcontext, redirect_stderr, redirect_stdout, suppress
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from marginlab.checking.calls import MOST_MESSAGE, CappedText

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class KeepResult(DisplayHook):
    text = ""

    def write_output_prompt(self) -> None:
        """A notebook shows no prompt in a cell's output."""

    def write_format_data(self, format_dict: dict[str, str], md_dict: object = None) -> None:
        self.text = format_dict.get("text/plain", "")


class Shell(InteractiveShell):
    most_output = 0

    @classmethod
    def start(cls, most_output: int) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, displayhook_class=KeepResult)
        shell.most_output = most_output
        shell.display_formatter.active_types = ["text/plain"]  # type: ignore[union-attr]
        return shell

    def _ignore(self, *args: Any, **kwargs: Any) -> Any:
        """There is no screen and no session to end, and errors are reported by `run`."""
        return None, None

    showtraceback = showsyntaxerror = showindentationerror = _showtraceback = _ignore
    enable_gui = enable_matplotlib = ask_exit = init_virtualenv = _ignore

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

    def run(self, code: str, mode: str) -> dict[str, Any]:
        """Run a cell and say what it did. `mode` is "cell", "answer", "test" or "definitions"."""
        out, err = CappedText(self.most_output), CappedText(self.most_output)
        reply: dict[str, Any] = {}
        hook: Any = self.displayhook
        hook.text = ""
        # In a test, whatever reaches stderr costs the points, and a warning should not.
        quiet = warnings.catch_warnings(action="ignore") if mode == "test" else nullcontext()
        with redirect_stdout(out), redirect_stderr(err), quiet:
            if mode == "definitions":
                self._run_definitions(code, after=0)
            elif not (result := self.run_cell(code)).success:
                error = result.error_before_exec or result.error_in_exec
                assert error is not None
                line = self._failing_line(error)
                # Python 3.13 raises a private kind of SyntaxError for an unclosed bracket.
                kind = type(error).__name__.replace("_IncompleteInputError", "SyntaxError")
                reply = {"error": kind, "message": str(error)[:MOST_MESSAGE]}
                reply["line"] = line
                if line and (mode == "answer" or mode == "cell" and isinstance(error, ImportError)):
                    reply["went_on"] = self._run_definitions(code, after=line)
        texts = {"stdout": out.getvalue(), "stderr": err.getvalue()}
        return reply | texts | {"result": hook.text[: self.most_output]}

    def _failing_line(self, error: BaseException) -> int:
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_globals is self.user_global_ns:
                return line
        return (error.lineno or 0) if isinstance(error, SyntaxError) else 0

    def _run_definitions(self, code: str, after: int) -> bool:
        """Run the imports, definitions and constants below a line. Returns whether any ran."""
        try:
            source = self.transform_cell(code)
            statements = ast.parse(source).body
        except (SyntaxError, ValueError, RecursionError):
            return False
        filename, ran = self.compile.cache(source), False
        for statement in statements:
            if statement.lineno > after and _only_defines(statement):
                with suppress(Exception):
                    exec(compile(ast.Module([statement], []), filename, "exec"), self.user_ns)
                    ran = True
        return ran


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
        return isinstance(statement.value, ast.Lambda) or not calls
    return isinstance(statement, DEFINITIONS)
