"""The `marginlab` command: parse, call one stage, print."""

from marginlab_grader.cli.commands import main

__all__ = ["main"]
