from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.logistic_regression.shared import MANY, TOLERANCE, with_sigma
from marginlab_reference.logistic_regression import log_prior

exercise = Exercise(
    log_prior,
    points=2,
    returns=("log density",),
    section="A prior on the weights",
    tolerance=TOLERANCE,
)

CONSTANT, RESULT = "np.log(sigma * np.sqrt(2 * np.pi))", "constant - w @ w / (2 * sigma**2)"
DENSITIES = "np.exp(-(w**2) / (2 * sigma**2)) / (sigma * np.sqrt(2 * np.pi))"


def _weights(rng: Generator) -> Iterator[Case]:
    yield Case("two weights", {"w": draws.whole_numbers(rng, 2)})
    yield Case("several weights", {"w": draws.decimals(rng, 7, low=-1, high=2)})
    yield Case("a single weight", {"w": draws.decimals(rng, 1)})
    yield Case("every weight is 0", {"w": np.zeros(3)})
    yield Case("thousands of weights", {"w": draws.whole_numbers(rng, MANY)}, edge=True)
    yield Case("very large weights", {"w": 100 * draws.whole_numbers(rng, 2)}, edge=True)
    yield Case("an integer array", {"w": draws.whole_numbers(rng, 3).astype(int)}, edge=True)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    return with_sigma(rng, _weights(rng))


exercise.slip(
    "constant_forgotten",
    {"constant - w": "-w"},
    "You have the part that depends on `w`. Which constant factor does the density also have?",
)
exercise.slip(
    "one_constant_for_all",
    {"-len(w) * ": "-"},
    "You are right for a single weight. How many densities are multiplied together?",
)
exercise.slip(
    "constant_has_the_wrong_sign",
    {"-len(w)": "len(w)"},
    "The part that depends on `w` is right. Is the density multiplied by sigma √(2π), or divided?",
)
exercise.slip(
    "sigma_taken_for_the_variance",
    {"sigma * np.sqrt(2 * np.pi)": "np.sqrt(2 * np.pi * sigma)", "sigma**2": "sigma"},
    "This would be right if `sigma` were the variance. What is it?",
)
exercise.slip(
    "sigma_under_the_root",
    {"sigma * np.sqrt(2 * np.pi)": "np.sqrt(2 * np.pi * sigma)"},
    "Only your constant is wrong. If `sigma` is inside the square root, what power must it have?",
)
exercise.slip(
    "root_forgotten",
    {CONSTANT: "np.log(2 * np.pi * sigma**2)"},
    "Your constant is twice the correct value. "
    "How can you simplify the logarithm of a square root?",
)
exercise.slip(
    "half_forgotten",
    {"(2 * sigma**2)": "sigma**2"},
    "Your constant is right, but the rest is twice the correct value. "
    "What divides w_j² in the exponent?",
)
exercise.slip(
    "brackets_forgotten",
    {"(2 * sigma**2)": "2 * sigma**2"},
    "In your code, a wider prior makes large weights less likely. "
    "Is sigma² in the numerator or in the denominator?",
)
exercise.slip(
    "product_underflows",
    {RESULT: f"np.log(np.prod({DENSITIES}))"},
    "A product of many densities is too small for a float. Can you take the logarithm on paper "
    "first?",
    edge=True,
)
exercise.slip(
    "density_underflows",
    {RESULT: f"np.sum(np.log({DENSITIES}))"},
    "For a very large weight, the density is rounded to 0. "
    "Do you need `exp`, if you then take the logarithm?",
    edge=True,
)


@exercise.right_answer
def with_a_loop(w: Vector, sigma: float) -> float:
    return sum(-0.5 * (w_j / sigma) ** 2 - np.log(sigma) - 0.5 * np.log(2 * np.pi) for w_j in w)


@exercise.right_answer
def from_the_variance(w: Vector, sigma: float) -> np.float64:
    variance = sigma * sigma
    return -(w.size * np.log(2 * np.pi * variance) + np.linalg.norm(w) ** 2 / variance) / 2
