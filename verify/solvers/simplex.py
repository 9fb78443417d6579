"""The simplex method in rational arithmetic, which sees delta = 1e-15 beside e^eps = 1e21."""

from collections.abc import Sequence

from flint import fmpq

from verify.errors import Undecidable
from verify.reductions.program import Basis, Program, Solution

_ZERO = fmpq(0)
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
        while improving := [j for j in range(len(self.nonbasic)) if costs[j] < _ZERO]:
            rule: Sequence[fmpq | int] = costs if stalled < _STALL else self.nonbasic
            entering = min(improving, key=rule.__getitem__)
            ratios = [
                (row[-1] / row[entering], variable, i)
                for i, (variable, row) in enumerate(zip(self.basic, self.rows, strict=False))
                if row[entering] > _ZERO
            ]
            if not ratios:
                raise Undecidable("the program is unbounded")
            step, _, leaving = min(ratios)
            stalled = 0 if step else stalled + 1
            self.pivot(leaving, entering)

    def make_feasible(self) -> None:
        """Relax the violated rows by one artificial variable, and drive it to 0."""
        worst = min(range(len(self.basic)), key=lambda i: self.rows[i][-1])
        if self.rows[worst][-1] >= 0:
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


def simplex(program: Program, variables: Sequence[str]) -> Solution:
    """The optimal vertex of a rational program, with all but `variables` held at 0."""
    # An equation is two inequalities.
    signed = [(c, s) for c in program.constraints for s in ((1, -1) if c.equality else (1,))]
    forms = [c.excess if sign > 0 else -c.excess for c, sign in signed] + [-program.objective]
    rows = [
        [*(fmpq(form.coefficients.get(v, 0)) for v in variables), -fmpq(form.constant)]
        for form in forms
    ]
    width = len(variables)
    table = _Dictionary(rows, list(range(width, width + len(signed))), list(range(width)))
    table.make_feasible()
    table.maximise()
    values = {variables[k]: row[-1] for k, row in zip(table.basic, rows, strict=False) if k < width}
    multipliers = {
        signed[k - width][0].name: signed[k - width][1] * cost
        for k, cost in sorted(zip(table.nonbasic, rows[-1], strict=False))
        if k >= width
    }
    basis = Basis(tuple(multipliers), tuple(v for v in variables if v in values))
    return Solution(rows[-1][-1], values, {n: y for n, y in multipliers.items() if y}, basis)
