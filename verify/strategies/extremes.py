"""Extreme points of the private mechanisms, as lists of columns.

Both classes constrain columns one by one or through sums over them. So an extreme mechanism is a
vertex of the weights that make some extreme column shapes sum to 1 in each row. Drawing the shapes
and an objective, and solving exactly, can reach any vertex.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import permutations
from typing import TypeAlias

from hypothesis import strategies as st

from verify.arithmetic import rational
from verify.reductions.program import Constraint, Linear, Program
from verify.results.numbers import to_python
from verify.solvers.simplex import simplex
from verify.strategies.vectors import split

Column: TypeAlias = Sequence[Fraction]
_MOST_GROUPS = 8  # of inputs with distinct rows, in a solved vertex
_ZERO, _ONE = Fraction(0), Fraction(1)


def ldp_extreme(draw: st.DrawFn, inputs: int, a: Fraction, delta: Fraction) -> list[Column]:
    """An extreme mechanism on groups of inputs. Repeating a row keeps LDP."""
    kind = draw(st.sampled_from([_two_sided, _two_sided, _response, _vertex]))
    if kind is _two_sided:
        return _two_sided(draw, split(draw, inputs)[0], inputs, a, delta)
    groups = draw(st.integers(2, inputs if kind is _response else min(inputs, _MOST_GROUPS)))
    others = [draw(st.integers(0, groups - 1)) for _ in range(inputs - groups)]
    members = draw(st.permutations([*range(groups), *others]))
    columns = _response(groups, a, delta) if kind is _response else _vertex(draw, groups, a, delta)
    return [[column[group] for group in members] for column in columns]


def _two_sided(
    draw: st.DrawFn, side: Sequence[int], inputs: int, a: Fraction, delta: Fraction
) -> list[Column]:
    """The BSC, the quaternary mechanism or a Z-channel, between one side and the other."""
    lie = (1 - delta) / (1 + a)
    quaternary = [(delta, _ZERO), (a * lie, lie), (lie, a * lie), (_ZERO, delta)]
    z_channel = [(delta, _ZERO), (1 - delta, _ONE)]
    shapes = [[(1 - lie, lie), (lie, 1 - lie)], *([quaternary, z_channel] if delta else [])]
    chosen = draw(st.sampled_from(shapes))
    return [[high if x in side else low for x in range(inputs)] for high, low in chosen]


def _peaked(n: int, high: Fraction, low: Fraction) -> list[Column]:
    return [[high if x == y else low for x in range(n)] for y in range(n)]


def _response(n: int, a: Fraction, delta: Fraction) -> list[Column]:
    """Reveal the group with probability delta, and otherwise apply randomized response."""
    lie = (1 - delta) / (a + n - 1)
    return _peaked(n, a * lie, lie) + (_peaked(n, delta, _ZERO) if delta else [])


def _vertex(draw: st.DrawFn, n: int, a: Fraction, delta: Fraction) -> list[Column]:
    """The shapes have entries among 0 and the powers of a, and only 1 and a when delta = 0."""
    levels = [_ONE, a] if not delta else [*(a**i for i in range(n)), _ZERO]
    few = st.sampled_from([*levels[:3], levels[-1]])
    entries = st.sampled_from(levels) if draw(st.booleans()) else few
    drawn = [draw(st.tuples(*[entries] * n)) for _ in range(draw(st.integers(1, 2 * n)))]
    shapes = [*drawn, *_response(n, a, delta)]  # the last ones make the program feasible
    limits = [
        ([max(shape[x] - a * shape[z], _ZERO) for shape in shapes], delta)
        for x, z in permutations(range(n), 2)
    ]
    return _weighted(draw, shapes, len(drawn), limits)


def pml_extreme(draw: st.DrawFn, inputs: int, a: Fraction, c: Fraction) -> list[Column]:
    """A vertex on the shapes of a few drawn sets of inputs and of their complements."""
    splits = [split(draw, inputs) for _ in range(draw(st.integers(1, min(inputs, 5))))]
    sets = [side for sides in splits for side in sides]
    if inputs <= _MOST_GROUPS and draw(st.booleans()):
        sets += [[x] for x in range(inputs)]
    shapes = [_pml_shape(draw, side, inputs, a, c) for side in sets]
    return _weighted(draw, [*shapes, [_ONE] * inputs], len(shapes), [])


def _pml_shape(draw: st.DrawFn, side: Sequence[int], n: int, a: Fraction, c: Fraction) -> Column:
    """An extreme ray of max v <= a (c sum v + (1 - n c) min v) that is highest on the side."""
    low = max(1 - a * c * len(side), _ZERO)
    shape = [(a - a * c * len(side) if low else _ONE) if x in side else low for x in range(n)]
    if c and len(side) == math.ceil(1 / (a * c)) > 1 and draw(st.booleans()):
        shape[side[-1]] = 1 / (a * c) - (len(side) - 1)
    return shape


def _weighted(
    draw: st.DrawFn,
    shapes: Sequence[Column],
    wanted: int,
    limits: Iterable[tuple[Column, Fraction]],
) -> list[Column]:
    """The shapes, weighted to sum to 1 in each row and within the limits. The first ones gain."""
    names = [str(i) for i in range(len(shapes))]

    def form(coefficients: Iterable[Fraction], constant: Fraction = _ZERO) -> Linear:
        return Linear(dict(zip(names, coefficients, strict=True)), -constant).map(rational)

    rows = dict.fromkeys(zip(*shapes, strict=True))
    constraints = [Constraint(f"row {i}", form(row, _ONE), True) for i, row in enumerate(rows)]
    constraints += [Constraint(f"limit {i}", form(*limit)) for i, limit in enumerate(limits)]
    gains = [draw(st.integers(1, 9)) * (max(shape) - min(shape)) for shape in shapes[:wanted]]
    gains += [_ZERO] * (len(shapes) - wanted)
    weights = simplex(Program(form(gains), constraints, {}), names).values
    used = [(to_python(weights[i]), shapes[int(i)]) for i in names if weights.get(i)]
    return [[weight * entry for entry in shape] for weight, shape in used]
