"""Between the designed points: walk from the one with the least margin towards a smaller one."""

import math
from itertools import product

from flint import fmpq

from verify.arithmetic import Number, below, is_infinite
from verify.arithmetic.rounding import float_below
from verify.arithmetic.simplest import simplest_near
from verify.checker.evidence import Evidence
from verify.checker.points import Finding
from verify.engine.attempts import try_point
from verify.solvers.points import logarithmic_names
from verify.solvers.search.precision import EXACT

_STEPS = 60
_LARGEST = 1e300  # of a coordinate that floats can move
_TOUCHING = 1e-9  # a margin this small is a corner where the bound is attained


def _margin(finding: Finding | None) -> float:
    """How far the worst case stays below the bound, relative to it."""
    if finding is None or is_infinite(finding.bound) or below(finding.bound) == 0:
        return math.inf
    return float_below(-finding.excess / abs(below(finding.bound)))


def narrow_the_margin(evidence: Evidence, goal: int) -> None:
    """Every point that this tries is one more finding, for the claim or against it."""
    question = evidence.questions[goal]
    axes = [c for c in question.coordinates if c not in evidence.statement.integers]
    slack = [finding for finding in evidence.at(goal) if _TOUCHING < _margin(finding) < math.inf]
    if not axes or not slack:
        return
    exponents, best = logarithmic_names(question), min(slack, key=_margin)
    step, left = 0.5, _STEPS
    while left > 0 and evidence.is_supported(goal) and not evidence.counterexample:
        start = best
        for axis, sign in product(axes, (1, -1)):
            point = best.point
            if 0 < abs(value := float_below(point[axis])) < _LARGEST:
                moved = _moved(value, sign * step, axis in exponents)
                found = try_point(evidence, goal, {**point, axis: moved})
                best = found if found and _margin(found) < _margin(best) else best
            left -= 1
        step = step / 3 if best is start else step


def _moved(value: float, step: float, is_exponent: bool) -> Number:
    """About value e^step, as a short number."""
    tolerance = fmpq(1, math.ceil(20 / abs(step)))
    moved = simplest_near(EXACT.number(value * math.exp(step)), tolerance)
    return EXACT.exponent(float(moved)) if is_exponent and moved < 40 else moved
