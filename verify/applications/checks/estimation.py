"""Checks of the lower bounds on risk: none may exceed the risk of a private procedure."""

from collections.abc import Iterator
from functools import partial

from flint import arb, fmpq

from verify.applications.checks.trials import Bound, Check, Trial, entry
from verify.applications.estimation import bernoulli
from verify.applications.estimation.bayes import bayes_risk
from verify.applications.estimation.mean import mean_risk
from verify.arithmetic import Number, log
from verify.model.channels import dot, quaternary
from verify.model.divergences import Matrix

_HALF = fmpq(1, 2)
_SUMMARY_CONSTANT = fmpq(1, 10**4)


def _bayes(bound: Bound) -> Iterator[Trial]:
    for a, delta, users in [
        (fmpq(1), fmpq(1, 100), 1),
        (fmpq(11, 10), fmpq(1, 10**4), 20),
        (fmpq(30), fmpq(0), 8),
    ]:
        lean = 1 - 2 * (1 - delta) / (1 + a)
        at = {"eps": log(a), "delta": delta, "users": users}
        yield Trial(at, bernoulli.binary_risk(users, lean), bound(**at))


def _worst_mean_risk(rows: Matrix, users: int) -> arb:
    """Of the unbiased linear estimate from a quaternary mechanism, for data in [-1, 1].

    Each user rounds to -1 or 1 without bias. A report's score has one second moment under both
    rows, so the risk is largest at mean 0, where it is that moment over n.
    """
    scores = [(p - q) / (p + q) if p + q else fmpq(0) for p, q in zip(*rows, strict=True)]
    gain = dot(rows[0], scores)
    return arb(dot(rows[0], [(score / gain) ** 2 for score in scores]) / users)


def _mean(bound: Bound) -> Iterator[Trial]:
    for a, delta, users in [(3, fmpq(0), 100), (1, fmpq(1, 1000), 10**6), (50, _HALF, 10)]:
        at = {"eps": log(a), "delta": delta, "users": users}
        yield Trial(at, _worst_mean_risk(quaternary(a, delta), users), bound(**at))


def _erasure(bound: Bound) -> Iterator[Trial]:
    """Reveal x with chance delta. The mean of x/delta and 0 has risk at most 1/(n delta).

    That holds for all data of second moment at most 1, and the data -1 and 1 attain it.
    """
    for digits in (1, 3, 6):
        delta, users = fmpq(1, 10**digits), 10 ** (2 * digits)
        at = {"eps": 0, "delta": delta, "users": users}
        yield Trial(at, _worst_mean_risk(quaternary(1, delta), users), bound(**at))


def _summary_rate(power: fmpq, eps: Number, delta: fmpq, users: int) -> arb:
    phi = 1 - (1 - delta) * (-arb(eps)).exp()
    return _SUMMARY_CONSTANT * (users * phi * phi).max(1) ** arb(-power)


_BSC = "the exact risk of the private BSC with the posterior median"
_ERASURE = "the exact risk of the erasure mechanism"
_lower = partial(Check, is_lower=True)
CHECKS = {
    "bayes-information": _lower(_bayes, entry(bayes_risk, "mutual_information", "paper"), _BSC),
    "bayes-hockey-stick": _lower(_bayes, entry(bayes_risk, "hockey_stick", "paper"), _BSC),
    "bayes-sharp": _lower(_bayes, lambda **at: bayes_risk(**at).lower, _BSC),
    "mean-le-cam": _lower(
        _mean, entry(mean_risk, "risk", "sharp"), "the exact risk of quaternary mechanisms"
    ),
    "mean-bounded-rate": _lower(_erasure, partial(_summary_rate, fmpq(1)), _ERASURE),
    "mean-variance-rate": _lower(_erasure, partial(_summary_rate, _HALF), _ERASURE),
}
