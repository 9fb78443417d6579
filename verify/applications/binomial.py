"""Binomial tails in ball arithmetic, in about sqrt(n) steps.

FLINT's incomplete beta function gives the same values, many times slower for small n.
"""

from flint import arb, ctx

_SPARE_BITS = 40  # what the logarithms of factorials and a long sum may lose
_STRIDE = 32  # terms between two looks at the remainder


def mass(k: int, n: int, p: arb, q: arb) -> arb:
    """The chance of k successes in n trials. q is 1 - p, given apart as either may be tiny."""
    return arb.bin_uiui(n, k) * p**k * q ** (n - k)


def at_most(k: int, n: int, p: arb, q: arb) -> arb:
    """The chance of at most k successes."""
    if k < 0 or (q.is_zero() and k < n):
        return arb(0)
    if k >= n or p.is_zero():
        return arb(1)
    return 1 - _left_tail(n - k - 1, n, q, p) if k > n * p else _left_tail(k, n, p, q)


def at_least(k: int, n: int, p: arb, q: arb) -> arb:
    return at_most(n - k, n, q, p)


def _left_tail(k: int, n: int, p: arb, q: arb) -> arb:
    """Sum downwards. The ratio of successive terms falls, so a geometric series bounds the rest."""
    total, term, odds = arb(0), mass(k, n, p, q), q / p
    negligible = arb(2) ** (_SPARE_BITS - ctx.prec)
    for j in range(k, -1, -1):
        total += term
        ratio = odds * j / (n - j + 1)
        term *= ratio
        if j % _STRIDE == 0 and ratio < 1 and (rest := term / (1 - ratio)) < total * negligible:
            return total + rest.union(0)
    return total
