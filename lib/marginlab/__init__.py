"""What the lessons give a student: data, plots, a solver and the checks. It holds no answers."""

from marginlab.arrays import Array, Indices, Labels, Matrix, Orders, Vector
from marginlab.live.calls import check, start_lesson
from marginlab.live.fresh import fresh_copy
from marginlab.live.progress import progress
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
    "fresh_copy",
    "progress",
    "solve_qp",
    "start_lesson",
]
