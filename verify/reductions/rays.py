"""The linear program over the weights of some rays.

A divergence or the mutual information is a sum over the columns of a convex function that is
homogeneous of degree 1, so splitting the columns into rays never lowers it. What is left to choose
is a weight for each ray: the rows must sum to 1, and under LDP each ordered pair of rows has the
budget delta. A ray's largest entry is 1, so no weight exceeds 1.
"""

from collections import defaultdict
from collections.abc import Sequence

from flint import fmpq

from verify.arithmetic import Number
from verify.privacy.cones.ray import Ray, RowPair
from verify.reductions.program import Constraint, Linear, Program

_BUDGET = "LDP of row {} against row {}"


def row_name(x: int) -> str:
    return f"row {x + 1} sums to 1"


def ray_program(
    rays: Sequence[Ray], gains: Sequence[Number], delta: Number, budget_name: str = _BUDGET
) -> Program:
    """Certificates name each budget by `budget_name`, filled with the numbers of its two rows."""
    names = [ray.name for ray in rays]
    constraints = [
        Constraint(row_name(x), Linear(dict(zip(names, row, strict=True)), -1), True)
        for x, row in enumerate(zip(*(ray.entries for ray in rays), strict=True))
    ]
    excesses: dict[RowPair, dict[str, Number]] = defaultdict(dict)
    for ray in rays:
        for pair, excess in ray.excess.items():
            excesses[pair][ray.name] = excess
    for x, z in sorted(excesses):
        label = budget_name.format(x + 1, z + 1)
        constraints.append(Constraint(label, Linear(excesses[x, z], -delta)))
    objective = Linear(dict(zip(names, gains, strict=True)))
    return Program(objective, constraints, dict.fromkeys(names, fmpq(1)))
