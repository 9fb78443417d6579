"""Bounds that the catalogue proves. `run_check` compares one of your own with the verifier."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from flint import arb, fmpq

from verify.applications.checks.descent import described, unit_run
from verify.applications.checks.kernels import CHANNELS
from verify.applications.checks.trials import Bound, Check, Trial, entry
from verify.applications.composition import compose
from verify.applications.descent import renyi
from verify.applications.estimation.privacy import Privacy
from verify.applications.estimation.two_point import two_point_risk
from verify.applications.estimation.users import phi_n
from verify.applications.gaussian import gaussian_delta
from verify.arithmetic import Number, above, below, log
from verify.arithmetic.balls import ball
from verify.channel.mechanism import Mechanism
from verify.engine.api import worst_case
from verify.model.channels import binary_rows, quaternary
from verify.model.divergences import Matrix

_LDP = "ldp(eps, delta)"
_USERS = [(0, fmpq(1, 1000), 1000), (fmpq(1, 100), 0, 5), (1, fmpq(1, 10), 1)]
_USES = [(1, fmpq(1, 1000), 30, 22), (fmpq(1, 2), fmpq(1, 10), 3, 0), (fmpq(1, 3), 0, 200, 40)]


def _truth(objective: str, *given: str, **values: Any) -> arb:
    lower, upper = worst_case(objective, given, **values).bounds
    assert lower is not None
    assert upper is not None
    return ball(below(lower)).union(ball(above(upper)))


def _many_users(bound: Bound) -> Iterator[Trial]:
    for eps, delta, n in _USERS:
        at = {"eps": fmpq(eps), "delta": fmpq(delta), "n": n}
        yield Trial(at, _truth("eta_TV(product(K, times=n))", _LDP, **at), bound(*at.values()))


def _composition(bound: Bound) -> Iterator[Trial]:
    for values in _USES:
        at = dict(zip(("eps", "delta", "n", "total_eps"), values, strict=True))
        yield Trial(at, _truth("eta(e^total_eps, joint(K, times=n))", _LDP, **at), bound(*values))


def _gaussian(bound: Bound) -> Iterator[Trial]:
    for eps, diameter in [(0, 1), (1, 3), (2, fmpq(2, 3)), (3, fmpq(1, 3))]:
        at = {"eps": eps, "diameter": diameter}
        yield Trial(at, _truth("eta(e^eps, K)", "gdp(diameter)", **at), bound(eps, diameter))


def _below_one(bound: Bound) -> Iterator[Trial]:
    for rows, g in product(CHANNELS, [fmpq(2, 5), fmpq(9, 10)]):
        at = {"K": rows, "gamma": g}
        truth = _truth("between_rows(Df(max(g - x, 0), A, B), K)/g", K=rows, g=g)
        yield Trial(at, truth, bound(rows, g))


def _beats_renyi(bound: Bound) -> Iterator[Trial]:
    """The Renyi delta stands where a bound would, and the direct guarantee must stay below it."""
    for step, sigma, eps in product([0.05, 0.1], [3, 10], [2, 8]):
        run = unit_run(100, step, sigma, smoothness=1)
        direct = _truth("eta(e^eps, K)", "gdp(2/sigma)", eps=eps, sigma=sigma)
        kept = _truth("eta(e^eps, K)", "gdp(1/(step*sigma))", eps=eps, sigma=sigma, step=step)
        at = {**described(run), "eps": eps}
        yield Trial(at, direct / (run.steps * (1 - kept)), bound(run, arb(eps)))


def _two_points(bound: Bound, rows: Matrix, gap: fmpq, users: int, **level: Number) -> Trial:
    """The second half of the letters gains what the first loses. The parameters are 1 apart."""
    half = len(rows) // 2
    p = [(1 + gap) / len(rows)] * half + [(1 - gap) / len(rows)] * half
    at: dict[str, Any] = {"n": users, "P": p, "Q": p[::-1], "K": rows}
    risk = _truth("(1 - TV(product(KP, times=n), product(KQ, times=n)))/2", **at)
    return Trial(level | at, risk, bound(p, p[::-1], users=users, **level))


def _le_cam_ldp(bound: Bound) -> Iterator[Trial]:
    for a, delta, gap, users in [(3, 0, 100, 1), (3, 0, 50, 1000), (2, fmpq(1, 10), 10, 12)]:
        rows = quaternary(fmpq(a), fmpq(delta))
        yield _two_points(bound, rows, fmpq(1, gap), users, eps=log(a), delta=fmpq(delta))


def _le_cam_pml(bound: Bound) -> Iterator[Trial]:
    """The mechanism has eta_TV = Xi."""
    rows = binary_rows(*[fmpq(15, 16)] * 5, *[fmpq(1, 16)] * 5)
    for gap, users in [(fmpq(1, 100), 1), (fmpq(1, 50), 400)]:
        yield _two_points(bound, rows, gap, users, eps=log(fmpq(10, 3)), c=fmpq(1, 20))


_worst = partial(Check, truth="the verifier's worst case over the class", is_worst_case=True)
_risk = partial(Check, truth="the exact risk of the best test on private reports", is_lower=True)
CHECKS = {
    "gaussian-kernel": _worst(_gaussian, gaussian_delta),
    "eta-below-one": Check(
        _below_one,
        lambda rows, gamma: Mechanism(rows).contraction(1 / gamma).upper,
        "the verifier's largest divergence between two rows",
    ),
    "sgd-beats-renyi": Check(_beats_renyi, renyi.delta, "the direct guarantee"),
    "many-users": _worst(_many_users, lambda eps, delta, n: phi_n(Privacy(eps, delta), n)),
    "optimal-composition": _worst(_composition, compose),
    "le-cam": _risk(_le_cam_ldp, entry(two_point_risk, "risk", "paper")),
    "le-cam-sharp": _risk(_le_cam_ldp, entry(two_point_risk, "risk", "sharp")),
    "le-cam-pml": _risk(_le_cam_pml, entry(two_point_risk, "risk", "paper")),
}
