"""The worst two letters whose likelihood ratios are a given factor apart."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flint import fmpq
from scipy.optimize import minimize_scalar

from verify.arithmetic import Number, below
from verify.arithmetic.simplest import simplest_between
from verify.errors import Undecidable
from verify.language.evaluate import Scope
from verify.language.syntax import Node, apply, name
from verify.model.divergences import Vector
from verify.reductions.pair_problem.reading import Pair
from verify.reductions.reduction import Value

_ROOM = fmpq(1, 10**9)  # the target is stationary in the odds, so it loses only the square of this


def _with_odds(odds: Number, a: Number) -> tuple[Vector, Vector]:
    return (a * odds / (1 + a * odds), 1 / (1 + a * odds)), (odds / (1 + odds), 1 / (1 + odds))


def within_a_range(
    target: Node, pair: Pair, length: Node, value: Value
) -> Iterator[tuple[Vector, Vector]]:
    with suppress(Undecidable, ArithmeticError, ValueError):
        a = below(value(apply("exp", length)))
        parameters = {key: float(value(name(key))) for key in target.names}

        def loss(log_odds: float) -> float:
            p, q = _with_odds(math.exp(log_odds), float(a))
            masses: dict[str, Any] = {pair[0].text: p, pair[1].text: q}
            return -float(Scope(parameters | masses, lift=float)(target))

        ends = -math.log(a) - 1, 1
        best = minimize_scalar(loss, bounds=ends, options={"xatol": 1e-9}).x
        odds = fmpq(*math.exp(best).as_integer_ratio())
        yield _with_odds(simplest_between(odds * (1 - _ROOM), odds * (1 + _ROOM)), a)
