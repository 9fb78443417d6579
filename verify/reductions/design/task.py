"""A design problem, and the programs that bound it."""

from collections.abc import Sequence
from dataclasses import dataclass

from verify.arithmetic import INF
from verify.model.divergences import Matrix
from verify.reductions.design.objectives import Objective
from verify.reductions.design.privacy import Privacy
from verify.reductions.program import Constraint, Linear, Price, Program, Solution


@dataclass(frozen=True)
class Task:
    objective: Objective
    classes: tuple[Privacy, ...]
    inputs: int
    outputs: int | None  # the most that there may be


@dataclass(frozen=True)
class DesignProgram(Program):
    """A program whose optimum is at least that of `part`, which is at least that of `whole`.

    Input x of the whole is input `letters[x]` of the part, if the part's mechanisms carry over.
    """

    whole: Task
    part: Task
    letters: Sequence[int] | None

    @staticmethod
    def unlisted(
        rows: Sequence[Constraint],
        whole: Task,
        part: Task,
        letters: Sequence[int] | None,
        price: Price,
    ) -> "DesignProgram":
        """No row limits the listed objective, so nothing but `price` can bound it."""
        objective = Linear({"the objective": 1})
        forms = [objective, *(row.excess for row in rows)]
        ceilings = {variable: INF for form in forms for variable in form.coefficients}
        return DesignProgram(objective, rows, ceilings, whole, part, letters, price=price)


@dataclass(frozen=True)
class Designed(Solution):
    """A solution with a mechanism for the whole task."""

    matrix: Matrix | None = None


def loss_name(x: int) -> str:
    return f"input {x + 1} is no worse than the worst"


WEIGHT = "the outputs are few"
BUDGET = "privacy of {} against {}"
