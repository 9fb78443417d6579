"""The arguments of a measure, read exactly and checked against their domains."""

from dataclasses import replace
from typing import Any

from flint import fmpq

from verify.arithmetic import Number
from verify.channel.entries import exact_value, parameter
from verify.channel.files import Distribution, as_distribution
from verify.channel.labels import Labels, matching
from verify.channel.stochastic import stochastic
from verify.channel.table import Table
from verify.errors import InputError
from verify.model.matrices import columns
from verify.model.matrices.peak import Peak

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


def pml_ratio(table: Table, inputs: Labels, c: Any, prior: Any, exactly: bool = False) -> Peak:
    """e to the pointwise maximal leakage, for a floor c or for one prior."""
    if (c is None) == (prior is None):
        raise InputError("PML needs a floor c or a prior. Give exactly one of them.")
    if prior is None:
        floor = prior_floor(c, len(inputs))
        return (
            columns.floor_ratio(table, floor, exactly)
            if floor != 0
            else columns.largest_ratio(table, exactly)
        )
    masses = check_prior(prior, inputs).masses
    support = [i for i, mass in enumerate(masses) if mass != 0]
    peak = columns.prior_ratio(_only(table, support), [masses[i] for i in support], exactly)
    return replace(peak, rows=tuple(support[i] for i in peak.rows))


def _only(table: Table, rows: list[int]) -> Table:
    """PML is about the inputs that can occur."""
    if len(rows) == table.shape[0]:
        return table
    cells = table.grid.cells[rows] if table.from_floats else [table.grid.cells[i] for i in rows]
    return stochastic(replace(table.grid, cells=cells))


def check_prior(prior: Any, inputs: Labels) -> Distribution:
    found = as_distribution(prior, "prior", inputs)
    order = matching(found.labels, inputs, "entries of the prior", "inputs of the mechanism")
    return Distribution(tuple(found.masses[i] for i in order), inputs, found.notes)
