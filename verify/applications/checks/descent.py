"""Checks of the guarantees for noisy gradient descent, on chains in one dimension."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from flint import arb, arb_mat, fmpq

from verify.applications.checks.trials import Bound, Check, Trial
from verify.applications.descent import guarantees, renyi
from verify.applications.descent.attacks import (
    last_iterate_weights,
    random_stop_weights,
    worst_found,
)
from verify.applications.descent.chains import Chain
from verify.applications.descent.run import Run
from verify.applications.descent.schedules import PowerLaw
from verify.arithmetic import maximum, rational
from verify.arithmetic.balls import ball, normal_tail

_FINE_GRID = 33


def unit_run(
    steps: int,
    step_size: float,
    sigma: float,
    smoothness: float | None = None,
    decay: float = 0,
    growth: float = 0,
) -> Run:
    """With L = 1 on a domain of length 1."""
    step = PowerLaw(rational(step_size), -rational(decay))
    noise = PowerLaw(rational(sigma), rational(growth))
    beta = None if smoothness is None else rational(smoothness)
    return Run(steps, fmpq(1), fmpq(1), step, noise, beta)


def described(run: Run) -> dict[str, Any]:
    names = ("steps", "lipschitz", "diameter", "step_size", "sigma", "smoothness")
    return {name: value for name in names if (value := getattr(run, name)) is not None}


def _attacked(
    instances: Sequence[tuple[Run, float]], weights: Callable[[Run], list[fmpq]], bound: Bound
) -> Iterator[Trial]:
    for run, eps in instances:
        level = arb(rational(eps))
        truth = worst_found(Chain(run), level, weights(run))
        yield Trial({**described(run), "eps": rational(eps)}, truth, bound(run, level))


def _on_the_line(bound: Bound) -> Iterator[Trial]:
    """Rounding can expand distances, so the Renyi bound does not cover a chain.

    It does cover the whole line. With no gradient after record 1, W_t is then normal with mean
    -eta L or eta L and variance t (eta sigma)^2, and every half line bounds delta from below.
    """
    for steps, sigma, eps in [(6, 1, fmpq(1, 2)), (12, 2, fmpq(1, 10)), (40, 3, fmpq(1, 20))]:
        run, noises = unit_run(steps, 1, sigma, smoothness=1), range(1, steps + 1)
        masses = (
            [sum(normal_tail((cut + m) / (sigma * arb(t).sqrt())) for t in noises) for m in (-1, 1)]
            for cut in range(20)
        )
        truth = maximum(*(first - arb(eps).exp() * second for first, second in masses)) / steps
        yield Trial({"steps": steps, "sigma": sigma, "eps": eps}, truth, bound(run, arb(eps)))


def _utility(bound: Bound) -> Iterator[Trial]:
    """The losses are w with chance `bias` and -w otherwise, on [0, 1], starting from 1.

    The bound is for iterates that are not rounded. A step is increasing in the iterate, so
    rounding down only lowers the later ones, and with them the excess risk.
    """
    for steps, sigma, bias in [(1, 0.1, fmpq(3, 4)), (8, 1, fmpq(3, 4)), (4, 0.5, fmpq(1))]:
        run = unit_run(steps, 1, sigma, decay=0.5)
        chain = Chain(run, _FINE_GRID, rounds_down=True)
        up, down = chain.losses[:2]
        kernels: list[arb_mat] = [
            chain.kernel(t, up) * arb(bias) + chain.kernel(t, down) * arb(1 - bias)
            for t in range(1, steps + 1)
        ]
        law = chain.law(_FINE_GRID - 1, kernels, random_stop_weights(run))
        mean = sum(mass * k for k, mass in enumerate(law)) / (_FINE_GRID - 1)
        yield Trial({**described(run), "bias": bias}, mean * ball(2 * bias - 1), bound(run, 1))


_LIPSCHITZ = [(unit_run(4, 0.25, 0.5), 1), (unit_run(6, 2, 0.5), 0.5), (unit_run(30, 1, 1), 0)]
_SMOOTH = [
    (unit_run(3, 0.25, 0.5, smoothness=1), 1),
    (unit_run(20, 2, 2, smoothness=1), 0),
    (unit_run(100, 0.1, 3, smoothness=1), 0.01),
]
_SCHEDULED = [
    (unit_run(5, 1, 0.5, decay=0.5, growth=0.25), 0.5),
    (unit_run(4, 1, 2, smoothness=2, decay=0.5), 0.1),
]
_LAST = [*_LIPSCHITZ[:2], _SMOOTH[0], (unit_run(3, 1, 1, smoothness=1), 0), _SCHEDULED[0]]
_CHAINS = f"the worst losses found for chains on {Chain.points} points in one dimension"


def _stopped(instances: Sequence[tuple[Run, float]], bound: Bound) -> Check:
    return Check(partial(_attacked, instances, random_stop_weights), bound, _CHAINS)


CHECKS = {
    "sgd-last-iterate": Check(
        partial(_attacked, _LAST, last_iterate_weights),
        partial(guarantees.last_iterate, record=1),
        _CHAINS,
    ),
    "sgd-random-stop": _stopped([_LIPSCHITZ[0], _SMOOTH[0], *_SCHEDULED], guarantees.random_stop),
    "sgd-lipschitz": _stopped(_LIPSCHITZ, guarantees.closed_form),
    "sgd-smooth": _stopped(_SMOOTH, guarantees.closed_form),
    "sgd-renyi": Check(_on_the_line, renyi.delta, "linear losses on the line, with L = 1"),
    "ogd-utility": Check(
        _utility,
        guarantees.excess_risk,
        f"the excess risk of random linear losses, rounded down to {_FINE_GRID} points",
    ),
}
