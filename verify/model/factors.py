"""Independent draws, kept as their factors, with outputs merged where that loses nothing.

Outputs whose columns are proportional can be merged and split again without knowing the input, so
merging them changes no divergence, leakage or information. Such are the sequences of one type, and
all the sequences that only one row can produce.
"""

from collections.abc import Iterator, Sequence
from math import comb, expm1, log1p, prod
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from verify.arithmetic import Number, Real, Symbolic, power
from verify.deadline import checkpoint
from verify.errors import TooLarge
from verify.model.channels import columns
from verify.model.divergences import Matrix, Vector

MAX_LETTERS = 1 << 14
_MAX_BITS = 1 << 23  # of all the letters of one row together

# Matrices with equally many rows, each with the number of its independent copies.
Factors: TypeAlias = Sequence[tuple[Matrix, int]]
# The same by columns.
Powers: TypeAlias = Sequence[tuple[Sequence[Vector], int]]


def raised(mass: Any, n: int) -> Number:
    lacks_operator = isinstance(mass, Real | Symbolic)
    return power(mass, n) if lacks_operator else mass**n


def types(letters: Sequence[Vector], n: int) -> Iterator[Sequence[Any]]:
    """The letters of n independent copies, with the sequences of one type merged."""
    if n == 1 or not letters:
        yield from letters
    elif len(letters) == 1 or n == 0:
        yield tuple(raised(mass, n) for mass in letters[0])
    else:
        weights = [raised(mass, 0) for mass in letters[0]]  # C(n, count) mass^count
        for count in range(n + 1):
            checkpoint()
            for rest in types(letters[1:], n - count):
                yield tuple(w * mass for w, mass in zip(weights, rest, strict=True))
            steps = zip(weights, letters[0], strict=True)
            weights = [w * mass * (n - count) / (count + 1) for w, mass in steps]


def count_types(letters: Sequence[Vector], n: int) -> int:
    return comb(n + len(letters) - 1, n)


def count_letters(powers: Powers) -> int:
    return prod(count_types(*factor) for factor in powers)


def count_bits(powers: Powers) -> int:
    """Roughly, of one mass of the product, where the masses are rational."""
    masses = (
        [x for letter in letters for x in letter if isinstance(x, fmpq)] for letters, _ in powers
    )
    longest = (max((x.height_bits() for x in found), default=0) for found in masses)
    return sum(n * bits for (_, n), bits in zip(powers, longest, strict=True))


def multiplied(powers: Powers) -> list[Sequence[Any]]:
    """The letters of the product of at least one factor."""
    found, *later = (list(types(*factor)) for factor in powers)
    for more in later:
        checkpoint()
        found = [tuple(map(mul, a, b)) for a in found for b in more]
    return found


class Separated(NamedTuple):
    shared: Powers  # the letters that two rows may produce
    alone: Sequence[Number]  # for each row, the chance of drawing a letter that only it produces


def _is_zero(mass: Number) -> bool:
    """A mass that is not plainly 0 is only merged less."""
    return type(mass) in (fmpq, float, int) and mass == 0


def _is_constant(matrix: Matrix) -> bool:
    """Such a factor is noise that anyone can add."""
    return all(type(x) is fmpq and x == column[0] for column in columns(matrix) for x in column)


def at_least_once(chance: Number, n: int) -> Number:
    if isinstance(chance, float):  # 1 - chance would lose a tiny one
        return -expm1(n * log1p(-chance)) if chance < 1 else 1.0
    return chance if n == 1 or _is_zero(chance) else 1 - power(1 - chance, n)


def separated(factors: Factors) -> Separated:
    shared, alone = [], [0 * row[0] for row in factors[0][0]]
    for matrix, n in [f for f in factors if not _is_constant(f[0])] or [(factors[0][0], 1)]:
        letters, own = [], [0 * mass for mass in alone]
        for column in columns(matrix):
            if len(rows := [x for x, mass in enumerate(column) if not _is_zero(mass)]) > 1:
                letters.append(column)
            elif rows:
                own[rows[0]] += column[rows[0]]
        shared.append((letters, n))
        alone = [x + (1 - x) * at_least_once(y, n) for x, y in zip(alone, own, strict=True)]
    return Separated(shared, alone)


def merged(product: Separated) -> Matrix:
    """The rows of the product."""
    shared, alone = product
    if (size := count_letters(shared)) > MAX_LETTERS or size * count_bits(shared) > _MAX_BITS:
        raise TooLarge(f"a product is written out up to {MAX_LETTERS:,} letters of modest length")
    own = [
        tuple(mass if x == y else 0 * mass for y in range(len(alone)))
        for x, mass in enumerate(alone)
        if not _is_zero(mass)
    ]
    return tuple(columns([*(multiplied(shared) if size else ()), *own]))
