"""Candidates that are simpler than an instance: fewer letters, or shorter numbers."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, permutations

from flint import fmpq

from verify.arithmetic import Number, Real, below, total
from verify.arithmetic.simplest import simplest_between
from verify.language.alphabets import Alphabets
from verify.model.channels import mix
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Instance, stages_of, with_stages
from verify.solvers.search.precision import shortened
from verify.solvers.search.sketch import Free, mean_row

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


def numbers(instance: Instance) -> list[Number]:
    stages = [stage for matrix in instance.mechanisms.values() for stage in stages_of(matrix)]
    rows = [row for stage in stages for row in stage]
    vectors = [instance.parameters.values(), *rows, *instance.distributions.values()]
    return [number for vector in vectors for number in vector]


def complexity(instance: Instance) -> tuple[int, int]:
    """Letters first, and then the length of all the numbers, with the parameters counted twice."""
    letters = sum(instance.multiplicities()) + sum(len(m[0]) for m in instance.mechanisms.values())
    return letters, sum(map(length, [*numbers(instance), *instance.parameters.values()]))


def longest(instance: Instance) -> int:
    return max(map(length, numbers(instance)), default=0)


def with_fewer_letters(alphabets: Alphabets, instance: Instance) -> Iterator[Instance]:
    for index, count in enumerate(instance.counts or ()):
        smaller = sorted({1, count // 2, count - 1} - {0, count})
        yield from (_regrouped(instance, index, fewer) for fewer in smaller)
    for alphabet, size in alphabets.sizes_in(instance).items():
        is_input = any(axes[0] == alphabet for axes in alphabets.axes.values())
        letters = range(len(instance.counts) if is_input and instance.counts else size)
        for pair in (permutations if is_input else combinations)(letters, 2) if size > 2 else ():
            yield _without_letter(alphabets, instance, alphabet, *pair)


def _merged(vector: Vector, gone: int, kept: int, weight: Number = 1) -> Vector:
    moved = (x + weight * vector[gone] if i == kept else x for i, x in enumerate(vector))
    return tuple(x for i, x in enumerate(moved) if i != gone)


def _regrouped(instance: Instance, index: int, count: int) -> Instance:
    """One group of equal inputs made smaller, with the mass that it had."""
    counts = list(instance.multiplicities())
    scale, counts[index] = fmpq(counts[index], count), count
    scaled = {
        name: (*v[:index], v[index] * scale, *v[index + 1 :])
        for name, v in instance.distributions.items()
    }
    return Instance(
        {**instance.objects, **scaled}, instance.parameters, counts * (max(counts) > 1) or None
    )


def _without_letter(
    alphabets: Alphabets, instance: Instance, alphabet: str, gone: int, kept: int
) -> Instance:
    """One letter's mass goes to another, and a mechanism that takes it loses that row."""
    counts = instance.counts if any(a[0] == alphabet for a in alphabets.axes.values()) else None
    weight, objects = fmpq(counts[gone], counts[kept]) if counts else 1, dict(instance.objects)
    for name, axes in alphabets.axes.items():
        if axes == (alphabet,):
            objects[name] = _merged(objects[name], gone, kept, weight)
        elif alphabet in axes:
            stages = list(stages_of(objects[name]))
            if axes[0] == alphabet:
                stages[0] = (*stages[0][:gone], *stages[0][gone + 1 :])
            if axes[1] == alphabet:
                stages[-1] = tuple(_merged(row, gone, kept) for row in stages[-1])
            objects[name] = with_stages(objects[name], stages)
    left = (*counts[:gone], *counts[gone + 1 :]) if counts else instance.counts
    return Instance(objects, instance.parameters, left)


def with_rounded_mechanism(instance: Instance, name: str) -> Iterator[Instance]:
    for stages in zip(*map(_roundings, stages_of(instance[name])), strict=False):
        yield instance.with_objects({name: with_stages(instance[name], stages)})


def with_rounded_distributions(instance: Instance, names: Sequence[str]) -> Iterator[Instance]:
    counts = instance.multiplicities(names[0])
    for rounded in _roundings(list(map(instance.masses, names))):
        letters = (tuple(m / n for m, n in zip(row, counts, strict=True)) for row in rounded)
        yield instance.with_objects(dict(zip(names, letters, strict=True)))


def _roundings(rows: Matrix) -> Iterator[Matrix]:
    """Coarsest first. Rounding towards the mean row keeps a mechanism inside its class."""
    rows = [[below(entry) for entry in row] for row in rows]
    mean = mean_row(rows)
    for grid in _GRIDS:
        yield tuple(_filled([_on_grid(x, grid) for x in row]) for row in rows)
    yield tuple(_filled([x if x > _SMALL else _decade(x) for x in row]) for row in rows)
    most = max(len(str(fmpq(entry).q)) for row in rows for entry in row)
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


def softened(instance: Instance, free: Free) -> Iterator[Instance]:
    """With small masses in place of the zeros that make a divergence infinite."""
    given = [name for name in instance.distributions if name not in free.distributions]
    for small in _SOFTENINGS:
        for group in free.groups:
            alike = [*group, *(n for n in given if len(instance[n]) == len(instance[group[0]]))]
            mean = mean_row([instance[name] for name in alike])
            moved = {name: mix(2 * small, mean, instance[name]) for name in reversed(group)}
            yield from (instance.with_objects({name: moved[name]}) for name in moved)
            yield instance.with_objects(moved)
        for name in free.mechanisms:
            *earlier, last = stages_of(instance[name])
            last = tuple(mix(small, mean_row(last), row) for row in last)
            yield instance.with_objects({name: with_stages(instance[name], [*earlier, last])})
