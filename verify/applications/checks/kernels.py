"""Checks of the results on one kernel."""

from collections.abc import Iterator
from itertools import product

from flint import fmpq

from verify.applications.checks.trials import Bound, Check, Trial
from verify.applications.integral import integral_bound
from verify.arithmetic.balls import ball
from verify.language.vocabulary import QUANTITIES
from verify.model.channels import push
from verify.model.divergences import Vector

CHANNELS = (
    [[fmpq(4, 5), fmpq(1, 5)], [fmpq(1, 5), fmpq(4, 5)]],
    [[fmpq(1, 2), fmpq(1, 2)], [fmpq(0), fmpq(1)]],
    [[fmpq(x, 20) for x in row] for row in ([14, 5, 1], [2, 12, 6], [1, 3, 16])],
)


def _distributions(letters: int, parts: int, least: int) -> list[Vector]:
    counts = product(range(least, parts + 1), repeat=letters)
    return [[fmpq(x, parts) for x in count] for count in counts if sum(count) == parts]


def _integral(bound: Bound) -> Iterator[Trial]:
    for rows, name in product(CHANNELS, ["KL", "chi2", "H2"]):
        inputs = _distributions(len(rows), 10, 1)
        for p, q in [(inputs[0], inputs[3]), (inputs[-1], inputs[0]), (inputs[4], inputs[5])]:
            truth = ball(QUANTITIES[name].define(push(p, rows), push(q, rows)))
            at = {"divergence": name, "K": rows, "P": p, "Q": q}
            yield Trial(at, truth, bound(name, rows, p, q))


CHECKS = {
    "integral-bound": Check(
        _integral,
        lambda *arguments: integral_bound(*arguments).integral,
        "the output's KL, chi2 and H2 for three small channels",
        is_worst_case=True,
    ),
}
