"""Two distributions used n times over, with the outcomes counted by type."""

from collections.abc import Sequence
from typing import TypeAlias

from flint import arb

from verify.applications.balls import at_least_once
from verify.model.channels import columns, quaternary
from verify.model.factors import types

# The masses that two distributions give to each letter.
Pair: TypeAlias = Sequence[tuple[arb, arb]]


def quaternary_pair(eps: arb, delta: arb) -> Pair:
    """The two rows of the quaternary mechanism, in balls."""
    return [(arb(p), arb(q)) for p, q in columns(quaternary(eps.exp(), delta))]


def product(pair: Pair, n: int) -> Pair:
    """A pair with the same divergences as the n-fold product.

    Sequences with one likelihood ratio can be merged. So merge those of one type, and all those
    that only one side can produce. With k shared letters that leaves about n^(k-1) outcomes.
    """
    shared = [(p, q) for p, q in pair if not (p.is_zero() or q.is_zero())]
    only_first = at_least_once(sum((p for p, q in pair if q.is_zero()), arb(0)), n)
    only_second = at_least_once(sum((q for p, q in pair if p.is_zero()), arb(0)), n)
    return [(only_first, arb(0)), (arb(0), only_second), *(types(shared, n) if shared else ())]


def hockey_stick(gamma: arb, pair: Pair) -> arb:
    """The model's E_gamma, on balls: a term whose sign is unknown widens the answer."""
    return sum(((p - gamma * q).max(0) for p, q in pair), arb(0))


def symmetric_kl_contraction(pair: Pair) -> arb:
    """eta_KL of the channel with these two rows, if swapping them only renames its outputs.

    It is the maximum over b of b(1 - b) sum (p - q)^2 / (bp + (1 - b)q). That is concave, and
    by the symmetry it is largest at b = 1/2.
    """
    return sum(((p - q) * (p - q) / (p + q) for p, q in pair if not (p + q).is_zero()), arb(0)) / 2
