"""A linear program in HiGHS that grows between solves, each of which starts from the last."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import highspy
import numpy as np

from verify.model.matrices.entries import Floats

_LEAST_SECONDS = 0.25  # so that a small program is solved even when the time is up
_OPTIONS = {
    "output_flag": False,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
    "presolve": "off",
    "simplex_scale_strategy": 0,  # the programs come scaled
}
_GROWING = {"simplex_strategy": 4}  # the primal method: new columns keep a vertex feasible
_ZOOM = 4096.0
_REFINEMENTS = 6


class Solved(NamedTuple):
    value: float
    values: Floats
    duals: Floats


class Sparse(NamedTuple):
    """Rows or columns, each given by the positions and the values of its entries."""

    starts: Any
    positions: Any
    values: Any

    @staticmethod
    def of(dense: Floats) -> "Sparse":
        lines, positions = np.nonzero(dense)
        starts = np.searchsorted(lines, np.arange(len(dense)))
        return Sparse(starts, positions, dense[lines, positions])

    @property
    def lines(self) -> Any:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=len(self.values)))

    def combined(self, weights: Floats, length: int) -> Any:
        """The weighted sum of the rows."""
        return np.bincount(self.positions, weights[self.lines] * self.values, length)

    def normalised(self) -> tuple["Sparse", Floats]:
        """Each row divided by its largest entry, and those entries."""
        sizes = np.zeros(len(self.starts))
        np.maximum.at(sizes, self.lines, np.abs(self.values))
        sizes[sizes == 0] = 1
        return self._replace(values=self.values / sizes[self.lines]), sizes

    def arguments(self) -> tuple[Any, ...]:
        starts, positions = (np.asarray(x, dtype=np.int32) for x in self[:2])
        return len(positions), starts, positions, np.asarray(self.values, dtype=float)


class Model:
    """Maximises over variables that are at least 0."""

    def __init__(self, growing: bool = False) -> None:
        self.highs = highspy.Highs()
        for option, setting in (_OPTIONS | (_GROWING if growing else {})).items():
            self.highs.setOptionValue(option, setting)
        self.highs.changeObjectiveSense(highspy.ObjSense.kMaximize)

    @property
    def width(self) -> int:
        return int(self.highs.getNumCol())

    @property
    def seconds_spent(self) -> float:
        return float(self.highs.getRunTime())

    def add_rows(self, ends: Any, equal: Any, entries: Sparse | None = None) -> None:
        """Each row is at most its end, or equal to it."""
        ends = np.asarray(ends, dtype=float)
        entries = entries or Sparse(np.zeros(len(ends)), [], [])
        self.highs.addRows(len(ends), np.where(equal, ends, -np.inf), ends, *entries.arguments())

    def add_columns(self, gains: Sequence[float] | Floats, entries: Sparse | None = None) -> None:
        size = len(gains)
        entries = entries or Sparse(np.zeros(size), [], [])
        limits = np.zeros(size), np.full(size, np.inf)
        self.highs.addCols(size, np.asarray(gains, dtype=float), *limits, *entries.arguments())

    def solve(self, seconds: float) -> Solved | None:
        """What HiGHS takes for optimal, if anything."""
        limit = self.seconds_spent + max(seconds, _LEAST_SECONDS)
        self.highs.setOptionValue("time_limit", limit)
        self.highs.run()
        unsure = highspy.HighsModelStatus.kUnknown  # optimal, but not to our tolerances
        if self.highs.getModelStatus() not in (highspy.HighsModelStatus.kOptimal, unsure):
            return None
        solution = self.highs.getSolution()
        values, duals = np.array(solution.col_value), np.array(solution.row_dual)
        is_finite = np.isfinite(values).all() and np.isfinite(duals).all()
        return Solved(self.highs.getObjectiveValue(), values, duals) if is_finite else None

    def duals_so_far(self) -> Floats:
        """The dual simplex method has a bound at every step, even if it is stopped."""
        return np.nan_to_num(np.array(self.highs.getSolution().row_dual), posinf=0, neginf=0)

    def polished(self, solved: Solved, seconds: float) -> Solved:
        """Go on from that vertex with every end magnified, as the tolerance cannot go lower."""
        program, basis = self.highs.getLp(), self.highs.getBasis()
        program.row_lower_ = _ZOOM * np.array(program.row_lower_)
        program.row_upper_ = _ZOOM * np.array(program.row_upper_)
        self.highs.passModel(program)
        self.highs.setBasis(basis)
        closer = self.solve(seconds)
        return (
            Solved(closer.value / _ZOOM, closer.values / _ZOOM, closer.duals) if closer else solved
        )

    def refined(self, duals: Floats, slopes: Callable[[Floats], Floats]) -> Floats:
        """Duals at which the basic variables' slopes vanish: long chains of rows lose digits."""
        basic, best, least = np.array(self.highs.getBasicVariables()[1]), duals, np.inf
        for _ in range(_REFINEMENTS):
            residual = np.where(basic >= 0, slopes(duals)[np.maximum(basic, 0)], 0)
            if not 0 < (size := np.abs(residual).max()) < least:
                break
            step = self.highs.getBasisTransposeSolve(residual / size)[1]
            best, least, duals = duals, size, duals + size * np.array(step)
        return best
