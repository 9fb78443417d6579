"""Solve a design program: multipliers for its bound, and an exactly private mechanism."""

from contextlib import suppress
from typing import Any

import numpy as np
from flint import fmpq

from verify.arithmetic import INF
from verify.deadline import time_left
from verify.model.divergences import Matrix
from verify.privacy.cones.cone import LdpCone, PmlCone
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.design.columns import is_listed
from verify.reductions.design.objectives import Divergence, Information, Loss, Variance
from verify.reductions.design.prices import cone_of, has_cone
from verify.reductions.design.task import Designed, DesignProgram
from verify.reductions.program import Basis
from verify.solvers.design import candidates
from verify.solvers.design.ascent import by_tangents
from verify.solvers.design.blocks import best_blocks
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.climbs import by_climbing
from verify.solvers.design.guesses import least_loss
from verify.solvers.design.listed import solve_listed
from verify.solvers.design.prefixes import by_prefixes
from verify.solvers.design.repair import as_rows, repaired
from verify.solvers.design.staircases import best_staircases
from verify.solvers.design.subsets import best_subsets
from verify.solvers.design.variance.solve import least_variance_design

_SECONDS = 10.0  # for a design inside another question


def solve_design(program: DesignProgram, budget: Budget | None = None) -> Designed:
    """The optimum is left unknown: the checker finds both bounds."""
    budget, found = budget or Budget(min(_SECONDS, time_left() / 2)), Found({}, [])
    with np.errstate(all="ignore"):
        if (best := candidates.infinite(program)) is None:
            with suppress(OverflowError, np.linalg.LinAlgError):  # numbers that no float holds
                found = _found(program, budget)
            if program.letters is not None:
                best = candidates.best(program, found.matrices, budget)
    matrix = _for_the_whole(program, best)
    return Designed(INF, {}, found.multipliers, Basis((), ()), matrix=matrix)


def _found(program: DesignProgram, budget: Budget) -> Found:
    if not program.price:
        return solve_listed(program, budget)
    objective, outputs = program.part.objective, program.part.outputs
    if not has_cone(privacy := program.part.classes[0]):
        return Found({}, [])
    cone = cone_of(privacy)
    if isinstance(objective, Variance):
        return least_variance_design(objective, program.part, budget)
    if isinstance(objective, Loss):
        return least_loss(objective, cone, budget)
    if isinstance(privacy, PairwiseDp) and is_listed(program.part):
        return best_staircases(objective, privacy, budget)
    if cone.b == 1:
        return Found({}, [])
    if isinstance(objective, Divergence) and isinstance(cone, LdpCone):
        return best_blocks(objective, cone, outputs, budget)
    if isinstance(objective, Information) and isinstance(cone, LdpCone):
        return best_subsets(objective.p, cone, outputs, budget)
    if isinstance(objective, Information) and isinstance(cone, PmlCone):
        return by_prefixes(objective.p, cone, outputs, budget)
    if isinstance(objective, Information):
        return by_climbing(objective, cone, budget)
    return by_tangents(objective, cone, budget)


def _for_the_whole(program: DesignProgram, matrix: Any) -> Matrix | None:
    if matrix is None or program.letters is None:
        return None
    rows = as_rows(matrix)
    rows = repaired([tuple(rows[letter]) for letter in program.letters], program.whole.classes)
    if isinstance(program.whole.objective, Loss):
        return rows
    used = [column for column in zip(*rows, strict=True) if any(column)]
    used.sort(key=lambda column: column.index(max(column)))
    return list(zip(*used, *[(fmpq(0),) * len(rows)] * (len(used) == 1), strict=True))
