"""Parameters, with the ends of their ranges drawn often."""

from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from verify.channel.entries import exp_below
from verify.strategies.arguments import each, size


def sizes(least: int = 2, most: int = 8) -> st.SearchStrategy[int]:
    return st.integers(least, most)


def _ratios(most: int) -> st.SearchStrategy[Fraction]:
    """Strictly between 0 and 1, shrinking to 1/2."""
    parts = st.integers(1, most)
    return st.builds(lambda first, second: Fraction(first, first + second), parts, parts)


def probabilities() -> st.SearchStrategy[Fraction]:
    """In [0, 1], shrinking to 0."""
    return st.sampled_from([Fraction(0), Fraction(1)]) | _ratios(50)


def deltas() -> st.SearchStrategy[Fraction]:
    """In [0, 1): 0, simple fractions, and powers of ten down to 1e-12."""
    return st.just(Fraction(0)) | _ratios(20) | st.integers(1, 12).map(lambda n: Fraction(1, 10**n))


def epsilons(most: float = 10) -> st.SearchStrategy[float]:
    """Short positive decimals, as floats that `math.exp` takes. They shrink to 1."""
    usual = [eps for eps in (1.0, 2.0, 0.5, 0.1, 3.0, 5.0, 0.01) if eps < most]
    hundredths = st.integers(1, max(int(100 * most), 1)).map(lambda n: min(n / 100, most))
    return st.sampled_from([*usual, float(most)]) | hundredths


def log_epsilons() -> st.SearchStrategy[str]:
    """Formulas such as "log(3)", for which `verify.exp_below` is exact. They shrink to log(2)."""
    return _ratios(30).map(lambda ratio: f"log({1 / ratio})")


def gammas(eps: Any) -> st.SearchStrategy[Fraction]:
    """In [1, e^eps], shrinking to 1."""
    return st.builds(lambda a, ratio: 1 + ratio * (a - 1), each(eps, exp_below), probabilities())


def floors(inputs: Any) -> st.SearchStrategy[Fraction]:
    """The c of (eps, c)-PML, in (0, 1/inputs]."""
    ratios = st.just(Fraction(1)) | _ratios(50)
    return st.builds(lambda n, ratio: ratio / n, size("inputs", inputs), ratios)
