"""The law of each symbolic scalar in an output, given the path that led to it."""

from typing import Any

import numpy as np

from verify.auditing.samplers.tracing.marginals import Continuous, Marginals
from verify.auditing.samplers.tracing.symbolic.noise import Noise, as_one_variable, draws_of
from verify.auditing.samplers.tracing.symbolic.real_numbers import as_noise
from verify.auditing.samplers.tracing.symbolic.scalars import (
    Random,
    example,
    is_constant,
    is_discrete,
    settled,
)
from verify.auditing.samplers.tracing.symbolic.walk import Walk

_TIED = "it releases a real number whose noise is tied to other noise"


class LawNumbering:
    """Gives the number of a symbolic scalar's law."""

    def __init__(self, walk: Walk, marginals: Marginals) -> None:
        self._walk, self._marginals = walk, marginals
        self.variables: set[Any] = set()
        self._draws: set[int] = set()

    def are_special(self, cells: Any) -> Any:
        """Entries with one rule have one law, but for narrowed draws. Real numbers may be tied."""
        walk, codes = self._walk, set(cells["rule"].tolist()) if self._walk.ideal else ()
        real = [code for code in codes if code and not is_discrete(Random(walk.rules[code]))]
        is_narrowed = np.isin(cells["draws"], [*walk.intervals]).any(axis=1)
        return is_narrowed | np.isin(cells["rule"], real)

    def __call__(self, value: Random) -> int:
        walk, marginals = self._walk, self._marginals
        if is_discrete(value):
            return marginals.of_discrete(value, walk)
        if is_constant(value):
            return marginals.of_value(settled(value))
        is_noise = type(value.rule) is Noise
        floats = value.rule.floats if is_noise else value.rule
        interval = (0, floats.size) if is_noise else walk.interval(value.draws[0], floats.size)
        real = self._as_real(value) if walk.ideal else ()
        return marginals.number(Continuous(type(example(value)), floats, interval, *real))

    def _as_real(self, value: Random) -> tuple[Noise, Any, Any]:
        walk, order = self._walk, self._walk.order
        noise = as_one_variable(as_noise(value, walk))
        [(variable, coefficient)] = (noise or walk.refuse(_TIED)).terms.items()
        assert noise
        draws = draws_of(variable)
        if not self._draws.isdisjoint(draws) or (order and not order.is_alone(variable)):
            walk.refuse(_TIED)
        self._draws.update(draws)
        self.variables.add(variable)
        if not order or variable not in order.scales:
            return noise, None, None
        factor = coefficient / order.scales[variable]
        ends = [
            None if end is None else noise.offset + factor * end for end in order.bounds(variable)
        ]
        low, high = ends if factor > 0 else ends[::-1]
        return noise, low, high
