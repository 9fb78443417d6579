"""Mechanisms that attain the largest Dobrushin coefficient under (eps, c)-PML."""

from fractions import Fraction
from typing import Any

import verify
from mechanisms.arguments import count


def _floor(n: int, c: Any) -> Fraction:
    floor = verify.fraction(c, "c")
    if not 0 < floor * n <= 1:
        raise verify.InputError(f"c = {c} must satisfy 0 < c <= 1/{n}. Change its value.")
    return floor


def pml_extremal(n: int, eps: Any, c: Any) -> verify.Mechanism:
    """Half the inputs lean one way and half the other; an odd one out says nothing."""
    n, a = count("n", n), verify.exp_below(eps)
    lean = min((a - 1) / (a * (1 - n * _floor(n, c)) + 1), Fraction(1))
    first = [(1 + lean) / 2] * (n // 2) + [(1 - lean) / 2] * (n // 2) + [Fraction(1, 2)] * (n % 2)
    return verify.Mechanism([[v, 1 - v] for v in first])


def pml_two_level(n: int, q: int, eps: Any, c: Any) -> verify.Mechanism:
    """q inputs on one level and the rest on another. It exists if e^eps c max(q, n - q) <= 1."""
    n, a = count("n", n), verify.exp_below(eps)
    q, floor = count("q", q, 1, n - 1), _floor(n, c)
    if a * floor * max(q, n - q) > 1:
        raise verify.InputError(
            f"eps = {eps}, c = {c} and q = {q} break e^eps c max(q, n - q) <= 1, so the two-level "
            "matrix is not stochastic. Use pml_extremal, which exists for all parameters."
        )
    scale = 1 + a * (1 - n * floor)
    first = [a * (1 - floor * q) / scale] * q + [(1 - a * floor * q) / scale] * (n - q)
    return verify.Mechanism([[v, 1 - v] for v in first])
