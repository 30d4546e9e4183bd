from functools import partial

import numpy as np

from marginlab import Array
from marginlab_grader.authoring import Exercise
from marginlab_grader.exercises.logistic_regression.shared import TOLERANCE, elementwise_cases
from marginlab_reference.logistic_regression import sigmoid

exercise = Exercise(
    sigmoid, points=1, returns=("p",), section="From a score to a probability", tolerance=TOLERANCE
)
exercise.cases(partial(elementwise_cases, name="z"))

BODY = "np.exp(-np.logaddexp(0, -z))"

exercise.slip(
    "mirrored",
    {BODY: "1 / (1 + np.exp(z))"},
    "Your curve falls as the score rises. Should a high score mean a high probability or a low "
    "one?",
)
exercise.slip(
    "brackets_forgotten",
    {BODY: "1 / 1 + np.exp(-z)"},
    "Your results are all above 1. Check the brackets: what is in your denominator?",
)
exercise.slip(
    "minus_in_the_denominator",
    {BODY: "1 / (1 - np.exp(-z))"},
    "Your denominator is 0 at z = 0. What should the probability be there?",
)
exercise.slip(
    "tanh_not_halved",
    {BODY: "(1 + np.tanh(z)) / 2"},
    "Your curve has the right shape, but is twice as steep as the sigmoid. "
    "What is its value at z = 1?",
)
exercise.slip(
    "infinity_over_infinity",
    {BODY: "np.exp(z) / (1 + np.exp(z))"},
    "Your formula is right on paper. "
    "When z is 1000, what are its numerator and its denominator as floats?",
    edge=True,
)
exercise.slip(
    "clipped",
    {BODY: "np.clip(1 / (1 + np.exp(-z)), 1e-7, 1 - 1e-7)"},
    "Your results do not get close enough to 0 and 1. How small must the error be?",
    edge=True,
)
exercise.slip(
    "stored_as_integers",
    {BODY: f"{BODY}.astype(z.dtype)"},
    "The decimals are lost when `z` contains integers. "
    "What is the `dtype` of the array that you fill?",
    edge=True,
)


@exercise.right_answer
def as_written_with_a_warning(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


@exercise.right_answer
def through_tanh(z: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(z / 2)


@exercise.right_answer
def one_sign_at_a_time(z: Array) -> list[float]:
    def one(score: float) -> float:
        return 1 / (1 + np.exp(-score)) if score >= 0 else np.exp(score) / (1 + np.exp(score))

    return np.reshape([one(score) for score in np.ravel(z)], np.shape(z)).tolist()
