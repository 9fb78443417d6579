"""Multipliers for a program whose entries vary over a box.

They are those of the optimal basis at the centre, continued to second order so that the basic
variables keep a reduced cost of 0.
"""

import math
from collections.abc import Mapping, Sequence

from flint import arb, fmpq, fmpq_mat

from verify.arithmetic import Number
from verify.arithmetic.binary import exactly
from verify.checker.boxes.margin import Varying
from verify.checker.boxes.taylor import Frame, Taylor, ball, pairs
from verify.errors import Undecidable
from verify.reductions.program import Program
from verify.solvers.linear import solve

_DIGITS = 40  # binary, of a multiplier
_ZERO = fmpq(0)


def dyadic(value: float | arb) -> fmpq:
    if not math.isfinite(value := float(value)):
        raise Undecidable("a program with an entry that is not finite")
    return exactly(value)


def varying_multipliers(program: Program, frame: Frame) -> Varying:
    centre = program.map(_at_centre)
    solution = solve(centre)
    active, free = solution.basis
    forms = {constraint.name: constraint.excess for constraint in centre.constraints}
    matrix = [[forms[name].coefficients.get(v, _ZERO) for name in active] for v in free]
    rows = {name: [solution.multipliers.get(name, _ZERO)] for name in active}
    for count in (frame.offsets, len(pairs(frame.offsets))):  # the linear terms, then the others
        drift = _drift(program, rows, frame)
        start = len(next(iter(rows.values()), [0])) - 1
        right = [[_term(drift.get(v), k) for k in range(start, start + count)] for v in free]
        for row, terms in zip(rows.values(), _solved(matrix, right), strict=False):
            row += terms
    equations = {name for name, _, equality in program.constraints if equality}
    return {n: _usable(row, frame, n in equations) for n, row in rows.items() if any(row)}


def _at_centre(entry: Number) -> fmpq:
    if isinstance(entry, int | fmpq):
        return fmpq(entry)
    return dyadic(entry.centre if isinstance(entry, Taylor) else ball(entry))


def _term(entry: Number | None, index: int) -> fmpq:
    return dyadic(entry.terms[index]) if isinstance(entry, Taylor) else _ZERO


def _padded(row: Sequence[fmpq], frame: Frame) -> list[fmpq]:
    return [*row, *[_ZERO] * (1 + frame.size - len(row))]


def _drift(program: Program, rows: Varying, frame: Frame) -> Mapping[str, Number]:
    """The reduced costs, with the terms of the multipliers that are known so far."""
    weights = {
        name: frame.polynomial(_padded(row, frame)) if any(row[1:]) else row[0]
        for name, row in rows.items()
    }
    return program.lagrangian(weights).coefficients


def _solved(matrix: list[list[fmpq]], right: list[list[fmpq]]) -> list[list[fmpq]]:
    try:
        solved: list[list[fmpq]] = fmpq_mat(matrix).solve(fmpq_mat(right)).tolist()
    except (ValueError, ZeroDivisionError):
        return []
    return solved


def _usable(row: Sequence[fmpq], frame: Frame, any_sign: bool) -> list[fmpq]:
    """Short, on one binary scale so that balls add them exactly, and of the right sign."""
    scale = fmpq(2) ** (_DIGITS - math.frexp(max(map(abs, row)))[1])
    centre, *terms = ((x * scale).round() / scale for x in _padded(row, frame))
    return [centre if any_sign else max(centre, sum(map(abs, terms), _ZERO)), *terms]
