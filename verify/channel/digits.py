"""Whether the digits that a row was printed with explain how far its sum is from 1."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from verify.channel.numerals import LONG, as_decimal
from verify.model.matrices.entries import Floats


def was_rounded(row: Any, miss: float) -> bool:
    """Whether digits explain a miss: those printed, or the fewest that give the same floats."""
    if digits_explain(row, miss):
        return True
    if None in (shown := list(map(as_decimal, row))):
        return False
    floats = [np.array(shown, dtype=float), as_single(row)]
    return any(x is not None and digits_explain(list(x), miss) for x in floats)


def digits_explain(row: Iterable[Any], miss: float) -> bool:
    """Whether half a unit in the last place of each decimal adds up to more than the miss.

    Programs drop trailing zeros, so every entry counts as printed to the row's most places, or
    to its most significant digits, whichever is coarser. 0.5 and 0.49 do not pass. A miss that
    only equals the allowance passes if all entries are as long, as in 0.666 and 0.333.
    """
    if isinstance(row, np.ndarray) and _places_explain(row, miss):
        return True
    shown = [d for d in map(as_decimal, row) if d is not None]
    lengths = {-int(d.as_tuple().exponent) for d in shown if d}
    places = max(lengths, default=0)
    digits = min(max((len(d.as_tuple().digits) for d in shown), default=0), LONG)
    significant = (d.adjusted() + 1 - (max(digits, 6) if d == 1 else digits) for d in shown if d)
    units = [max(-places, unit) for unit in significant] + [-places] * shown.count(Decimal(0))
    margin = 1.001 if places > 2 and len(lengths) == 1 else 0.999
    return places >= 2 and miss < margin * sum(10.0**unit for unit in units) / 2


def _places_explain(row: Floats, miss: float) -> bool:
    """The usual case, at NumPy's speed: the entries have few enough places."""
    places = int(np.ceil(np.log10(0.999 * len(row) / 2 / miss))) - 1
    return (
        places >= 2
        and np.array_equal(row.round(places), row)
        and not np.array_equal(row.round(1), row)
    )


def as_single(row: Iterable[Any]) -> Floats | None:
    """The float32 numbers that the entries show, in full, at their shortest or to 10 places."""
    if None in (shown := list(map(as_decimal, row))):
        return None
    values = np.array(shown, dtype=float)
    single = values.astype(np.float32)
    agree = (single.astype(str).astype(float) == values) | (abs(single - values) < 6e-11)
    return single if agree.all() else None
