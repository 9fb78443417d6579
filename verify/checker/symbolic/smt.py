"""Ask z3 whether polynomial conditions have a real solution. Every call has a time limit."""

import re
import time
from collections.abc import Collection, Sequence

import z3
from flint import fmpq, fmpz

from verify.checker.symbolic.logic import FALSE, Logic, numeral
from verify.errors import Undecidable

TRUST = f"z3 {z3.get_version_string()}, for polynomial inequalities over the reals"
_FIRST_SLICE = 0.25  # seconds; the order of the variables matters more than patience does
_MAX_CUTS = 40

Model = dict[int, fmpq]


def variables(condition: Logic) -> set[int]:
    return set(map(int, re.findall(r"x(\d+)", condition)))


def satisfy(
    conditions: Sequence[Logic], integers: Collection[int], deadline: float
) -> Model | None:
    """A solution, with algebraic numbers rounded, or None if z3 proves that there is none.

    Integers are relaxed to reals, and each fractional solution is cut off between its neighbours.
    """
    conditions = list(conditions)
    for _ in range(_MAX_CUTS):
        model = None if FALSE in conditions else _solve(conditions, deadline)
        fractional = [i for i in integers if model and model.get(i, fmpq(0)).q != 1]
        if model is None or not fractional:
            return model
        for i in fractional:
            low = fmpq(model[i].floor())
            conditions.append(f"(or (<= x{i} {numeral(low)}) (>= x{i} {numeral(low + 1)}))")
    raise Undecidable("z3 keeps finding fractional values for a count")


def _solve(conditions: Sequence[Logic], deadline: float) -> Model | None:
    used = sorted(variables(" ".join(conditions)))
    script = "".join(f"(declare-const x{i} Real)" for i in used)
    script += "".join(f"(assert {condition})" for condition in conditions)
    attempt = 0
    while (remaining := deadline - time.monotonic()) > 0:
        solver = z3.With(z3.Tactic("qfnra-nlsat"), shuffle_vars=attempt > 0, seed=attempt).solver()
        solver.set(timeout=int(1000 * min(remaining, _FIRST_SLICE * 1.3**attempt)) + 1)
        solver.from_string(script)
        answer = solver.check()
        if answer == z3.unsat:
            return None
        if answer == z3.sat:
            model = solver.model()
            return {i: _rational(model.eval(z3.Real(f"x{i}"), True)) for i in used}
        attempt += 1
    raise Undecidable("z3 gave no answer within the time limit")


def _rational(value: z3.ExprRef) -> fmpq:
    value = value.approx(40) if z3.is_algebraic_value(value) else value
    return fmpq(*(fmpz(part.as_string()) for part in (value.numerator(), value.denominator())))
