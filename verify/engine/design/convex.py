"""A door for cvxpy users: the privacy constraints, and a way back to an exact mechanism."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from verify.arithmetic import float_above
from verify.arithmetic.binary import exactly
from verify.channel.grid import grid_of
from verify.channel.mechanism import Mechanism
from verify.checker.witness import admit
from verify.engine.design.api import inside
from verify.engine.design.decimals import in_decimals
from verify.engine.design.reading import Request, read_request, require_classes
from verify.engine.design.result import table
from verify.engine.settings import as_hypotheses
from verify.errors import InputError
from verify.language.syntax import K
from verify.model.instance import Instance
from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import Cone
from verify.privacy.cones.divergence import RowDivergence
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.design.privacy import Privacy, classes
from verify.reductions.question import questions
from verify.results.displayed import Result
from verify.results.layout import labelled
from verify.results.numbers import json_float
from verify.solvers.completion import completed
from verify.solvers.design.repair import on_grid, repaired
from verify.solvers.floats import floats

_ROUGHLY = 1e-2  # how far a solver's answer may be from stochastic


def constraints(variable: Any, given: Iterable[str] | str, **values: Any) -> list[Any]:
    """cvxpy constraints that make a matrix, with one row for each input, a private mechanism."""
    import cvxpy as cp

    if not isinstance(variable, cp.Expression) or variable.ndim != 2:
        raise InputError(
            f"The variable is {variable!r:.60}, and it must be a cvxpy matrix. "
            "Write cp.Variable((inputs, outputs))."
        )
    found = [variable >= 0, cp.sum(variable, axis=1) == 1]
    for privacy in _classes(_read(variable.shape, given, values), variable.shape[0]):
        found += (
            _cone(variable, privacy) if isinstance(privacy, Cone) else _pairs(variable, privacy)
        )
    return found


def _cone(matrix: Any, cone: Cone) -> Iterator[Any]:
    import cvxpy as cp

    floor = floats(cone.weights) @ matrix + float(1 - sum(cone.weights)) * cp.min(matrix, axis=0)
    yield float(cone.b) * cp.max(matrix, axis=0) <= floor


def _pairs(matrix: Any, pairs: PairwiseDp | RowDivergence) -> Iterator[Any]:
    import cvxpy as cp

    if pairs.count:
        mine, theirs = (matrix[list(rows)] for rows in zip(*pairs.ordered(), strict=True))
        if pairs.delta:
            excess = cp.maximum(0, *(float(u) * mine + float(v) * theirs for u, v in pairs.lines))
            yield cp.sum(excess, axis=1) <= float(pairs.delta)
        else:
            lines = (floats(line) / float(max(map(abs, line)) or 1) for line in pairs.lines)
            yield from (u * mine + v * theirs <= 0 for u, v in lines)


def _read(
    shape: tuple[int, ...], given: Iterable[str] | str, values: dict[str, Any], rows: Any = None
) -> Request:
    sizes = {"inputs": shape[0], "outputs": shape[1]}
    return read_request("eta_TV(K)", as_hypotheses(given), values | sizes, rows)


def _classes(request: Request, inputs: int) -> tuple[Privacy, ...]:
    question, scope = questions(request.statement)[0], request.statement.scope({})
    require_classes(question)
    return classes(question.facts, lambda node: inside(scope(node)), inputs)


@dataclass(frozen=True, repr=False)
class Repair(Result):
    """`moved` is the largest total variation between a row as it came and as it is.

    With an objective, `before` and `after` are its values, and `cost` is their distance.
    """

    mechanism: Mechanism
    moved: float
    before: float | None = None
    after: float | None = None

    @property
    def cost(self) -> float | None:
        return None if self.before is None or self.after is None else abs(self.after - self.before)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.mechanism.__array__(dtype, copy)

    def to_dict(self) -> dict[str, Any]:
        found = {name: getattr(self, name) for name in ("moved", "before", "after", "cost")}
        numbers = {name: None if x is None else json_float(x) for name, x in found.items()}
        return numbers | {"K": [list(map(str, row)) for row in self.mechanism.rows]}

    def __repr__(self) -> str:
        change = None if self.cost is None else f"from {self.before:.12g} to {self.after:.12g}"
        heading = f"made private by moving the rows by up to {self.moved:.3g} in total variation"
        return labelled(heading, [("objective", change), ("mechanism", table(self.mechanism))])


def make_private(
    matrix: Any,
    given: Iterable[str] | str,
    *,
    objective: Any = None,
    decimals: int | None = None,
    **values: Any,
) -> Repair:
    """An exactly private mechanism near a solver's answer: an array, or the solved variable.

    `objective` is a function of an array, or with a variable a cvxpy problem or expression.
    With `decimals`, the entries have that many places, and are saved as plain decimals.
    """
    is_variable = hasattr(matrix, "is_affine")
    if is_variable and matrix.value is None:
        raise InputError("The variable has no value. Solve the problem first.")
    grid = grid_of(matrix.value if is_variable else matrix, "the matrix")
    if isinstance(matrix, Mechanism):
        grid = replace(grid, row_labels=matrix.inputs, column_labels=matrix.labels)
    answer = _nearly_stochastic(grid.cells)
    request = _read(answer.shape, given, values, grid.row_labels)
    rows = repaired(on_grid(answer), _classes(request, len(answer)))
    admit(request.statement, completed(request.statement, Instance({K.text: rows})))
    mechanism = Mechanism(rows, request.inputs, grid.column_labels)
    if decimals is not None:
        mechanism = in_decimals(mechanism, request.statement, decimals)
    pairs = zip(mechanism.rows, answer.tolist(), strict=True)
    moved = max(sum(abs(x - exactly(y)) for x, y in zip(*pair, strict=True)) for pair in pairs) / 2
    ends = [] if objective is None else [answer, np.asarray(mechanism)]
    return Repair(mechanism, float_above(moved), *(_value(objective, matrix, x) for x in ends))


def _nearly_stochastic(cells: Any) -> Floats:
    try:
        answer = floats(cells)
    except (TypeError, ValueError) as error:
        raise InputError(f"The matrix must hold numbers: {error}. Correct it.") from error
    fits = (np.abs(answer.sum(axis=1) - 1) <= _ROUGHLY) & (answer.min(axis=1) >= -_ROUGHLY)
    for row in np.flatnonzero(~fits)[:1]:
        raise InputError(
            f"Row {row + 1} sums to {answer[row].sum():.6g} and its least entry is "
            f"{answer[row].min():.6g}. Each row must be within {_ROUGHLY} of a distribution. "
            "Give one row for each input, and solve with verify.constraints."
        )
    return answer


def _value(objective: Any, variable: Any, at: Floats) -> float:
    if callable(objective):
        return float(objective(at))
    expression = getattr(objective, "objective", objective)
    if not hasattr(expression, "variables") or not hasattr(variable, "save_value"):
        raise InputError(
            f"The objective is {objective!r:.60}. Give a function of an array, or give the cvxpy "
            "variable as the matrix and its problem as the objective."
        )
    solved = variable.value
    try:
        variable.save_value(at)
        return float(expression.value)
    finally:
        variable.save_value(solved)
