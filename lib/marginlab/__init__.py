"""What the lessons give a student: data, plots, a solver and the checks. It holds no answers."""

from marginlab.arrays import Array, Indices, Labels, Matrix, Orders, Vector
from marginlab.checking.notebook import check, progress, start_lesson
from marginlab.qp import Infeasible, Unbounded, solve_qp

__all__ = [
    "Array",
    "Indices",
    "Infeasible",
    "Labels",
    "Matrix",
    "Orders",
    "Unbounded",
    "Vector",
    "check",
    "progress",
    "solve_qp",
    "start_lesson",
]
