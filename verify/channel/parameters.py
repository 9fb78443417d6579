"""The arguments of a measure, read exactly and checked against their domains."""

from typing import Any

from flint import fmpq

from verify.arithmetic import Number
from verify.channel.entries import exact_value, parameter
from verify.channel.files import Distribution, as_distribution
from verify.channel.labels import Labels, matching
from verify.channel.table import Table
from verify.checker.audits.leakage import Leakage
from verify.errors import InputError

_NEXT_TO_ONE = 1 + fmpq(1, 10**15)


def hockey_stick_order(divergence: Any) -> Number:
    """gamma, which is 1 for "TV"."""
    try:
        gamma = exact_value(1 if str(divergence) == "TV" else divergence, "gamma")
    except InputError:
        gamma = 0
    if gamma <= 0:
        raise InputError(
            f"The divergence {divergence!r:.40} must be 'TV', 'KL', 'chi2', 'H2' or a number "
            "gamma > 0. Change its value."
        )
    return gamma


def prior_floor(c: Any, inputs: int) -> Number:
    """A float such as 1/7 may be just over the uniform prior that it stands for."""
    uniform = fmpq(1, inputs)
    if isinstance(c, float) and uniform < exact_value(c, "c") <= uniform * _NEXT_TO_ONE:
        return uniform
    return parameter("c", c, high=uniform)


def leakage(table: Table, inputs: Labels, c: Any, prior: Any) -> Leakage:
    """The pointwise maximal leakage for a floor c, or under one prior."""
    if (c is None) == (prior is None):
        raise InputError("PML needs a floor c or a prior. Give exactly one of them.")
    if prior is None:
        return Leakage(table, floor=prior_floor(c, len(inputs)))
    return Leakage(table, prior=check_prior(prior, inputs).masses)


def check_prior(prior: Any, inputs: Labels) -> Distribution:
    found = as_distribution(prior, "prior", inputs)
    order = matching(found.labels, inputs, "entries of the prior", "inputs of the mechanism")
    return Distribution(tuple(found.masses[i] for i in order), inputs, found.notes)
