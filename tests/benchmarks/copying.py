"""`marginlab similar` on simulated classes: what it finds."""

import random

from marginlab_grader.similarity.pairs import compare
from tests.benchmarks.measuring import header, row
from tests.support import copying

SEEDS = range(100, 110)


def found_in_top_fifteen(seed, handout):
    rng = random.Random(seed)
    works = copying.independent_class(300, rng)
    planted = copying.plant_copies(works, rng)
    return len(planted.keys() & copying.names_of(compare(works, handout)[:15]))


def measure(folder):
    handout = copying.handout()
    header("class", "for each seed")
    found = [found_in_top_fifteen(seed, handout) for seed in SEEDS]
    row("300 with ten copies: in the top fifteen", found)
    yield "nine of ten copies in the top fifteen", min(found) >= 9
    for simulated in (copying.independent_class, copying.pooled_class):
        for size in (5, 12, 300):
            pairs = [len(compare(simulated(size, random.Random(n)), handout)) for n in SEEDS]
            row(f"{simulated.__name__} of {size}, no copying: pairs", pairs)
            yield f"at most three pairs in {simulated.__name__} of {size}", max(pairs) <= 3
