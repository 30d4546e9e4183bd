"""Declaring an exercise, making its keys, and showing that they are fair."""

from marginlab.checking.key import Leeway
from marginlab_grader.authoring.declare import Case, Exercise, Redraw

__all__ = ["Case", "Exercise", "Leeway", "Redraw"]
