"""The simplex method. In rational arithmetic it sees delta = 1e-15 beside e^eps = 1e21.

In floats it only guesses a basis.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from flint import fmpq

from verify.arithmetic import Number, Real, below
from verify.arithmetic.rounding import BITS
from verify.deadline import checkpoint
from verify.errors import Undecidable
from verify.reductions.program import Basis, Linear, Program, Solution

_SMALL = 4_000  # entries of the constraint matrix
_ARTIFICIAL = -1
_STALL = 20  # degenerate pivots before Bland's rule, which cannot cycle, takes over


class Infeasible(Undecidable):
    """No point satisfies the constraints."""


class Arithmetic(NamedTuple):
    number: Callable[[Any], Any]
    tolerance: Any  # a smaller entry counts as 0
    most_pivots: float


RATIONALS = Arithmetic(fmpq, fmpq(0), math.inf)
FLOATS = Arithmetic(float, 1e-11, 500)  # where rounding can make even Bland's rule cycle


class _Dictionary:
    """Each basic variable as row[-1] - sum of row[j] * nonbasic[j]; the objectives come last."""

    def __init__(
        self, rows: list[list[Any]], basic: list[int], nonbasic: list[int], arithmetic: Arithmetic
    ) -> None:
        self.rows, self.basic, self.nonbasic = rows, basic, nonbasic
        number, self.tolerance, self.pivots_left = arithmetic
        self.zero, self.one = number(0), number(1)

    def pivot(self, leaving: int, entering: int) -> None:
        pivot_row = self.rows[leaving]
        scale, pivot_row[entering] = 1 / pivot_row[entering], self.one
        entries = [(j, entry * scale) for j, entry in enumerate(pivot_row) if entry]
        for j, entry in entries:
            pivot_row[j] = entry
        for row in self.rows:
            if row is not pivot_row and (factor := row[entering]):
                row[entering] = self.zero
                for j, entry in entries:
                    row[j] -= factor * entry
        self.basic[leaving], self.nonbasic[entering] = self.nonbasic[entering], self.basic[leaving]
        self.pivots_left -= 1

    def maximise(self) -> None:
        """Optimise the last row."""
        costs, tolerance, stalled = self.rows[-1], self.tolerance, 0
        while (entering := self._entering(costs[:-1], stalled >= _STALL)) is not None:
            checkpoint()
            ratios = [
                (row[-1] / entry, variable, i)
                for i, (variable, row) in enumerate(zip(self.basic, self.rows, strict=False))
                if (entry := row[entering]) and entry > tolerance
            ]
            if not ratios:
                raise Undecidable("the program is unbounded")
            if self.pivots_left <= 0:
                raise Undecidable("the simplex method does not end")
            step, _, leaving = min(ratios)
            stalled = 0 if step > tolerance else stalled + 1
            self.pivot(leaving, entering)

    def _entering(self, costs: list[Any], is_stalled: bool) -> int | None:
        """The improving column of least cost, or by Bland's rule that of the first variable."""
        if (least := min(costs, default=self.zero)) >= -self.tolerance:
            return None
        if not is_stalled:
            return costs.index(least)
        improving = (j for j, cost in enumerate(costs) if cost < -self.tolerance)
        return min(improving, key=self.nonbasic.__getitem__, default=None)

    def make_feasible(self) -> None:
        """Relax the violated rows by one artificial variable, and drive it to 0."""
        ends = [row[-1] for row in self.rows[:-1]]
        if (least := min(ends, default=self.zero)) >= self.zero:
            return
        for row, end in zip(self.rows, [*ends, self.zero], strict=True):
            row.insert(0, -self.one if end < self.zero else self.zero)
        self.nonbasic.insert(0, _ARTIFICIAL)
        self.rows.append([self.one] + [self.zero] * len(self.nonbasic))
        self.pivot(ends.index(least), 0)
        self.maximise()
        if self.rows.pop()[-1] < -self.tolerance:
            raise Infeasible("the program is infeasible")
        if _ARTIFICIAL in self.basic:
            i = self.basic.index(_ARTIFICIAL)
            self.pivot(i, next(j for j, x in enumerate(self.rows[i]) if abs(x) > self.tolerance))
        column = self.nonbasic.index(_ARTIFICIAL)
        for holder in (self.nonbasic, *self.rows):
            del holder[column]

    def add_column(self, variable: int, entries: dict[int, fmpq], cost: fmpq) -> None:
        """A new variable: it takes entries[s] from each slack s, and `cost` from the objective."""
        through = [(j, entries[s]) for j, s in enumerate(self.nonbasic) if entries.get(s)]
        own = [*(entries.get(s, self.zero) for s in self.basic), cost]
        for row, start in zip(self.rows, own, strict=True):
            row.insert(-1, sum((row[j] * entry for j, entry in through), start))
        self.nonbasic.append(variable)


class Simplex:
    """A rational program with all but some variables held at 0. More can be let in later."""

    def __init__(
        self, program: Program, variables: Sequence[str], arithmetic: Arithmetic = RATIONALS
    ) -> None:
        # An equation is two inequalities.
        signed = [(c, s) for c in program.constraints for s in ((1, -1) if c.equality else (1,))]
        self.forms = [c.excess if sign > 0 else -c.excess for c, sign in signed]
        self.forms.append(-program.objective)
        self.names = dict(enumerate(variables))
        self.slacks = dict(enumerate(signed, start=len(variables)))
        number = arithmetic.number
        rows = [
            [*map(number, coefficients_of(form, variables)), -number(form.constant)]
            for form in self.forms
        ]
        self.table = _Dictionary(rows, list(self.slacks), list(self.names), arithmetic)
        self.table.make_feasible()

    def let_in(self, variable: str) -> None:
        *entries, cost = (fmpq(form.coefficients.get(variable, 0)) for form in self.forms)
        self.names[index := len(self.names) + len(self.slacks)] = variable
        self.table.add_column(index, dict(zip(self.slacks, entries, strict=True)), cost)

    def solve(self) -> Solution:
        """The optimal vertex, reached from the last one."""
        table, names, slacks = self.table, self.names, self.slacks
        table.maximise()
        basic = zip(table.basic, table.rows, strict=False)
        values = {names[k]: row[-1] for k, row in basic if k in names}
        costs = sorted(zip(table.nonbasic, table.rows[-1], strict=False))
        multipliers = {slacks[k][0].name: slacks[k][1] * cost for k, cost in costs if k in slacks}
        basis = Basis(tuple(multipliers), tuple(v for v in names.values() if v in values))
        used = {name: y for name, y in multipliers.items() if y}
        return Solution(table.rows[-1][-1], values, used, basis)


def coefficients_of(form: Linear, variables: Iterable[str]) -> Iterator[Number]:
    return map(form.coefficients.get, variables, repeat(0))


def rounded(value: Number) -> Number:
    """A rational just below, with an absolute error that stays tiny when the number is huge."""
    if type(value) is fmpq:
        return value
    if not isinstance(value, Real) or -1 < value.ball < 1:
        return below(value)
    size = below(value, 8)
    return below(value, BITS + max(size.p.bit_length() - size.q.bit_length(), 0))


def is_small(program: Program) -> bool:
    """Whether the exact method is quick on all of the variables."""
    return len(program.ceilings) * len(program.constraints) <= _SMALL


def simplex(program: Program, variables: Sequence[str]) -> Solution:
    """The optimal vertex of a rational program, with all but `variables` held at 0."""
    return Simplex(program, variables).solve()
