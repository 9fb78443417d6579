"""The exact distribution of a function's output on each input.

The paths partition the draws of an ideal generator, so their probabilities are the function's own,
provided that its output depends on nothing but its input and those draws. The guards here refuse
a function that shows any sign of depending on more.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from verify.auditing.samplers.generators import Watch
from verify.auditing.samplers.outputs import Key, key_of, shown
from verify.auditing.samplers.sampler import Sampler
from verify.auditing.samplers.tracing.generator import Draws, TracedGenerator
from verify.auditing.samplers.tracing.outside import no_outside_calls
from verify.auditing.samplers.tracing.paths import STATEFUL, Refusal, Walk
from verify.auditing.samplers.tracing.state import snapshot
from verify.errors import InputError
from verify.progress import progress

_REAL_DRAWS = 256


class Untraceable(InputError):
    """The function may still be audited by sampling it."""


class Row(NamedTuple):
    masses: dict[Key, fmpq]
    rounding: float  # a bound on the relative error of each mass


class _Tracer:
    def __init__(self, sampler: Sampler) -> None:
        self.sampler, self.walk = sampler, Walk(len(sampler.inputs))
        self._real = np.random.default_rng(0)
        self._rng = TracedGenerator(Draws(self.walk, self._real))

    def rows(self) -> list[Row]:
        """Trace twice, the second time backwards and under watch, and compare."""
        indices, rows = range(len(self.sampler.inputs)), []
        self._state, watch = self._snapshot(), Watch(ignoring=self._real)
        with progress("tracing", 3 * len(indices)) as advance:
            for index in indices:
                rows.append(self._row(index))
                if index in (0, indices[-1]):
                    self._require_no_effects(watch)
                advance(1)
            self.walk.renew_budget()
            watch = Watch(ignoring=self._real)  # a generator may be made on first use, and cached
            for index in reversed(indices):
                with no_outside_calls(self.walk):
                    again = self._row(index)
                if again != rows[index]:
                    self.walk.refuse(STATEFUL)
                self._compare_with_real_draws(index, again)
                advance(2)
        self._require_no_effects(watch)
        return rows

    def _row(self, index: int) -> Row:
        walk, call = self.walk, self.sampler.caller(index, self._rng)
        masses: dict[Key, fmpq] = defaultdict(fmpq)
        rounding, more = 0.0, True
        with self.sampler.blamed(index):
            while more:
                walk.begin()
                key = key_of(call())
                masses[key] += walk.mass
                rounding, more = max(rounding, walk.rounding), walk.advance()
        return Row(dict(masses), rounding)

    def _snapshot(self) -> list[Any]:
        sampler = self.sampler
        return snapshot([sampler.function, sampler.project, sampler.inputs], self.walk)

    def _require_no_effects(self, watch: Watch) -> None:
        if watch.saw_a_draw():
            self.walk.refuse("it draws from a generator other than rng, such as np.random")
        if self._snapshot() != self._state:
            self.walk.refuse("it keeps state between calls")

    def _compare_with_real_draws(self, index: int, row: Row) -> None:
        call = self.sampler.caller(index, self._real)
        with self.sampler.blamed(index):
            keys = [key_of(call()) for _ in range(_REAL_DRAWS // len(self.sampler.inputs) + 1)]
        for key in keys:
            if key not in row.masses:
                self.walk.refuse(
                    f"a real generator makes it return {shown(key):.60}, off every path"
                )


def trace_rows(sampler: Sampler) -> list[Row]:
    tracer = _Tracer(sampler)
    try:
        return tracer.rows()
    except (Refusal, InputError):
        if tracer.walk.refusal is None:
            raise
    raise Untraceable(
        f"The sampler cannot be traced: {tracer.walk.refusal}. Change it, or pass trace=False to "
        "audit it by sampling, which can refute a claim and cannot prove one."
    )
