"""Operations on continuous values that treat them as real numbers: sums and comparisons."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from verify.auditing.samplers.tracing.symbolic.curves import OPERATIONS, CurveStep
from verify.auditing.samplers.tracing.symbolic.noise import Noise, as_one_variable, noise_of, real
from verify.auditing.samplers.tracing.symbolic.order import TANGLED, order_of
from verify.auditing.samplers.tracing.symbolic.rules import COMPARISONS
from verify.auditing.samplers.tracing.symbolic.scalars import Random, example, step_on
from verify.auditing.samplers.tracing.symbolic.walk import Walk, current

_REACH = {"normal": 10, "laplace": 48, "exponential": 48, "uniform": 1}  # the rest is under 2^-69


def unsupported(function: Callable[..., Any]) -> NoReturn:
    current().refuse(f"it applies {getattr(function, '__name__', 'a draw')} to continuous noise")


def as_noise(value: Any, walk: Walk) -> Noise:
    if type(value) is not Random:
        return Noise({}, real(value))
    if type(value.rule) is Noise:
        return value.rule
    [draw], curve = value.draws, value.rule
    walk.continuous.add(draw)
    key = "noise", curve, draw - walk.first_draw, walk.interval(draw, curve.size)
    if key not in walk.derived:
        walk.derived[key] = noise_of(curve, draw - walk.first_draw, key[-1])
    return walk.derived[key] or walk.refuse("it turns a draw into noise of an unknown law")


def on_noise(function: Callable[..., Any], operands: Sequence[Any], walk: Walk) -> Any:
    name, randoms = OPERATIONS.get(function, ""), [x for x in operands if type(x) is Random]
    noises = [as_noise(x, walk) for x in randoms]
    examples = [type(example(x))(1.0) if type(x) is Random else x for x in operands]
    if name in COMPARISONS:
        answer = function(*examples)
        is_known = _are_one(*operands) or not all(map(math.isfinite, examples))
        return answer if is_known else type(answer)(_compared(function, operands, walk))
    if name == "finite":
        return function(*examples)
    if len(noises) == 1:
        return _on_one(noises[0], step_on(function, operands, randoms[0]), walk)
    if name not in ("add", "sub"):
        unsupported(function)
    total = noises[0].plus(noises[1].scaled(real(1 if name == "add" else -1)))
    total.kind = type(function(*examples))
    return Random(total) if total.terms else unsupported(function)


def _on_one(noise: Noise, step: CurveStep, walk: Walk) -> Any:
    if (moved := noise.then(step)) and moved.terms:
        return Random(moved)
    if step.name in ("whole", "cast") and not step.after:
        return step(noise.kind(_rounding_alike(noise, step.function, walk)))
    unsupported(step.function)


def _are_one(left: Any, right: Any) -> bool:
    return type(left) is type(right) and left.rule is right.rule and left.draws == right.draws


def _compared(function: Callable[..., Any], operands: Sequence[Any], walk: Walk) -> bool:
    name, on_a_tie = OPERATIONS[function], bool(function(0.0, 0.0))
    if not walk.ideal and {np.float16, np.float32} & set(map(type, operands)):
        walk.refuse("it compares noise with a short float, to which NumPy may round the noise")
    left, right = (as_noise(operand, walk) for operand in operands)
    difference = _difference(left, right, walk)
    if "equal" not in name:
        is_above = name == "above"
        return order_of(walk).is_positive(difference, on_a_tie == is_above) == is_above
    if not difference.terms or not (walk.ideal or (left.terms and right.terms)):
        walk.refuse("it tests continuous noise for equality")
    return on_a_tie == (not walk.ideal and order_of(walk).is_zero(difference))


def _difference(left: Noise, right: Noise, walk: Walk) -> Noise:
    right = right.scaled(real(-1))
    if len((total := left.plus(right)).terms) <= 2:
        return total
    first, second = (as_one_variable(side) or walk.refuse(TANGLED) for side in (left, right))
    return first.plus(second)


def _is_above(noise: Noise, level: Any, walk: Walk) -> bool:
    return order_of(walk).is_positive((as_one_variable(noise) or noise).scaled(real(1), -level))


def _rounding_alike(noise: Noise, function: Any, walk: Walk) -> float:
    """A number that rounds as the noise does, found by bisection. The far tails are cut off."""
    reach = sum(abs(c) * _REACH[variable.family] for variable, c in noise.terms.items())
    shift = real(0.5 if function in (round, np.rint) else 0)
    ends = low, high = int((noise.offset - reach).floor()) - 2, int((noise.offset + reach).ceil())
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if _is_above(noise, middle + shift, walk) else (low, middle - 1)
    if low in ends:
        walk.cut_off()
    walk.has_tails = True
    is_plus_zero = function is np.rint and low == -1 and _is_above(noise, 0, walk)
    return low + float(shift) + (0.75 if is_plus_zero else 0.25)


def position_of_extreme(values: Sequence[Any], largest: bool) -> int:
    """One path for each winner, where a running maximum would have 2^(n-1).

    The values are continuous, so the events that one is beyond all others are a partition.
    """
    walk = current()
    noises = [as_noise(value, walk).scaled(real(1 if largest else -1)) for value in values]
    winner = walk.fork(len(noises), "extreme")
    for other in (*noises[:winner], *noises[winner + 1 :]):
        order_of(walk).assume_positive(_difference(noises[winner], other, walk))
    return winner
