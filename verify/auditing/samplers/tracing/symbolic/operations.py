"""Apply a function to symbolic scalars, forking no more than it needs."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from verify.auditing.samplers.tracing.symbolic import rules
from verify.auditing.samplers.tracing.symbolic.curves import OPERATIONS, Curve, last_of
from verify.auditing.samplers.tracing.symbolic.real_numbers import on_noise, unsupported
from verify.auditing.samplers.tracing.symbolic.scalars import (
    Random,
    eagerly,
    example,
    is_constant,
    is_discrete,
    settled,
    step_on,
    without_forks,
)
from verify.auditing.samplers.tracing.symbolic.tables import is_plain
from verify.auditing.samplers.tracing.symbolic.walk import Walk, current


def apply(function: Callable[..., Any], *operands: Any) -> Any:
    if Random not in map(type, operands):
        return function(*operands)
    walk = current()
    found = without_forks(function, operands, walk)
    return _with_forks(function, operands, walk) if found is None else eagerly(found)


def cast(kind: type, value: Any) -> Any:
    return value if type(example(value)) is kind else apply(kind, value)


def _with_forks(function: Callable[..., Any], operands: Sequence[Any], walk: Walk) -> Any:
    randoms = [operand for operand in operands if type(operand) is Random]
    name = OPERATIONS.get(function, "")
    if function is rules.chosen:
        return function(settled(operands[0]), *operands[1:])
    if discrete := [x for x in randoms if is_discrete(x) or is_constant(x)]:
        old = min(discrete, key=lambda operand: type(operand.rule) is Curve)
        new = settled(old)
        return apply(function, *(new if operand is old else operand for operand in operands))
    if not all(type(operand) is Random or is_plain(operand) for operand in operands):
        unsupported(function)
    if name in ("max", "min"):
        return _extreme(function, operator.lt if name == "max" else operator.gt, *operands)
    if name == "abs":
        size = apply(operator.neg if _is_negative(randoms[0]) else operator.pos, *operands)
        return cast(type(function(example(size))), size)
    if name == "sign":
        return function(-1.0 if _is_negative(randoms[0]) else 1.0)
    [first, *others] = randoms
    is_alone = not others and type(first.rule) is Curve and first.draws[0] not in walk.continuous
    if is_alone and name not in rules.COMPARISONS:
        return _on_part_of_a_curve(function, operands, first, walk)
    return on_noise(function, operands, walk)


def _is_negative(value: Random) -> bool:
    return bool(settled(apply(operator.lt, value, 0)))


def _extreme(function: Any, loses: Any, first: Any, second: Any) -> Any:
    if any(type(x) is not Random and x != x for x in (first, second)):
        unsupported(function)
    picked = second if settled(apply(loses, first, second)) else first
    return cast(type(function(example(first), example(second))), picked)


def _on_part_of_a_curve(
    function: Callable[..., Any], operands: Sequence[Any], value: Random, walk: Walk
) -> Any:
    """Fork on its sign, or split off an end at which the function has no finite value."""
    curve, [draw], step = value.rule, value.draws, step_on(function, operands, value)
    low, high = interval = walk.interval(draw, curve.size)
    first, last = curve.ends(interval)
    if high - low == 1:
        return step(first)
    is_broken = [not math.isfinite(rules.value_or_nan(step, end)) for end in (first, last)]
    if step.name in (*rules.TURN_AT_ZERO, "div") and (first < 0) != (last < 0):
        _is_negative(value)
    elif step.name and sum(is_broken) == 1:
        edge = int(low) + 1 if is_broken[0] else last_of(interval)
        inner = edge if is_broken[0] else edge - 1
        if math.isfinite(rules.value_or_nan(step, curve(inner))):
            is_end = walk.narrow(draw, (0, edge, curve.size)) == is_broken[1]
            if is_end and walk.ideal:
                walk.cut_off()
    if walk.interval(draw, curve.size) == interval:
        unsupported(function)
    return apply(function, *operands)
