"""(eps, delta)-LDP on a few inputs: all the rays in floating point, of which few are used."""

import numpy as np

from verify.arithmetic.binary import exactly
from verify.model.matrices.entries import Floats
from verify.privacy.cones.pairwise import PairwiseDp, ldp_shapes
from verify.reductions.design.objectives import Separable
from verify.reductions.design.prices import budget_name
from verify.reductions.program import Multipliers
from verify.solvers.approximate import maximised
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.tangents import as_prices, column_terms
from verify.solvers.floats import floats
from verify.solvers.highs import Sparse


def float_rays(ldp: PairwiseDp) -> tuple[Floats, Floats]:
    """The rays as columns, and for each ordered pair of rows their excesses."""
    depths = floats(ldp_shapes(ldp.inputs)).T  # None becomes NaN
    rays, raised = (np.where(depths >= 0, float(ldp.a) ** (n - depths), 0) for n in (0, 1))
    mine, theirs = np.array(list(ldp.ordered())).T
    return rays, np.maximum(rays[mine] - raised[theirs], 0)


def as_multipliers(ldp: PairwiseDp, duals: Floats) -> Multipliers:
    """The prices of the rows come first, and then those of the budgets."""
    budgets = zip(ldp.ordered(), duals[ldp.inputs :], strict=True)
    named = {budget_name(*pair): exactly(y) for pair, y in budgets if y > 0}
    return {**as_prices(duals[: ldp.inputs]), **named}


def best_staircases(objective: Separable, ldp: PairwiseDp, budget: Budget) -> Found:
    rays, excesses = float_rays(ldp)
    gains, rows = column_terms(objective, rays), np.vstack([rays, excesses])
    ends = np.append(np.ones(ldp.inputs), np.full(len(excesses), float(ldp.delta)))
    is_sum = np.arange(len(ends)) < ldp.inputs
    values, duals = maximised(gains, Sparse.of(rows), ends, is_sum, budget.left)
    used = values > 0
    return Found(as_multipliers(ldp, duals), [rays[:, used] * values[used]] if used.any() else [])
