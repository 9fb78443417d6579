"""A mechanism whose entries are known only by balls, as from rigorous integration."""

from collections.abc import Sequence
from typing import Any

from flint import arb, fmpq

from verify.arithmetic import float_above
from verify.channel.mechanism import Mechanism
from verify.errors import InputError
from verify.model.matrices.entries import MAX_ROUNDING, TINY


def enclosed(rows: Sequence[Sequence[Any]], inputs: Any = None, outputs: Any = None) -> Mechanism:
    """Each entry is an `arb` that is exactly 0 or certainly positive, or a rational.

    The measures are those of the balls' centres. `proved` and `refuted` hold for every stochastic
    matrix inside the balls, and a claim that the balls leave open is `supported`.
    """
    ends = [list(map(_centre_and_radius, row)) for row in rows]
    widest = max(radius / centre for row in ends for centre, radius in row if centre)
    if widest > fmpq(1, 200):
        raise InputError(
            f"An entry is known only to {float_above(widest):.2g} of its size, and the limit is "
            f"{MAX_ROUNDING / 2}. Compute it more precisely."
        )
    totals = [sum(centre for centre, _ in row) for row in ends]
    if any(abs(total - 1) > widest * total for total in totals):
        raise InputError("The balls of a row must hold probabilities that sum to 1. Correct them.")
    centres = [[x / total for x, _ in row] for row, total in zip(ends, totals, strict=True)]
    mechanism = Mechanism(centres, inputs, outputs)
    if widest:  # the factor leaves room for the products of errors
        mechanism.table.rounding = max(1.1 * float_above(widest), TINY)
        mechanism.table.is_enclosure = True
    return mechanism


def _centre_and_radius(entry: Any) -> tuple[fmpq, fmpq]:
    if not isinstance(entry, arb):
        return fmpq(int(entry.numerator), int(entry.denominator)), fmpq(0)
    if not (entry.is_zero() or (entry > 0 and entry.is_finite())):
        raise InputError(f"The entry {entry} must be 0 or positive. Compute it more precisely.")
    return entry.mid().fmpq(), entry.rad().fmpq()
