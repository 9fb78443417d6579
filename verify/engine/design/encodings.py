"""The variance of the usual frequency oracles, each with its usual estimator.

Each reports a set of inputs, and estimates from the set's indicator, shifted and scaled to be
unbiased. See Wang, Blocki, Li and Jha, Locally Differentially Private Protocols for Frequency
Estimation (optimised unary encoding), and Ye and Barg, Optimal Schemes for Discrete Distribution
Estimation under Locally Differential Privacy, arXiv 1702.00610 (subset selection).
"""

from collections.abc import Iterator
from math import comb
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import INF, Number, total
from verify.model.channels import columns, dot
from verify.reductions.design.objectives import Variance
from verify.reductions.design.prices import cone_of
from verify.reductions.design.task import Task
from verify.solvers.design.responses import response_levels


class _Inclusion(NamedTuple):
    """The chances that the set holds the user's input, one other, both, and two others."""

    own: fmpq
    other: fmpq
    both: fmpq
    two_others: fmpq


def oracle_variances(variance: Variance, task: Task) -> Iterator[tuple[str, Number, int]]:
    """Each oracle's name, variance and number of outputs. Only randomized response uses delta."""
    k, of = task.inputs, _Sums.of(variance).variance
    own = response_levels([[x] for x in range(k)], task.classes)[0]
    yield "randomized response", of(_subset(k, 1, own)), k
    other = (low := _least_ratio(task, 1)) / (1 + low)
    yield "unary encoding", of(_Inclusion(fmpq(1, 2), other, other / 2, other**2)), 2**k
    owns = ((n, n / (n + (k - n) * _least_ratio(task, n))) for n in range(1, k))
    least, size = min((of(_subset(k, n, own)), n) for n, own in owns)
    yield "subset selection", least, comb(k, size)


def _least_ratio(task: Task, size: int) -> fmpq:
    """How low a column may be outside any set of that size."""
    cones = map(cone_of, task.classes)
    return max(c.lowest(sorted(range(c.inputs), key=c.weights.__getitem__)[:size]) for c in cones)


def _subset(k: int, size: int, own: fmpq) -> _Inclusion:
    pairs = (size - 1) * (size - 2 * own) / ((k - 1) * max(k - 2, 1))
    return _Inclusion(own, (size - own) / (k - 1), own * (size - 1) / (k - 1), pairs)


class _Sums(NamedTuple):
    """Sums of W^T W over the same four kinds of entry, for an input drawn from the prior."""

    own: fmpq
    other: fmpq
    both: fmpq
    two_others: fmpq

    @staticmethod
    def of(variance: Variance) -> "_Sums":
        sums = list(map(total, columns(variance.answers)))
        squares = [dot(row, row) for row in variance.answers]
        own = dot(variance.p, squares)
        both = 2 * (dot(variance.p, [dot(row, sums) for row in variance.answers]) - own)
        return _Sums(own, total(squares) - own, both, dot(sums, sums) - total(squares) - both)

    def variance(self, chances: _Inclusion) -> Number:
        own, other = chances[:2]
        independent = own**2, other**2, own * other, other**2
        spread = dot(self, chances) - dot(self, independent)
        return spread / (own - other) ** 2 if own != other else INF
