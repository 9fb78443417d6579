"""Distributions, and pairs of them at an exact distance."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias, cast

from flint import fmpq
from hypothesis import strategies as st

from verify.arithmetic import INF, above, rational
from verify.arithmetic.bisection import bisected
from verify.errors import InputError
from verify.model import divergences
from verify.model.channels import mix
from verify.model.divergences import Term, summed
from verify.results.numbers import to_python
from verify.strategies import arguments
from verify.strategies.parameters import probabilities, sizes

Distribution: TypeAlias = tuple[Fraction, ...]
_HALVINGS = 50
_SMOOTH = {  # each with the largest level that may be asked for
    "KL": (divergences.kl_term, 10),
    "chi2": (divergences.chi2_term, 100),
    "H2": (divergences.hellinger_term, "1.99"),
    "JS": (divergences.jensen_shannon_term, "0.69"),
}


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
    size: Any = None, t: Any = None, *, gamma: Any = 1, divergence: str = "E"
) -> st.SearchStrategy[tuple[Distribution, Distribution]]:
    """(P, Q) with E_gamma(P || Q) exactly t. At gamma = 1 that is the total variation.

    For the divergences KL, chi2, H2 and JS, whose level sets are irrational, it is just below t.
    """
    letters = arguments.size("size", sizes() if size is None else size, 2)
    if divergence == "E" or (divergence == "TV" and gamma == 1):
        level = arguments.number("t", probabilities() if t is None else t)
        return _pairs(letters, level, arguments.number("gamma", gamma, 1, INF))
    if divergence not in _SMOOTH or gamma != 1:
        raise InputError(
            f"divergence = {divergence!r} must be E, which alone takes gamma, or one of "
            f"TV, {', '.join(_SMOOTH)}. Change it."
        )
    term, most = _SMOOTH[divergence]
    usual = probabilities().map(lambda t: t / 2)
    return _smooth_pairs(letters, arguments.number("t", usual if t is None else t, 0, most), term)


@st.composite
def _smooth_pairs(
    draw: st.DrawFn, size: st.SearchStrategy[int], level: st.SearchStrategy[Fraction], term: Term
) -> tuple[Distribution, Distribution]:
    """From a common point towards disjoint supports, the divergence is convex and so rises."""
    n, t = draw(size), rational(draw(level))
    shared, *ends = (spread(draw, letters, n) for letters in (range(n), *split(draw, n)))
    shared = [(n * mass + 1) / (2 * n) for mass in shared]  # with no zero, the rise has no jump

    def is_within(weight: fmpq) -> bool:
        p, q = (list(map(rational, mix(to_python(weight), end, shared))) for end in ends)
        return bool(above(summed(term, p, q)) <= t)

    low = to_python(bisected(is_within, fmpq(0), fmpq(1), _HALVINGS)[0])
    first, second = (cast(Distribution, mix(low, end, shared)) for end in ends)
    return first, second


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
    for i in rest:  # a part in proportion to Q, and the rest as early as gamma Q allows
        early = min(unplaced, (1 - even) * gamma * q[i])
        p[i], unplaced = even * left * outside[i] + early, unplaced - early
    return tuple(p), tuple(q)
