"""What lesson 5 gives its learners: orders to visit in, a first step, and data of any size."""

import math

import numpy as np

from marginlab.arrays import Orders
from marginlab.data import Dataset

FEATURES = 10


def shuffles(epochs: int, n: int, seed: int = 0) -> Orders:
    """A fresh random order for each epoch. With one seed, a longer run begins as a shorter one."""
    rng = np.random.RandomState(seed)  # its stream is frozen
    return np.array([rng.permutation(n) for _ in range(epochs)])


def first_step(examples: Dataset, C: float) -> float:
    """The rule of thumb r0 = 1 / (1 + n C mean(‖x‖² + 1))."""
    return float(1 / (1 + C * (np.sum(examples.X**2) + len(examples.y))))


def clouds(n: int) -> Dataset:
    """Two overlapping Gaussian clouds of unequal size, with centres two deviations apart."""
    draws = np.random.RandomState(0).normal(size=(n, FEATURES + 1))
    y = np.where(draws[:, 0] > 0.25, 1, -1)
    names = tuple(f"$x_{{{j + 1}}}$" for j in range(FEATURES))
    return Dataset(draws[:, 1:] + y[:, None] / math.sqrt(FEATURES), y, names)
