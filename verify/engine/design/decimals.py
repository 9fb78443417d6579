"""Round a private mechanism to short decimals, and keep it in its class."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from flint import fmpq

from verify.channel.mechanism import Mechanism
from verify.channel.numerals import LONG
from verify.checker.witness import admit
from verify.errors import InputError, Rejected
from verify.language.statement import Statement
from verify.language.syntax import K
from verify.model.instance import Instance
from verify.solvers.completion import completed

PLACES = 12
_MOST_MIXED = fmpq(1, 10)
_LEAST_UNITS = 10  # of the last place between two rows; with fewer, rounding erases the difference


def checked_places(places: Any) -> int:
    """Longer decimals do not survive being read as floats."""
    if type(places) is not int or not 2 <= places < LONG:
        raise InputError(
            f"decimals = {places!r:.40} must be a whole number from 2 to {LONG - 1}. Try {PLACES}."
        )
    return places


def in_decimals(mechanism: Mechanism, statement: Statement, places: int) -> Mechanism:
    """Each row sums to exactly 1, and the checker admits the result.

    Plain rounding breaks the constraints that an optimum meets with equality. So the mechanism is
    first mixed with a constant one, by a weight that grows until the rounded entries pass.
    """
    scale = 10 ** checked_places(places)
    used = [any(column) for column in zip(*mechanism.rows, strict=True)]
    constant = [fmpq(int(is_used), sum(used)) for is_used in used]
    spread = np.ptp(np.asarray(mechanism), axis=0).max()
    is_too_coarse = 0 < spread * scale < _LEAST_UNITS
    for weight in () if is_too_coarse else _weights(fmpq(sum(used), scale)):
        units = [
            _apportioned([x + weight * (c - x) for x, c in zip(row, constant, strict=True)], scale)
            for row in mechanism.rows
        ]
        rows = tuple(tuple(fmpq(n, scale) for n in row) for row in units)
        try:
            admit(statement, completed(statement, Instance({K.text: rows})))
        except Rejected:
            continue
        cells = [[Decimal(f"{n}e-{places}") for n in row] for row in units]
        return Mechanism(cells, mechanism.inputs, mechanism.outputs)
    raise InputError(
        f"With {places} decimals, no mechanism near this one is in its class. Ask for more of them."
    )


def _weights(weight: fmpq) -> Iterator[fmpq]:
    yield fmpq(0)
    while weight <= _MOST_MIXED:
        yield weight
        weight *= 4


def _apportioned(row: Sequence[fmpq], total: int) -> list[int]:
    """Whole numbers in those proportions. The largest remainders are rounded up."""
    units = [int((x * total).floor()) for x in row]
    by_remainder = sorted(range(len(row)), key=lambda y: units[y] - row[y] * total)
    for y in by_remainder[: total - sum(units)]:
        units[y] += 1
    return units
