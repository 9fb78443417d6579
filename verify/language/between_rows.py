"""The largest value of a formula between two rows of a large given matrix, from a few pairs.

A formula of the two rows alone does not depend on the order of the outputs, so pairs with the same
letters are evaluated once. A pair is passed over if a bound on its value has been reached.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from verify.arithmetic import INF, Number, Real, maximum
from verify.arithmetic.rounding import float_above, float_below
from verify.language.syntax import ROWS, Node
from verify.model.leading_pairs import entries_of
from verify.model.matrices import ceilings
from verify.model.matrices.entries import Entries, Floats

if TYPE_CHECKING:
    from verify.language.evaluate import Scope

# By the word, and the number of its arguments.
_CEILINGS: dict[tuple[str, int], Callable[..., Floats]] = {
    ("Dmax", 2): ceilings.max_divergence,
    ("Dmax", 3): ceilings.smooth_max_divergence,
    ("KL", 2): lambda rows: ceilings.renyi(rows, 1),
    ("chi2", 2): ceilings.chi_square,
    ("H2", 2): ceilings.hellinger,
    ("Renyi", 3): ceilings.renyi,
    ("zCDP", 2): ceilings.concentration,
    ("GDP", 2): ceilings.gaussian_shift,
}


def screened(measure: Node, mechanism: Node, scope: "Scope") -> Number | None:
    """None unless the numbers are exact, and the formula's only objects are the rows."""
    matrix = scope.array(mechanism)
    is_exact = all(isinstance(scope.values.get(name), fmpq | Real) for name in measure.names)
    is_of_rows = all(node in ROWS for node in measure.walk() if node.kind)
    if not (is_exact and is_of_rows and (entries := entries_of(matrix))):
        return None
    value, bounds = scope.argument("of two rows", measure), _bounds(measure, entries, scope)
    values, reached, seen = list[Number](), -np.inf, set()
    for x, z in _pairs(entries, bounds):
        if bounds is not None and values and bounds[x, z] <= reached:
            break
        letters = np.sort(entries.codes[x].astype(np.int64) << 32 | entries.codes[z]).tobytes()
        if letters not in seen:
            seen.add(letters)
            values.append(value(matrix[x], matrix[z]))
            reached = reached if bounds is None else max(reached, float_below(values[-1]))
    return maximum(*values)


def _pairs(entries: Entries, bounds: Floats | None) -> Iterator[tuple[int, int]]:
    """Each row with itself too, and the highest bounds first."""
    count = entries.shape[0]
    places = np.arange(count**2) if entries.representatives is None else count * np.arange(count)
    if bounds is not None:
        places = places[np.argsort(-bounds.ravel()[places], kind="stable")]
    return (divmod(place, count) for place in places.tolist())


def _bounds(measure: Node, entries: Entries, scope: "Scope") -> Floats | None:
    """For a sum of the divergences that have ceilings. Each of those is defined on every pair."""
    if measure.op == "+":
        first, second = (_bounds(term, entries, scope) for term in measure.args)
        return None if first is None or second is None else first + second
    ceiling = _CEILINGS.get((measure.op, len(measure.args)))
    rows = tuple(arg for arg in measure.args if arg.kind)
    if ceiling is None or {*rows} != {*ROWS}:
        return None
    numbers = [scope(arg) for arg in measure.args if not arg.kind]
    if not all(0 < x < (1 if measure.op == "Dmax" else INF) for x in numbers):
        return None  # where a value may be minus infinity, or have none
    found = _ceiling(entries, ceiling, *map(float_above, numbers))
    return found if rows == ROWS else found.T


@lru_cache(2)
def _ceiling(entries: Entries, ceiling: Callable[..., Floats], *numbers: float) -> Floats:
    """One question evaluates its formula several times."""
    rows = entries.floats[:, entries.column_max > 0]
    if rows.shape[1] > ceilings.MOST_OUTPUTS or rows.min() < ceilings.LEAST:
        return np.full((len(rows),) * 2, np.inf)
    with np.errstate(all="ignore"):
        return ceiling(rows, *numbers)
