"""Mechanisms with independent coordinates. Our time includes building them, and both bounds.

dp-accounting gives one estimate from above, for one pair of inputs that it is told about. Its
grid is coarse: it only has to agree with us to 1%.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial, reduce

import numpy as np

import mechanisms
from benchmarks.harness import Job
from verify import Mechanism

DELTA = 1e-6


def by_dp_accounting(bits: Sequence[tuple[float, float]], step: float) -> float:
    """Each bit has a probability of 1 under either input. Those that agree are composed too."""
    from dp_accounting.pld import privacy_loss_distribution as pld

    def one(p: float, q: float) -> pld.PrivacyLossDistribution:
        first, second = ({1: math.log(x), 0: math.log(1 - x)} for x in (p, q))
        return pld.from_two_probability_mass_functions(second, first, True, step, symmetric=False)

    composed = reduce(lambda total, bit: total.compose(bit), (one(*bit) for bit in bits))
    return composed.get_epsilon_for_delta(DELTA)


def least_eps(build: partial[Mechanism]) -> float:
    return float(build().epsilon(DELTA).upper)


def near(ours: float, theirs: float) -> bool:
    return math.isclose(ours, theirs, rel_tol=0.01)


def jobs(rng: np.random.Generator) -> Iterator[Job]:
    def job(name: str, build: partial[Mechanism], bits: list, step: float) -> Job:
        ours, theirs = partial(least_eps, build), partial(by_dp_accounting, bits, step)
        return Job(f"ε(δ), {name}", "dp-accounting, one pair", ours, theirs, near)

    def differing(p: float, q: float, each_way: int, bits: int) -> list[tuple[float, float]]:
        return [(p, q), (q, p)] * each_way + [(q, q)] * (bits - 2 * each_way)

    unary = partial(mechanisms.optimised_unary_encoding, 1000, "log(3)")
    yield job("unary encoding, 1,000 inputs", unary, differing(1 / 2, 1 / 4, 1, 1000), 1e-3)
    rappor = partial(mechanisms.rappor, 1000, f=0.5, p=0.5, q=0.75, bits=128)
    yield job("RAPPOR, 128 bits, 1,000 inputs", rappor, differing(11 / 16, 9 / 16, 2, 128), 1e-3)
    two = partial(mechanisms.rappor, 2, f=0.5, p=0.5, q=0.75, bits=128)
    yield job("RAPPOR, 128 bits, 2 inputs", two, differing(11 / 16, 9 / 16, 2, 128), 1e-3)
    sketch = partial(mechanisms.count_mean_sketch, 1000, "log(9)")
    yield job(
        "sketch row, 1,024 bits, 1,000 inputs", sketch, differing(3 / 4, 1 / 4, 1, 1024), 1e-2
    )
    for count, step in ((100, 1e-3), (1000, 1e-3)):
        flips = rng.uniform(0.3, 0.49, count).tolist()
        unlike = partial(Mechanism.independent, [[[1 - f, f], [f, 1 - f]] for f in flips])
        yield job(f"{count:,} unlike bits", unlike, [(f, 1 - f) for f in flips], step)
