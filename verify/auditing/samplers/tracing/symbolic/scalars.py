"""A scalar that depends on draws, and the operations on it that need no fork."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from verify.auditing.samplers.tracing.symbolic import rules
from verify.auditing.samplers.tracing.symbolic.curves import OPERATIONS, Curve, CurveStep, sign_of
from verify.auditing.samplers.tracing.symbolic.noise import Noise
from verify.auditing.samplers.tracing.symbolic.tables import ValueTable, is_plain
from verify.auditing.samplers.tracing.symbolic.walk import (
    TOO_MANY,
    UNSET_DRAW,
    Interval,
    Walk,
    current,
)

_SLIVER = 16  # so few values of a float draw are simply listed


class Random:
    """`rule` gives the value from the `draws`. Its operators are in protocols.py."""

    __slots__ = ("draws", "rule")

    def __init__(self, rule: Any, draws: tuple[int, ...] = ()) -> None:
        self.rule, self.draws = rule, draws

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """What isinstance and np.isscalar see, so that the function takes its real branch."""
        return type(example(self))


def eagerly(value: Any) -> Any:
    """Unless values are deferred, the function sees no table."""
    is_due = type(value) is Random and type(value.rule) is ValueTable and not current().defers
    return settled(value) if is_due else value


def without_forks(function: Callable[..., Any], operands: Sequence[Any], walk: Walk) -> Any:
    """The result, if it holds for any draws with the same rules. Otherwise None."""
    key: list[Any] = [function]
    draws: tuple[int, ...] = ()
    for operand in operands:
        if type(operand) is Random:
            if type(operand.rule) is Noise:
                return None
            key.append(operand.rule)
            draws += operand.draws
        elif is_plain(operand):
            key.append((type(operand), operand or str(operand)))  # the text tells 0.0 from -0.0
        else:
            return None
    if UNSET_DRAW in draws and function is not rules.chosen:
        return None
    if len(draws) > 1:
        key.append(tuple(map(draws.index, draws)))
    if walk.continuous and not walk.continuous.isdisjoint(draws):
        return None
    if walk.intervals:
        key += map(walk.intervals.get, draws)
    if (found := walk.derived.get(name := tuple(key), False)) is False:
        found = walk.derived[name] = _derived(function, operands, draws, walk)
    if found is None:
        return None
    rule, places = found
    if len(places) == 1:
        return Random(rule, (draws[places[0]],))
    return Random(rule, tuple([draws[place] for place in places])) if places else rule


def _derived(
    function: Callable[..., Any], operands: Sequence[Any], draws: tuple[int, ...], walk: Walk
) -> rules.Derived | None:
    """Its places are positions in `draws`."""
    randoms = [operand for operand in operands if type(operand) is Random]
    curves = [operand for operand in randoms if type(operand.rule) is Curve]
    order = list(dict.fromkeys((*(curve.draws[0] for curve in curves), *draws)))
    is_stepwise = OPERATIONS.get(function) in rules.COMPARISONS or type(function) is rules.Quantile
    found = None
    if len(randoms) == len(curves) == 1:
        step = step_on(function, operands, curves[0])
        found = rules.of_curve(curves[0].rule, step, interval_of(curves[0]), walk)
    elif all(map(is_discrete, curves)):
        found = _of_tables(function, operands, order, walk)
    elif is_stepwise and len(curves) == 1 and len(randoms) == 2 and len(order) == len(draws):
        [curve], [table] = curves, [x for x in randoms if x is not curves[0]]

        def step_for(value: Any) -> CurveStep:
            return step_on(function, [value if x is table else x for x in operands], curve)

        found = rules.with_table(curve.rule, step_for, table.rule, interval_of(curve), walk)
    return found and (found[0], tuple(draws.index(order[place]) for place in found[1]))


def _of_tables(
    function: Callable[..., Any], operands: Sequence[Any], order: list[int], walk: Walk
) -> rules.Derived | None:
    tables = [as_table(x, walk) if type(x) is Random else x for x in operands]
    places = [list(map(order.index, x.draws)) if type(x) is Random else [] for x in operands]
    if any(table is None for table in tables):
        return None
    try:
        with np.errstate(all="raise"):
            return rules.of_tables(function, tables, places)
    except (ArithmeticError, TypeError, ValueError):  # perhaps in a cell that this path has left
        return None


def step_on(function: Callable[..., Any], operands: Sequence[Any], random: Random) -> CurveStep:
    place = next(i for i, operand in enumerate(operands) if operand is random)
    return CurveStep(function, tuple(operands[:place]), tuple(operands[place + 1 :]))


def interval_of(curve: Random) -> Interval:
    return current().interval(curve.draws[0], curve.rule.size)


def is_discrete(value: Random) -> bool:
    rule = value.rule
    return type(rule) is ValueTable or (type(rule) is Curve and rules.is_whole(rule))


def as_table(value: Random, walk: Walk) -> ValueTable | None:
    if type(value.rule) is ValueTable:
        return value.rule
    key = "listed", value.rule, interval_of(value)
    if key not in walk.derived:
        walk.derived[key] = rules.listed(*key[1:], walk)
    return walk.derived[key]


def is_constant(value: Random) -> bool:
    """As noise times 0 is, or a draw that is narrowed down to one float."""
    if type(value.rule) is not Curve:
        return False
    first, last = value.rule.ends(interval_of(value))
    return bool(first == last and sign_of(first) == sign_of(last))


def settled(value: Any) -> Any:
    """The real value on this path, which forks once for each that it can take."""
    if type(value) is not Random:
        return value
    walk, rule = current(), value.rule
    if type(rule) is Curve:
        low, high = interval = interval_of(value)
        if is_constant(value):
            return rule.ends(interval)[0]
        if high - low <= _SLIVER and not walk.ideal:
            return rule(low + walk.narrow(value.draws[0], (0, *range(low + 1, high), rule.size)))
    if not is_discrete(value):
        walk.refuse("it uses a continuous draw where only a real float will do")
    return (as_table(value, walk) or walk.refuse(TOO_MANY)).settled(value.draws, walk)


def example(value: Any) -> Any:
    """A real value of the same type."""
    if type(value) is not Random:
        return value
    rule = value.rule
    if type(rule) is ValueTable:
        return rule.values.flat[0] if len(rule.kinds) == 1 else settled(value)
    if type(rule) is Noise:
        return rule.kind(1.0)
    if rule.example is None:
        rule.example = rule(int(interval_of(value)[0]))
    return rule.example


def is_continuous(value: Any) -> bool:
    return type(value) is Random and not is_discrete(value)
