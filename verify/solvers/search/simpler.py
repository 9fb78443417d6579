"""Candidates that are simpler than an instance: fewer letters, or shorter numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, permutations

from flint import fmpq

from verify.arithmetic import Number, Real, below, total
from verify.arithmetic.rounding import simplest_between
from verify.model.channels import cascade, mix
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Instance
from verify.solvers.search.precision import shortened
from verify.solvers.search.sketch import mean_row

_GRIDS = (1, 2, 3, 4, 5, 6, 8, 10, 20)
_SMALL = fmpq(1, 20)
_DIGITS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 30)
_SOFTENINGS = [fmpq(1, 10**digits) for digits in (1, 2, 3, 6, 12, 30, 100, 1000)]


def length(number: Number) -> int:
    """About how many characters a number takes to write, where a run of zeros is a power."""
    if isinstance(number, Real):
        leaves = (arg for step in number.steps() for arg in step.args if type(arg) is not Real)
        return sum(2 + length(leaf) for leaf in leaves)
    digits = str(number)
    return min(len(digits), len(digits.rstrip("0")) + 1 + len(digits) // 6)


def matrices(instance: Instance) -> list[Matrix]:
    return list(instance.stages or filter(None, [instance.K]))


def numbers(instance: Instance) -> list[Number]:
    rows = [row for matrix in matrices(instance) for row in matrix]
    vectors = [instance.parameters.values(), *rows, instance.P or (), instance.Q or ()]
    return [number for vector in vectors for number in vector]


def complexity(instance: Instance) -> tuple[int, int]:
    """Letters first, and then the length of all the numbers, with the parameters counted twice."""
    letters = sum(instance.multiplicities) + len((instance.K or [()])[0])
    return letters, sum(map(length, [*numbers(instance), *instance.parameters.values()]))


def longest(instance: Instance) -> int:
    return max(map(length, numbers(instance)), default=0)


def _with_matrices(instance: Instance, stages: Sequence[Matrix]) -> Instance:
    if not stages:
        return instance
    return replace(instance, K=cascade(stages), stages=tuple(stages) if instance.stages else ())


def with_fewer_letters(instance: Instance) -> Iterator[Instance]:
    counts, stages = instance.multiplicities, matrices(instance)
    for index, count in enumerate(counts):
        smaller = sorted({1, count // 2, count - 1} - {0, count})
        yield from (_regrouped(instance, index, fewer) for fewer in smaller)
    if sum(counts) > 2:
        yield from (_without_input(instance, *pair) for pair in permutations(range(len(counts)), 2))
    if stages and (outputs := len(stages[-1][0])) > 2:
        for pair in combinations(range(outputs), 2):
            merged = tuple(_merged(row, *pair) for row in stages[-1])
            yield _with_matrices(instance, [*stages[:-1], merged])


def _merged(vector: Vector, gone: int, kept: int, weight: Number = 1) -> Vector:
    moved = (x + weight * vector[gone] if i == kept else x for i, x in enumerate(vector))
    return tuple(x for i, x in enumerate(moved) if i != gone)


def _regrouped(instance: Instance, index: int, count: int) -> Instance:
    """One group of equal inputs made smaller, with the mass that it had."""
    counts = list(instance.multiplicities)
    scale, counts[index] = fmpq(counts[index], count), count
    p, q = (v and (*v[:index], v[index] * scale, *v[index + 1 :]) for v in (instance.P, instance.Q))
    return replace(instance, P=p, Q=q, counts=counts if set(counts) - {1} else None)


def _without_input(instance: Instance, gone: int, kept: int) -> Instance:
    counts, stages = instance.multiplicities, matrices(instance)
    weight = fmpq(counts[gone], counts[kept])
    p, q = (v and _merged(v, gone, kept, weight) for v in (instance.P, instance.Q))
    stages[:1] = [(*first[:gone], *first[gone + 1 :]) for first in stages[:1]]
    left = instance.counts and (*counts[:gone], *counts[gone + 1 :])
    return _with_matrices(replace(instance, P=p, Q=q, counts=left), stages)


def with_rounded_mechanism(instance: Instance) -> Iterator[Instance]:
    for stages in zip(*map(_roundings, matrices(instance)), strict=False):
        yield _with_matrices(instance, stages)


def with_rounded_inputs(instance: Instance, names: str) -> Iterator[Instance]:
    if all(getattr(instance, name) for name in names):
        for rounded in _roundings([instance.masses(name) for name in names]):
            counts = instance.multiplicities
            letters = (tuple(m / n for m, n in zip(row, counts, strict=True)) for row in rounded)
            found = dict(zip(names, letters, strict=True))
            yield replace(instance, P=found.get("P", instance.P), Q=found.get("Q", instance.Q))


def _roundings(rows: Matrix) -> Iterator[Matrix]:
    """Coarsest first. Rounding towards the mean row keeps a mechanism inside its class."""
    rows = [[below(entry) for entry in row] for row in rows]
    mean = mean_row(rows)
    for grid in _GRIDS:
        yield tuple(_filled([_on_grid(x, grid) for x in row]) for row in rows)
    yield tuple(_filled([x if x > _SMALL else _decade(x) for x in row]) for row in rows)
    most = max(len(str(entry.q)) for row in rows for entry in row)
    for digits in (digits for digits in _DIGITS if digits <= most):
        inwards = partial(_towards, fmpq(1, 10**digits))
        yield tuple(_filled([_on_grid(x, 10**digits) for x in row]) for row in rows)
        yield tuple(_filled([shortened(x, digits) for x in row]) for row in rows)
        yield tuple(_filled(list(map(inwards, row, mean))) for row in rows)


def _on_grid(mass: fmpq, grid: int) -> fmpq:
    return fmpq((mass * grid).round(), grid)


def _decade(mass: fmpq) -> fmpq:
    return mass and fmpq(1, 10 ** len(str((1 / mass).ceil() - 1)))


def _towards(tolerance: fmpq, entry: fmpq, middle: fmpq) -> fmpq:
    return simplest_between(*sorted([entry, entry + tolerance * (middle - entry)]))


def _filled(masses: list[Number]) -> Vector:
    """The largest mass takes up what rounding has left over."""
    masses[masses.index(max(masses))] += 1 - total(masses)
    return tuple(masses)


def softened(instance: Instance) -> Iterator[Instance]:
    """With small masses in place of the zeros that make a divergence infinite."""
    p, q, stages = instance.P, instance.Q, matrices(instance)
    for small in _SOFTENINGS:
        if p and q:
            yield replace(instance, Q=mix(small, p, q))
            yield replace(instance, P=mix(small, q, p))
            yield replace(instance, P=mix(small, q, p), Q=mix(small, p, q))
        if stages:
            last = tuple(mix(small, mean_row(stages[-1]), row) for row in stages[-1])
            yield _with_matrices(instance, [*stages[:-1], last])
