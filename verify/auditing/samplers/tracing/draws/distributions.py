"""Draws from the usual distributions, as symbolic values."""

import math
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from verify.arithmetic.binary import exactly
from verify.auditing.samplers.outputs import key_of
from verify.auditing.samplers.tracing.symbolic.arrays import (
    RandomArray,
    as_array,
    code_of,
    from_plain,
    handed_back,
)
from verify.auditing.samplers.tracing.symbolic.curves import Curve, CurveStep, standard, steps_of
from verify.auditing.samplers.tracing.symbolic.noise import Noise, Variable, real
from verify.auditing.samplers.tracing.symbolic.operations import apply
from verify.auditing.samplers.tracing.symbolic.scalars import Random, eagerly, settled
from verify.auditing.samplers.tracing.symbolic.tables import MAX_CELLS, is_plain, table_of
from verify.auditing.samplers.tracing.symbolic.walk import GRID, TOO_MANY, Edges, Walk, current

Cells: TypeAlias = tuple[Edges, Sequence[Any]]
Shape: TypeAlias = tuple[int, ...] | None  # None for a scalar
_LISTED = 256  # a wider integer stays a curve until its value is needed
_LONGEST_EXPONENTIAL = 45  # NumPy's ziggurat gives no more


def _fresh(rule: Any, shape: Shape = None, dtype: Any = None) -> Any:
    walk = current()
    if shape is None:
        return eagerly(Random(rule, (walk.draw(),)))
    first = walk.draw(count := math.prod(shape))
    array = from_plain(np.ones(shape, dtype))
    array.cells["rule"] = code_of(rule, walk)
    array.cells["draws"][..., 0] = np.arange(first, first + count).reshape(shape)
    return handed_back(array)


def continuous(family: str, shape: Shape = None) -> Any:
    """A standard draw. NumPy's uniform and Laplace floats are followed to the last bit."""
    walk = current()
    if family == "uniform" or (family == "laplace" and not walk.ideal):
        if family not in walk.derived:
            walk.derived[family] = standard(family)
            walk.derived[family, np.float64] = standard(family).then(CurveStep(np.float64))
        return _fresh(walk.derived[family if shape is None else (family, np.float64)], shape, float)
    first = walk.draw(count := math.prod(shape or ())) - walk.first_draw
    each = [Random(Noise({Variable(first + i, family): fmpq(1)})) for i in range(count)]
    return each[0] if shape is None else RandomArray(as_array(each).cells.reshape(shape))


def integers(start: int, stop: int, kind: Any = int, shape: Shape = None) -> Any:
    walk, key, count = current(), ("integers", start, stop, kind), stop - start
    if key not in walk.derived:
        curve = Curve("integer", count, lambda draw: kind(start + draw))
        is_listed = count <= _LISTED
        walk.derived[key] = (
            table_of(range(count + 1), [*map(curve, range(count))]) if is_listed else curve
        )
    return _fresh(walk.derived[key], shape, kind)


def by_sums(sums: Sequence[int]) -> Any:
    """As a Mechanism draws, exactly, with any generator."""
    edges = (0, *dict.fromkeys(filter(None, sums)))
    return _fresh(table_of(edges, [bisect(sums, edge) for edge in edges[:-1]]))


def distinct(options: int, count: int) -> list[int]:
    """Positions drawn without replacement, in order."""
    left = list(range(options))
    return [left.pop(settled(integers(0, len(left)))) for _ in range(count)]


@dataclass(frozen=True)
class Lookup:
    keys: tuple[Any, ...]
    options: Sequence[Any] = field(compare=False)

    def __call__(self, position: int) -> Any:
        return self.options[position]


def lookup(options: Sequence[Any]) -> Lookup | None:
    is_listed = current().defers and len(options) <= MAX_CELLS and all(map(is_plain, options))
    return Lookup(tuple(map(key_of, options)), tuple(options)) if is_listed else None


def picked(options: Sequence[Any], position: Any) -> Any:
    function = lookup(options)
    return apply(function, position) if function else options[settled(position)]


def _cells(edges: Sequence[Any], first: int = 0) -> Cells:
    """From the upper edge of each value, in order. Values that no draw gives are left out."""
    ends = [0, *edges[:-1], GRID]
    kept = [i for i in range(len(edges)) if ends[i] < ends[i + 1]]
    return (*(ends[i] for i in kept), GRID), [first + i for i in kept]


def _in_proportion(weights: Sequence[Any]) -> Cells:
    sums = list(accumulate(map(real, weights)))
    return _cells([GRID * part / sums[-1] for part in sums])


def _searched(choose: Callable[[float], int]) -> Cells:
    found = steps_of(lambda draw: choose(draw / GRID), (0, GRID), GRID, MAX_CELLS)
    edges, draws = found or current().refuse(TOO_MANY)
    return edges, [choose(draw / GRID) for draw in draws]


def numpy_choice(walk: Walk, *chances: float) -> Cells:
    if walk.ideal:
        return _in_proportion(chances)
    sums = np.cumsum(chances)
    return _cells([math.ceil(part * GRID) for part in (sums / sums[-1]).tolist()])


def python_choice(walk: Walk, *sums: Any) -> Cells:
    """`random.choices`, from the running sums of its weights."""
    if walk.ideal:
        return _cells([GRID * real(part) / real(sums[-1]) for part in sums])
    return _searched(lambda u: bisect(sums, u * (sums[-1] + 0.0), 0, len(sums) - 1))


def geometric(walk: Walk, p: float) -> Cells:
    """To within rounding, and as far as NumPy's floats reach."""
    walk.has_tails = walk.is_approximate = True
    rate = -math.log1p(-p) if p < 1 else math.inf
    if (count := _LONGEST_EXPONENTIAL / rate) > MAX_CELLS:
        walk.refuse(TOO_MANY)
    tails = (math.exp(-rate * k) for k in range(1, math.ceil(count) + 2))
    return _cells([GRID * (1 - exactly(tail)) for tail in tails], 1)


def binomial(is_legacy: bool, walk: Walk, n: int, p: float) -> Cells:
    n, p = int(n), float(p)
    if n == 0 or p in (0, 1):
        return (0, GRID), [n * (p == 1)]
    if n * min(p, 1 - p) <= 30 and not walk.ideal:
        cells, is_exact = _numpy_binomial(is_legacy, n, p)
        walk.is_approximate |= not is_exact
        return cells
    if n > 1000:
        walk.refuse(TOO_MANY)
    walk.is_approximate |= not walk.ideal
    chance = real(p)
    return _in_proportion(
        [math.comb(n, k) * chance**k * (1 - chance) ** (n - k) for k in range(n + 1)]
    )


@lru_cache(maxsize=1024)
def _numpy_binomial(is_legacy: bool, n: int, p: float) -> tuple[Cells, bool]:
    """NumPy inverts one uniform draw here, so ask it, with a generator set to give that draw.

    For the last few draws, rounding can make it draw again. They go to the value before them.
    """
    bits, redrawn = np.random.SFC64(0), []
    generator = (np.random.RandomState if is_legacy else np.random.Generator)(bits)
    state: Any = bits.state

    def value(u: float) -> int:
        state["state"]["state"][:] = int(u * GRID) << 11, 0, 0, 0  # the next word is their sum
        bits.state = state
        found = int(generator.binomial(n, p))
        if bits.state["state"]["state"][3] == 1:  # it counts the words
            return found
        redrawn.append(u)
        return value(u - 1 / GRID) if u > 1 - 2**-46 else current().refuse(TOO_MANY)

    return _searched(value), not redrawn
