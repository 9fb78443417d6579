"""The least argument at which a falling function is certainly at most a target."""

from collections.abc import Callable
from decimal import ROUND_CEILING, Context, Decimal
from typing import NamedTuple

from flint import arb

from verify.applications.arguments import LARGEST, MAX_EPS, SMALLEST
from verify.arithmetic import Number
from verify.arithmetic.balls import ball
from verify.errors import InputError
from verify.results.numbers import brief

_TOLERANCE = 1e-11
_ROUND_UP = Context(prec=9, rounding=ROUND_CEILING)
_MAX_STEPS = 200
_GROWTH = 4


class _Probe(NamedTuple):
    at: float
    enough: bool  # certain, and the only thing that the answer rests on
    excess: float  # log(value / target), which only steers


def least_eps(delta_at: Callable[[arb], arb], target: Number) -> float:
    if delta_at(arb(0)) <= ball(target):
        return 0.0
    return _least_up_to("eps", MAX_EPS, delta_at, target)


def least_sigma(delta_at: Callable[[arb], arb], target: Number) -> float:
    return _least_up_to("sigma", LARGEST, delta_at, target)


def _least_up_to(name: str, limit: str, delta_at: Callable[[arb], arb], target: Number) -> float:
    if (found := least(delta_at, ball(target), float(SMALLEST), float(limit))) is None:
        raise InputError(
            f"No {name} up to {limit} reaches delta = {brief(target)}. Add noise, or ask for less."
        )
    return found


def least(
    function: Callable[[arb], arb], target: arb, smallest: float, largest: float
) -> float | None:
    """A short decimal just above the crossing, or None if even `largest` is not enough."""

    def probe(at: float) -> _Probe:
        value = function(arb(at))
        excess = float((value.upper() / target).log())
        return _Probe(at, bool(value <= target), max(-1e300, min(excess, 1e300)))

    low = high = probe(min(max(1.0, smallest), largest))
    while not high.enough and high.at < largest:
        low, high = high, probe(min(high.at * _GROWTH, largest))
    while low.enough and low.at > smallest:
        low, high = probe(max(low.at / _GROWTH, smallest)), low
    if low.enough or not high.enough:
        return low.at if low.enough else None
    # The margin covers both readings of a float: its binary value, and the decimal it shows.
    return float(_ROUND_UP.create_decimal(Decimal(_narrowed(probe, low, high) * (1 + 1e-15))))


def _narrowed(probe: Callable[[float], _Probe], low: _Probe, high: _Probe) -> float:
    """False position in its Illinois form. `high` is always enough, whatever the steering does."""
    previous = None
    for _ in range(_MAX_STEPS):
        width, margin = high.at - low.at, _TOLERANCE * high.at
        if width <= 3 * margin:
            break
        weight = low.excess / (low.excess - high.excess) if low.excess > high.excess else 0.5
        new = probe(low.at + min(max(weight * width, margin), width - margin))
        damping = 0.5 if new.enough == previous else 1.0
        if new.enough:
            low, high = low._replace(excess=low.excess * damping), new
        else:
            low, high = new, high._replace(excess=high.excess * damping)
        previous = new.enough
    return high.at
