"""Distributions, and pairs of them at an exact distance."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from hypothesis import strategies as st

from verify.strategies import arguments
from verify.strategies.parameters import probabilities, sizes

Distribution: TypeAlias = tuple[Fraction, ...]


def spread(draw: st.DrawFn, letters: Sequence[int], size: int) -> list[Fraction]:
    """A distribution on some of `size` letters: often a point mass, or on few of them."""
    weights = [0] * size
    if draw(st.booleans()):
        for letter in letters:
            weights[letter] = draw(st.integers(0, 9))
    weights[draw(st.sampled_from(letters))] += 1
    total = sum(weights)
    return [Fraction(weight, total) for weight in weights]


def split(draw: st.DrawFn, size: int) -> tuple[list[int], list[int]]:
    """The letters as two groups, neither of them empty."""
    chosen = draw(st.integers(1, 2**size - 2))
    inside = [i for i in range(size) if chosen >> i & 1]
    return inside, [i for i in range(size) if not chosen >> i & 1]


def distributions(size: Any = None, *, floor: Any = 0) -> st.SearchStrategy[Distribution]:
    """Distributions on `size` letters whose every mass is at least `floor`."""
    letters = arguments.size("size", sizes() if size is None else size)
    return _distributions(letters, arguments.number("floor", floor))


@st.composite
def _distributions(
    draw: st.DrawFn, size: st.SearchStrategy[int], floor: st.SearchStrategy[Fraction]
) -> Distribution:
    n, least = draw(size), draw(floor)
    arguments.require_floor("floor", least, n)
    return tuple(least + (1 - n * least) * mass for mass in spread(draw, range(n), n))


def pairs(
    size: Any = None, t: Any = None, *, gamma: Any = 1
) -> st.SearchStrategy[tuple[Distribution, Distribution]]:
    """(P, Q) with E_gamma(P || Q) exactly t. At gamma = 1 that is the total variation."""
    return _pairs(
        arguments.size("size", sizes() if size is None else size, 2),
        arguments.number("t", probabilities() if t is None else t),
        arguments.number("gamma", gamma, 1, math.inf),
    )


@st.composite
def _pairs(
    draw: st.DrawFn, size: st.SearchStrategy[int], *numbers: st.SearchStrategy[Fraction]
) -> tuple[Distribution, Distribution]:
    t, gamma = map(draw, numbers)
    return pair_across(draw, *split(draw, draw(size)), t, gamma)


def pair_across(
    draw: st.DrawFn, event: Sequence[int], rest: Sequence[int], t: Fraction, gamma: Fraction
) -> tuple[Distribution, Distribution]:
    """P exceeds gamma Q by t in all on the event, and nowhere on the rest: so E_gamma is t.

    Q gives the event a mass s of at most (1 - t)/gamma. The largest s makes the dominant pair.
    """
    n, s = len(event) + len(rest), (1 - draw(probabilities())) * (1 - t) / gamma
    excess, inside, outside = (spread(draw, letters, n) for letters in (event, event, rest))
    q = [s * x + (1 - s) * y for x, y in zip(inside, outside, strict=True)]
    p = [t * x + gamma * s * y for x, y in zip(excess, inside, strict=True)]
    left, even = 1 - t - gamma * s, draw(probabilities())
    unplaced = (1 - even) * left
    for i in rest:  # a share in proportion to Q, and the rest as early as gamma Q allows
        early = min(unplaced, (1 - even) * gamma * q[i])
        p[i], unplaced = even * left * outside[i] + early, unplaced - early
    return tuple(p), tuple(q)
