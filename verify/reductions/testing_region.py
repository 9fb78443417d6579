"""The tests of P against Q that hockey-stick limits leave possible."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.language.syntax import P
from verify.privacy.guarantee import Level
from verify.reductions.facts import EventLimit


def corners(
    limits: Sequence[EventLimit], value: Callable[[Level], Number]
) -> list[tuple[Number, Number]]:
    """The corners (Q(B), P(B)) above the diagonal, in order from (0, 0) to (1, 1).

    E_gamma(P || Q) <= t says y - gamma x <= t for every test (x, y) = (Q(B), P(B)), and
    E_gamma(Q || P) <= t says (1 - x) - gamma (1 - y) <= t. Each cuts the triangle above the
    diagonal by a line that leaves the diagonal whole, as P = Q would break no limit that some
    pair meets. The tests below the diagonal are the
    complements (1 - x, 1 - y).
    """
    zero, one = fmpq(0), fmpq(1)
    path = [(zero, zero), (zero, one), (one, one)]
    for limit in limits:
        gamma, t = value(limit.gamma), value(limit.t)
        if is_infinite(gamma):
            continue
        excesses = [
            (y - gamma * x if limit.first == P else 1 - x - gamma * (1 - y)) - t for x, y in path
        ]
        clipped = [path[0]]
        for (start, before), (end, after) in pairwise(zip(path, excesses, strict=True)):
            if (before > 0 and after < 0) or (before < 0 and after > 0):
                weight = before / (before - after)
                x, y = (u + weight * (v - u) for u, v in zip(start, end, strict=True))
                clipped.append((x, y))
            if after <= 0:
                clipped.append(end)
        path = clipped
    return path
