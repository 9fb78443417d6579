"""The methods of `random.Random` and `SystemRandom`.

Most are the standard library's own code, run on symbolic draws.
"""

import math
import random
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from verify.auditing.samplers.tracing.draws import distributions as draws
from verify.auditing.samplers.tracing.symbolic.arrays import settle
from verify.auditing.samplers.tracing.symbolic.operations import apply
from verify.auditing.samplers.tracing.symbolic.rules import Quantile
from verify.auditing.samplers.tracing.symbolic.scalars import Random
from verify.auditing.samplers.tracing.symbolic.walk import ACTIVE

_CHOICES = Quantile(draws.python_choice)
_LIBRARY = random.Random
_UNIFORM = "uniform"


class PythonDraws:
    randrange, randint, uniform = _LIBRARY.randrange, _LIBRARY.randint, _LIBRARY.uniform
    expovariate, shuffle, sample = _LIBRARY.expovariate, _LIBRARY.shuffle, _LIBRARY.sample

    def __init__(self, spare: _LIBRARY) -> None:
        self._spare = spare

    def random(self) -> Any:
        walk = ACTIVE.walk  # this is the innermost call of most loops
        curve = walk.derived.get(_UNIFORM)
        return Random(curve, (walk.draw(),)) if curve else draws.continuous(_UNIFORM)

    def _randbelow(self, n: int) -> Any:
        return draws.integers(0, int(n))

    def getrandbits(self, k: int) -> Any:
        self._spare.getrandbits(k := settle(k))
        return draws.integers(0, 2 ** int(k))

    def randbytes(self, n: int) -> bytes:
        return self.getrandbits(8 * n).to_bytes(n, "little")

    def choice(self, seq: Sequence[Any]) -> Any:
        self._spare.choice(range(len(seq)))
        position = self._randbelow(len(seq))
        return draws.picked(seq, position) if type(seq) in (list, tuple) else seq[settle(position)]

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        weights, cum_weights = (x if x is None else settle(list(x)) for x in (weights, cum_weights))
        self._spare.choices(range(len(population)), weights, cum_weights=cum_weights)
        options = [population[i] for i in range(len(population))]
        if sums := cum_weights or list(accumulate(weights or ())):
            positions = [apply(_CHOICES, self.random(), *sums) for _ in range(k)]
        else:
            positions = [math.floor(self.random() * (len(options) + 0.0)) for _ in range(k)]
        return [draws.picked(options, position) for position in positions]

    def gauss(self, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
        return mu + draws.continuous("normal") * sigma

    normalvariate = gauss
