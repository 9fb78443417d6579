"""The simplex method in rational arithmetic, which sees delta = 1e-15 beside e^eps = 1e21."""

from collections.abc import Sequence
from itertools import repeat

from flint import fmpq

from verify.arithmetic import Number, Real, below
from verify.arithmetic.rounding import BITS
from verify.deadline import checkpoint
from verify.errors import Undecidable
from verify.reductions.program import Basis, Program, Solution

_ZERO = fmpq(0)
_SMALL = 4_000  # entries of the constraint matrix
_ARTIFICIAL = -1
_STALL = 20  # degenerate pivots before Bland's rule, which cannot cycle, takes over


class Infeasible(Undecidable):
    """No point satisfies the constraints."""


class _Dictionary:
    """Each basic variable as row[-1] - sum of row[j] * nonbasic[j]; the objectives come last."""

    def __init__(self, rows: list[list[fmpq]], basic: list[int], nonbasic: list[int]) -> None:
        self.rows, self.basic, self.nonbasic = rows, basic, nonbasic

    def pivot(self, leaving: int, entering: int) -> None:
        pivot_row = self.rows[leaving]
        scale, pivot_row[entering] = 1 / pivot_row[entering], fmpq(1)
        entries = [(j, entry * scale) for j, entry in enumerate(pivot_row) if entry]
        for j, entry in entries:
            pivot_row[j] = entry
        for row in self.rows:
            if row is not pivot_row and (factor := row[entering]):
                row[entering] = _ZERO
                for j, entry in entries:
                    row[j] -= factor * entry
        self.basic[leaving], self.nonbasic[entering] = self.nonbasic[entering], self.basic[leaving]

    def maximise(self) -> None:
        """Optimise the last row."""
        costs, stalled = self.rows[-1], 0
        while (entering := self._entering(costs[:-1], stalled >= _STALL)) is not None:
            checkpoint()
            ratios = [
                (row[-1] / row[entering], variable, i)
                for i, (variable, row) in enumerate(zip(self.basic, self.rows, strict=False))
                if row[entering].p > 0
            ]
            if not ratios:
                raise Undecidable("the program is unbounded")
            step, _, leaving = min(ratios)
            stalled = 0 if step else stalled + 1
            self.pivot(leaving, entering)

    def _entering(self, costs: list[fmpq], is_stalled: bool) -> int | None:
        """The improving column of least cost, or by Bland's rule that of the first variable."""
        improving = [j for j, cost in enumerate(costs) if cost.p < 0]
        rule: Sequence[fmpq | int] = self.nonbasic if is_stalled else costs
        return min(improving, key=rule.__getitem__, default=None)

    def make_feasible(self) -> None:
        """Relax the violated rows by one artificial variable, and drive it to 0."""
        worst = min(range(len(self.basic)), key=lambda i: self.rows[i][-1], default=None)
        if worst is None or self.rows[worst][-1] >= 0:
            return
        for i, row in enumerate(self.rows):
            row.insert(0, fmpq(-1 if i < len(self.basic) and row[-1] < 0 else 0))
        self.nonbasic.insert(0, _ARTIFICIAL)
        self.rows.append([fmpq(1)] + [_ZERO] * len(self.nonbasic))
        self.pivot(worst, 0)
        self.maximise()
        if self.rows.pop()[-1] < 0:
            raise Infeasible("the program is infeasible")
        if _ARTIFICIAL in self.basic:
            i = self.basic.index(_ARTIFICIAL)
            self.pivot(i, next(j for j, entry in enumerate(self.rows[i]) if entry))
        column = self.nonbasic.index(_ARTIFICIAL)
        for holder in (self.nonbasic, *self.rows):
            del holder[column]

    def add_column(self, variable: int, entries: dict[int, fmpq], cost: fmpq) -> None:
        """A new variable: it takes entries[s] from each slack s, and `cost` from the objective."""
        through = [(j, entries[s]) for j, s in enumerate(self.nonbasic) if entries.get(s)]
        own = [*(entries.get(s, _ZERO) for s in self.basic), cost]
        for row, start in zip(self.rows, own, strict=True):
            row.insert(-1, sum((row[j] * entry for j, entry in through), start))
        self.nonbasic.append(variable)


class Simplex:
    """A rational program with all but some variables held at 0. More can be let in later."""

    def __init__(self, program: Program, variables: Sequence[str]) -> None:
        # An equation is two inequalities.
        signed = [(c, s) for c in program.constraints for s in ((1, -1) if c.equality else (1,))]
        self.forms = [c.excess if sign > 0 else -c.excess for c, sign in signed]
        self.forms.append(-program.objective)
        self.names = dict(enumerate(variables))
        self.slacks = dict(enumerate(signed, start=len(variables)))
        rows = [
            [*map(fmpq, map(form.coefficients.get, variables, repeat(_ZERO))), -fmpq(form.constant)]
            for form in self.forms
        ]
        self.table = _Dictionary(rows, list(self.slacks), list(self.names))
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
