"""What `worst` finds at given values of the parameters."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache

import numpy as np
from scipy.stats import norm

import verify
from verify.language.parser import parse_expression
from verify.language.reader import read_objective
from verify.results.worst import WorstCase

_CELL, _REACH = 1 / 16, 7
_INSIDE = 1 - 1e-5  # of the shift, so that rounding does not take the pair out of its class


def value_at(formula: str, point: Mapping[str, str]) -> float:
    values = {name: parse_expression(value) for name, value in point.items()}
    return float(verify.worst_case(parse_expression(formula).substitute(values).text))


def fixing(measure: str, given: Sequence[str], point: Mapping[str, str]) -> tuple[str, ...]:
    """The hypotheses, and equations for the parameters that they leave free."""
    free = read_objective(measure, given, {}).parameters
    return *dict.fromkeys(given), *(f"{name} == {point[name]}" for name in free)


@cache
def worst(measure: str, given: tuple[str, ...], seconds: float) -> WorstCase:
    return verify.worst_case(measure, given, seconds=seconds)


def _tail(z: float) -> Fraction:
    return Fraction(norm.sf(z)) if z > 0 else 1 - Fraction(norm.sf(-z))


def on_a_gaussian_pair(measure: str, given: Sequence[str], shift: float) -> float:
    """The search has few outputs, so it is offered a pair with hundreds, which it checks."""
    edges = np.arange(-_REACH, _REACH + shift, _CELL)
    tails = (map(_tail, edges - mean) for mean in (0, shift * _INSIDE))
    rows = [list(-np.diff([Fraction(1), *tail, Fraction(0)])) for tail in tails]
    return float(verify.worst_case(measure, given, K=rows, seconds=20).lower)
