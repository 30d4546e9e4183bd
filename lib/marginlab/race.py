"""Lesson 5's race: what it costs each method to come within 1% of its optimum, as n grows."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from marginlab.arrays import Labels, Matrix, Orders, Vector
from marginlab.data import Dataset
from marginlab.descent import clouds, first_step, shuffles
from marginlab.measure import peak_bytes, timed
from marginlab.optimum import Optimum

# Lesson 5 reaches its helpers through this module.
__all__ = ["clouds", "first_step", "run", "shuffles", "table", "timed"]

QP, BATCH, SGD, DCD = "QP", "batch descent", "SGD", "dual coordinate descent"
TARGET = 0.01
SEEDS = (0, 1, 2)  # one order can be lucky, so the median of three is reported
EPOCHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
PARTS_OF_AN_EPOCH = (500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000, 12000)  # in visits
PATIENCE = 10.0  # processor seconds for each learner; a slow or wrong one must not hold a cell up
PROBE = 1000  # the largest n for a learner that builds an n × n matrix
SHORTEST_TIMING = 0.03  # on Windows the processor clock ticks every 16 ms

Weights = tuple[Vector, float]
Trial = tuple[int, Callable[[], Weights]]  # a number of visits, and a run that makes them


@dataclass(frozen=True)
class Cost:
    """What one run to the target took. The QP makes no visits."""

    seconds: float
    visits: int | None = None


Results = dict[str, dict[int, Cost]]  # by method, then by n; a method that gave up has no entry


def run(
    C_by_n: dict[int, float],
    batch: Callable[[Matrix, Labels, float, int, float], Weights],
    sgd: Callable[[Matrix, Labels, float, Orders, float], Weights],
    dcd: Callable[[Matrix, Labels, float, Orders], Weights],
    first_steps: Sequence[float] = (),
) -> Results:
    """Race the QP and three learners on `clouds(n)`, for each n with its C.

    A learner starts afresh with ever larger budgets, and only its first run to reach the target
    is counted. The QP cannot stop early. Dual coordinate descent is held to its own optimum.
    Batch descent and SGD try each of `first_steps` as r0 at every budget. If none is given, they
    take r0 from `first_step`.
    """
    results: Results = {QP: {}, BATCH: {}, SGD: {}, DCD: {}}
    patience = dict.fromkeys((BATCH, SGD, DCD), PATIENCE)
    greedy = _greedy(batch, sgd, dcd)
    # Idle BLAS threads spin, and the clock would charge that to whichever method came next.
    with threadpool_limits(1):
        for n, C in sorted(C_by_n.items()):
            examples = clouds(n)
            X, y, r0s = examples.X, examples.y, first_steps or [first_step(examples, C)]
            optimum, seconds = timed(partial(Optimum, examples, C), SHORTEST_TIMING)
            results[QP][n] = Cost(seconds)
            searches: dict[str, list[Iterable[Trial]]] = {
                BATCH: [[(e * n, partial(batch, X, y, C, e, r0)) for e in EPOCHS for r0 in r0s]],
                SGD: [_sgd_trials(sgd, examples, C, r0s, seed) for seed in SEEDS],
                DCD: [_epoch_trials(partial(dcd, X, y, C), n, seed) for seed in SEEDS],
            }
            for method, trials in searches.items():
                if patience[method] <= 0 or (method in greedy and n > PROBE):
                    continue
                goal = Optimum(examples, C, penalise_b=True) if method == DCD else optimum
                deadline = time.process_time() + patience[method]
                cost = _median_cost(trials, goal, deadline)
                patience[method] = deadline - time.process_time() if cost else 0
                if cost:
                    results[method][n] = cost
    return results


def table(results: Results) -> str:
    """The results as text: a row for each method, a column for each n."""

    def entry(cost: Cost | None, n: int) -> str:
        if cost is None:
            return "gave up"
        epochs = "" if cost.visits is None else f" ({cost.visits / n:.3g})"
        return f"{1000 * cost.seconds:,.2f}{epochs}"

    rows = {"method": [f"n = {n:,}" for n in results[QP]]}
    rows |= {name: [entry(row.get(n), n) for n in results[QP]] for name, row in results.items()}
    lines = [f"{name:23}" + "".join(f"{e:>16}" for e in row) for name, row in rows.items()]
    return "\n".join(["Time in milliseconds, with the number of epochs in brackets", *lines])


def _greedy(
    batch: Callable[..., Weights], sgd: Callable[..., Weights], dcd: Callable[..., Weights]
) -> set[str]:
    """The learners that build an n × n matrix. It is a right answer, but could kill the kernel."""
    examples, orders = clouds(PROBE), shuffles(1, PROBE)
    X, y, C, r0 = examples.X, examples.y, 0.01, 0.01
    trials = {
        BATCH: partial(batch, X, y, C, 1, r0),
        SGD: partial(sgd, X, y, C, orders, r0),
        DCD: partial(dcd, X, y, C, orders),
    }
    found = set()
    for method, trial in trials.items():
        trial()  # so that what it imports is neither weighed nor timed
        if peak_bytes(trial) >= 4 * PROBE**2:
            found.add(method)
    return found


def _epoch_trials(train: Callable[[Orders], Weights], n: int, seed: int) -> Iterator[Trial]:
    for epochs in EPOCHS:
        yield epochs * n, partial(train, shuffles(epochs, n, seed))


def _sgd_trials(
    sgd: Callable[..., Weights], examples: Dataset, C: float, r0s: Sequence[float], seed: int
) -> Iterator[Trial]:
    X, y, n = examples.X, examples.y, len(examples.y)
    order = shuffles(1, n, seed)[0]
    for visits in [visits for visits in PARTS_OF_AN_EPOCH if visits < n]:
        # A row of orders must be whole. A step sees only the product n C, so the start of an
        # epoch is a whole epoch on those examples with the same product.
        rows, in_turn = order[:visits], np.arange(visits)[None]
        for r0 in r0s:
            yield visits, partial(sgd, X[rows], y[rows], C * n / visits, in_turn, r0)
    for epochs in EPOCHS:
        orders = shuffles(epochs, n, seed)
        for r0 in r0s:
            yield epochs * n, partial(sgd, X, y, C, orders, r0)


def _median_cost(searches: list[Iterable[Trial]], goal: Optimum, deadline: float) -> Cost | None:
    successes: list[tuple[int, Callable[[], Weights], float]] = []
    for trials in searches:
        if len(successes) == 2 and successes[0][0] == successes[1][0]:
            break  # the third of three cannot move the median
        for visits, train in trials:
            if time.process_time() > deadline:
                return None
            weights, seconds = timed(train)
            if goal.gap(*weights) <= TARGET:
                successes.append((visits, train, seconds))
                break
        else:
            return None
    visits, train, seconds = sorted(successes, key=lambda found: found[0])[len(successes) // 2]
    if seconds < SHORTEST_TIMING:
        seconds = timed(train, SHORTEST_TIMING)[1]
    return Cost(seconds, visits)
