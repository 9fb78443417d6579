"""Two distributions as their letters (p, q), and products of such pairs, exactly.

Outputs with one likelihood ratio are merged, and those with p = 0 are left out. Neither changes
E_gamma, here or in a product.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from math import prod
from typing import TypeAlias

from flint import fmpq

from verify.arithmetic import INF, Number
from verify.model.factors import count_letters, multiplied

Letters: TypeAlias = tuple[tuple[fmpq, fmpq], ...]  # by rising q / p
Powers: TypeAlias = Sequence[tuple[Letters, int]]  # each factor, and how often it occurs
ALIKE: Letters = ((fmpq(1), fmpq(1)),)


def letters_of(first: Sequence[int], second: Sequence[int]) -> Letters:
    """Of two rows of weights."""
    p_total, q_total = sum(first), sum(second)
    masses: dict[fmpq, int] = Counter()
    for (p, q), count in Counter(zip(first, second, strict=True)).items():
        if p:
            masses[fmpq(q * p_total, p * q_total)] += p * count
    return tuple((fmpq(p, p_total), r * p / p_total) for r, p in sorted(masses.items()))


def exact_cost(powers: Powers) -> int:
    """The number of letters in the product, weighted by the length of their digits."""
    bits = sum(n * max(x.height_bits() for pair in f for x in pair) for f, n in powers)
    return count_letters(powers) * (1 + bits // 2048) ** 2


def likeliest(powers: Powers) -> tuple[Number, fmpq]:
    """The product's largest likelihood ratio, and the probability under p of reaching it."""
    if any(letters[0][1] == 0 for letters, _ in powers):
        return INF, 1 - prod((1 - f[0][0]) ** n for f, n in powers if f[0][1] == 0)
    p, q = (prod(letters[0][side] ** n for letters, n in powers) for side in (0, 1))
    return p / q, p


class ExactProduct:
    """For each gamma, the best event holds the letters of highest likelihood ratio."""

    def __init__(self, powers: Powers) -> None:
        self.letters = sorted(multiplied(powers), key=lambda letter: letter[1] / letter[0])
        self._sums = [[fmpq(0), *accumulate(side)] for side in zip(*self.letters, strict=True)]

    def masses(self, gamma: Number) -> tuple[fmpq, fmpq]:
        """P and Q of the outputs with p > gamma q."""
        size = bisect_left(self.letters, True, key=lambda x: bool(x[0] <= gamma * x[1]))
        return self._sums[0][size], self._sums[1][size]
