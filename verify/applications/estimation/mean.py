"""Estimating the mean of data in [-1, 1], in squared error."""

from typing import Any

from flint import arb, fmpq

from verify.applications.arguments import positive
from verify.applications.balls import precise
from verify.applications.estimation.limits import (
    MAX_USERS,
    Limits,
    Row,
    constant_rows,
    users_at_least,
)
from verify.applications.estimation.privacy import read_privacy
from verify.applications.rounded import Rounded, nonnegative_below
from verify.arithmetic import Number, below, ceiling
from verify.arithmetic.balls import ball
from verify.channel.entries import whole
from verify.errors import InputError
from verify.results.numbers import brief

_MECHANISMS = "binary: report 1 with chance (1 + l x)/2, for the largest private l, and rescale"
_ERASURE = "\nerasure: report x with chance delta, and rescale"
_GUESS = "\nwhere that risk would exceed 1, answer 0 instead"


def le_cam_rate(users: int, constant: arb) -> arb:
    """min(1/(32 n constant), 1/8): the rate that Le Cam's method gives (reconstructed).

    Take the two laws on {-1, 1} with means -t and t, where t^2 = min(1/(8 n constant), 1/2).
    Their KL is t log((1 + t)/(1 - t)) <= 2t^2/(1 - t^2) <= 4t^2, so the reports are at most 1/2
    apart in TV. The squared error is then at least (t^2/2)(1 - TV) >= t^2/4 under one of them.
    Both have second moment 1, so the bound holds for data of finite variance too.
    """
    return 1 / (32 * users * constant).max(8)


def unbiased_risk(users: int, information: Number) -> Number:
    """The worst risk of the mean of unbiased reports with second moment 1/information, or of 0.

    A binary report, rescaled, is 1/l or -1/l, so its information is l^2. An erasure's is x/delta
    or 0, so its information is delta for data of second moment 1. Mean 0 is the worst case.
    """
    return 1 / (users * information) if users * information > 1 else fmpq(1)


def _users_needed(target: Number, constant: arb) -> float:
    return users_at_least(1 / (32 * ball(target) * constant)) if target < fmpq(1, 8) else 0


def _users_enough(target: Number, information: Number) -> float:
    if target >= 1 or information == 0:
        return 0 if target >= 1 else float("inf")
    return int(ceiling(1 / below(target * information)))


@precise
def mean_risk(
    *, users: Any, eps: Any, delta: Any = 0, c: Any = None, inputs: Any = None, target: Any = None
) -> Limits:
    """The minimax squared error. Under PML the data take `inputs` evenly spaced values."""
    if c is None and inputs is not None:
        raise InputError(f"inputs = {inputs} is only for PML. Give c too, or leave inputs out.")
    privacy, count = read_privacy(eps, delta, c, inputs), whole("users", users, MAX_USERS)
    constants, informations = privacy.constants, (privacy.lean**2, privacy.delta)
    paper, sharp = (nonnegative_below(le_cam_rate(count, constant)) for constant in constants)
    binary, erasure = (Rounded.of(unbiased_risk(count, x), "up") for x in informations)
    rows = constant_rows(privacy, count) | {"risk": Row("risk, by Le Cam", paper, sharp, binary)}
    if erases := privacy.delta > 0:
        rows["erasure_risk"] = Row("risk of erasure", concrete=erasure)
    if target is not None:
        goal = positive("target", target)
        few, fewer = (_users_needed(goal, constant) for constant in constants)
        enough = min(_users_enough(goal, information) for information in informations)
        rows["users_needed"] = Row(f"users for a risk of {brief(goal)}", few, fewer, enough)
    problem = f"the mean of data in [-1, 1]; squared error; {count} users"
    guesses = any(count * x < 1 for x in informations[: 1 + erases])
    described = problem, str(privacy), _MECHANISMS + _ERASURE * erases + _GUESS * guesses
    return Limits("minimax risk", sharp, min(binary, erasure), *described, rows, privacy.notes)
