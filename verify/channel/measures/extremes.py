"""Maximal leakage and Doeblin's coefficient, which add up one entry of each column."""

from verify.arithmetic import total
from verify.model.matrices.columns import Extremes
from verify.model.matrices.entries import ULP, Entries
from verify.model.matrices.peak import Peak, binary


def sum_of_extremes(table: Entries, largest: bool) -> Peak:
    """Of the maxima, e to the maximal leakage. Of the minima, Doeblin's coefficient."""
    outputs, extremes = table.shape[1], Extremes(table, largest)
    if table.prefers_exact:
        value = total(extremes(y)[0] for y in range(outputs))
        return Peak(value, value)
    low, high = table.low(extremes.edges).sum(), table.high(extremes.edges).sum()
    return Peak(binary(low * (1 - outputs * ULP)), binary(high * (1 + outputs * ULP)))
