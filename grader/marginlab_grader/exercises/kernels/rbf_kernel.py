from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Matrix
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.kernels.shared import two_sets
from marginlab_reference.kernels import rbf_kernel

exercise = Exercise(rbf_kernel, points=2, returns=("K",), section="The RBF kernel")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, A, B in two_sets(rng):
        yield Case(kind, {"A": A, "B": B, "gamma": round(rng.uniform(0.1, 0.4), 2)})
    A = draws.whole_numbers(rng, 3, 2, most=2)
    yield Case("the same rows twice", {"A": A, "B": A.copy(), "gamma": 0.3}, edge=True)
    B = draws.whole_numbers(rng, 2, 2, most=2)
    whole = {"A": A.astype(int), "B": B.astype(int), "gamma": 0.2}
    yield Case("integer arrays", whole, edge=True)


EXPONENT = "-gamma * squared_distances"
exercise.slip(
    "distance_not_squared",
    {EXPONENT: "-gamma * np.sqrt(np.abs(squared_distances))"},
    "Your kernel uses the distance itself. What does the formula do to the distance first?",
)
exercise.slip(
    "sign_lost",
    {"-gamma": "gamma"},
    "Your values are above 1. Should the kernel rise or fall as two points move apart?",
)
exercise.slip("gamma_forgotten", {"-gamma * ": "-"}, "Your values ignore gamma. Where does it go?")
exercise.slip(
    "gamma_as_a_width",
    {EXPONENT: "-squared_distances / (2 * gamma**2)"},
    "You treat gamma as a Gaussian's standard deviation. Does it divide here, or multiply?",
)
exercise.slip(
    "exponent_halved",
    {EXPONENT: EXPONENT + " / 2"},
    "Your exponent is half what it should be. Does this formula have the Gaussian's ½?",
)
exercise.slip(
    "cross_term_once",
    {"2 * A @ B.T": "A @ B.T"},
    "Expand (u − v)·(u − v). How many times does u·v appear?",
)
exercise.slip(
    "cross_term_added",
    {"- 2 * A": "+ 2 * A"},
    "You use the length of u + v. What should a point's distance from itself be?",
)
exercise.slip(
    "summed_then_squared",
    {EXPONENT: "-gamma * (A.sum(axis=1)[:, None] - B.sum(axis=1)) ** 2"},
    "Positive and negative differences cancel in your distance. "
    "Should you square first, or add first?",
)
exercise.slip(
    "transposed",
    {EXPONENT: EXPONENT + ".T"},
    "Your matrix has a row for each row of B. Which of A and B should give the rows?",
)


@exercise.right_answer
def by_broadcasting(A: Matrix, B: Matrix, gamma: float) -> Matrix:
    return np.exp(-gamma * np.linalg.norm(A[:, None, :] - B[None, :, :], axis=2) ** 2)


@exercise.right_answer
def pair_by_pair(A: Matrix, B: Matrix, gamma: float) -> list[list[float]]:
    return [[np.exp(-gamma * np.dot(a - b, a - b)) for b in B] for a in A]
