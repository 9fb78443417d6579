"""A trace whose outputs can be listed, as a matrix."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from verify.auditing.samplers.laws.integrals import LEVELS, probability
from verify.auditing.samplers.outputs import Key, key_of, leaves, shown
from verify.auditing.samplers.tracing.marginals import Marginals, rebuilt
from verify.auditing.samplers.tracing.paths import Path
from verify.auditing.samplers.tracing.tracer import Trace
from verify.channel.mechanism import Mechanism
from verify.channel.stochastic import ROUNDING
from verify.model.matrices.peak import binary

MOST_ROUNDING = 1e-6  # a float threshold that is further off than this is simply wrong
_PRECISION = 1e-11  # of an integral, relative to its size
CUT_OFF = "(not followed further)"


class TracedRow(NamedTuple):
    masses: dict[Key, fmpq]
    rounding: float  # how far each may be from the mass that was meant, relative to its size
    precision: float = 0.0  # how far each may be from the true one, relative to its size
    error: float = 0.0  # and how far they may be from it besides, in all
    cut: float = 0.0  # the mass of the paths that were not followed to their end


def outputs_of(path: Path, marginals: Marginals) -> int:
    if path.marginals is None:
        return 1
    counts = Counter(path.marginals.tolist())
    return math.prod(len(marginals.laws[law].masses) ** n for law, n in counts.items())


def weight(path: Path, is_patient: bool) -> tuple[fmpq, float, float]:
    """Its probability, with a relative error and an absolute one."""
    if not path.trees:
        return path.mass, 0.0, 0.0
    for level in range(LEVELS if is_patient else 1):
        with ctx.workprec(96):
            ball = math.prod(
                (probability(tree, level) for tree in path.trees), start=arb(path.mass)
            )
        if ball.rad() < _PRECISION * ball.lower():
            with ctx.workprec(64):
                middle = (+ball.mid()).mid().fmpq()
            return middle, 2 * float(ball.rad() / ball.mid()) + 2**-60, 0.0
    with ctx.workprec(64):
        return (+ball.abs_upper()).abs_upper().fmpq(), 0.0, 4 * float(ball.rad()) + 1e-300


def _spread(path: Path, marginals: Marginals) -> Iterator[tuple[Key, Any]]:
    if path.marginals is None:
        yield path.key, 1
    elif path.layout is None:
        yield from marginals.laws[path.marginals[0]].masses.items()
    else:
        for parts in product(*(marginals.laws[law].masses.items() for law in path.marginals)):
            output = rebuilt(path.layout, (marginals.values[key] for key, _ in parts))
            yield key_of(output), math.prod(mass for _, mass in parts)


def row_of(trace: Trace, index: int) -> TracedRow:
    """What was cut off becomes an output that only this input gives, which is the worst case."""
    masses: dict[Key, Any] = {}
    rounding = precision = error = cut = 0.0
    for path in (path for path in trace.rows[index] if not path.is_tie):
        mass, relative, absolute = weight(path, not trace.has_tails)
        spread = [(f"{CUT_OFF} #{index}", 1)] if path.is_cut else _spread(path, trace.marginals)
        for key, share in spread:
            masses[key] = masses[key] + mass * share if key in masses else mass * share
        parts = () if path.marginals is None else path.marginals.tolist()
        rounding = max(
            rounding, path.rounding + sum(trace.marginals.laws[i].rounding for i in parts)
        )
        precision, error = max(precision, relative), error + absolute
        cut += float(mass) * path.is_cut
    floats = max(path.error for path in trace.rows[index])
    ties = (path for path in trace.rows[index] if path.is_tie and not path.is_cut)
    if any(key not in masses for path in ties for key, _ in _spread(path, trace.marginals)):
        masses[f"{CUT_OFF} on a tie #{index}"], cut = binary(floats), cut + floats
    return TracedRow(masses, rounding, precision, error + floats, cut)


def as_mechanism(rows: Sequence[TracedRow], inputs: Any = None) -> tuple[Mechanism, list[Key]]:
    keys = sorted({key: None for row in rows for key in row.masses}, key=_place)
    totals = [sum(row.masses.values()) for row in rows]
    allowed = (2 * (row.precision + row.error + row.cut) for row in rows)
    if any(abs(float(total - 1)) > most for total, most in zip(totals, allowed, strict=True)):
        raise ArithmeticError("the paths' probabilities do not sum to 1")
    scaled = (
        row.masses if total == 1 else {key: mass / total for key, mass in row.masses.items()}
        for row, total in zip(rows, totals, strict=True)
    )
    precision = max(row.precision for row in rows)
    rounding = min(max(row.rounding for row in rows), MOST_ROUNDING) + 2 * precision
    matrix = [[masses.get(key, 0) for key in keys] for masses in scaled]
    mechanism = Mechanism(
        matrix, inputs, _labels(keys), rounding=rounding and max(rounding, ROUNDING)
    )
    mechanism.table.is_enclosure = precision > 0
    return mechanism, keys


def _place(key: Key) -> list[tuple[int, Any]]:
    """Columns go in the order of their numbers, and then of their text."""
    return [(0, x) if isinstance(x, int | float) else (1, repr(x)) for x in leaves(key)]


def _labels(keys: Sequence[Key]) -> Sequence[Hashable]:
    """The outputs' plain values if those tell them apart, and otherwise their text."""
    plain = [values[0] if len(values := leaves(key)) == 1 else tuple(values) for key in keys]
    for labels in (plain, list(map(shown, keys))):
        if all(isinstance(x, Hashable) for x in labels) and len(set(labels)) == len(keys):
            return labels
    return [f"{shown(key)} #{i}" for i, key in enumerate(keys)]
