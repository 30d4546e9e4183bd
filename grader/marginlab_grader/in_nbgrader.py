"""What a course's nbgrader_config.py imports. marginlab runs that file too, and skips the hooks."""

import sys

if "nbgrader.apps" in sys.modules:
    import marginlab_grader.nbgrader_hooks  # noqa: F401
