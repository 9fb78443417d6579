"""Points of a domain in floating point, at which most false steps show themselves cheaply."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from verify.checker.calculus.domain import Domain
from verify.checker.calculus.formulas import SignCondition
from verify.language.syntax import ZERO
from verify.solvers.calculus.floats import Array, Points, anywhere, distances
from verify.solvers.calculus.shapes import roots

_POINTS, _DRAWS = 400, 3000


def _between(random: np.random.Generator, low: Array, high: Array) -> Array:
    step, count = distances(random, len(low)), len(low)
    with np.errstate(all="ignore"):
        one_sided = np.where(np.isfinite(low), low + step, high - step)
        unbounded = np.where(np.isfinite(one_sided), one_sided, anywhere(random, count))
        return np.where(np.isfinite(high - low), low + (high - low) * step / (1 + step), unbounded)


def _drawn(
    random: np.random.Generator, points: Points, x: str, on: list[SignCondition], is_whole: bool
) -> Points:
    """The points with values of x, which lie between neighbouring roots of the conditions."""
    cuts = [points(root).value for condition in on for root in roots(condition.formula, x)]
    edges = np.array([np.full(points.count, -np.inf), *cuts, np.full(points.count, np.inf)])
    edges = np.sort(np.where(np.isnan(edges), np.inf, edges), axis=0)
    column = np.full(points.count, np.nan)
    for low, high in pairwise(edges):
        drawn = _between(random, low, high)
        trial = Points({**points.columns, x: np.ceil(drawn) if is_whole else drawn}, points.count)
        is_inside = np.all([trial(c.formula).sign > 0 for c in on], axis=0) & (low < high)
        is_taken = is_inside & (np.isnan(column) | (random.random(points.count) < 0.5))
        column = np.where(is_taken, trial.columns[x], column)
    return Points({**points.columns, x: column}, points.count).where(~np.isnan(column))


@lru_cache(maxsize=64)
def samples(domain: Domain) -> Points:
    """Points strictly inside. The variables are drawn in turn, those with simple bounds first."""
    if any(condition.op == "==" for condition in domain.conditions):
        return Points({}, 0)
    for draws in (_POINTS, _DRAWS):
        random, points = np.random.default_rng(0), Points({}, draws)
        waiting = [c for c in domain.conditions if c.formula.names]
        while waiting:
            x = _next_variable(waiting, set(points.columns))
            ready = [c for c in waiting if set(c.formula.names) <= {*points.columns, x}]
            points = _drawn(random, points, x, ready, x in domain.integers)
            waiting = [c for c in waiting if c not in ready]
        if points.count > _POINTS // 3:
            break
    return points.where(slice(_POINTS))


def seems_false(domain: Domain, condition: SignCondition) -> bool:
    """Whether a sample breaks a condition on a normal form."""
    if not (points := samples(domain)).count:
        return False
    if condition.formula == ZERO:
        return condition.op == ">"
    signs = points.signs(condition.formula)
    return bool(signs) if condition.op == "==" else -1 in signs


def _next_variable(waiting: list[SignCondition], drawn: set[str]) -> str:
    """One for which a remaining condition cannot be solved comes before one for which it can."""
    free = sorted({x for condition in waiting for x in condition.formula.names} - drawn)

    def place(x: str) -> tuple[int, int]:
        own = [c.formula for c in waiting if x in c.formula.names]
        alone = sum(set(formula.names) <= {*drawn, x} for formula in own)
        return -sum(not roots(formula, x) for formula in own), -alone

    return min(free, key=place)
