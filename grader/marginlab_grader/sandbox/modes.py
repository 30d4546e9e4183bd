"""How much of a cell the sandbox runs."""

from typing import Literal

Mode = Literal[
    "cell",  # as a kernel does: up to its first error
    "test",  # the same, and warnings are not shown
    "go on",  # every statement, whatever fails
    "definitions",  # only imports, functions, classes and constants
    "nothing",  # none of it, but the names that it would set are noted
]
