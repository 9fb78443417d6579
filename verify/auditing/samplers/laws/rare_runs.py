"""Check a trace on its rare branches, which real runs never take.

Symbolic values and rewritten code may act unlike the real ones in ways that nobody foresaw. So the
code is run again as it was written, on real values, with every branch of a draw as likely as any
other. The trace must give each output at least the probability of the path that led to it.
"""

import math
import random
from typing import Any

from flint import fmpq

from verify.auditing.samplers.outputs import key_of, shown
from verify.auditing.samplers.sampler import Sampler
from verify.auditing.samplers.tracing.marginals import Continuous
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import Trace, stray_paths

_ROUNDING = 1 + fmpq(1, 2**30)


def chance_at_most(trace: Trace, index: int, output: Any) -> fmpq:
    """It ignores comparisons of noise, and counts a float in full if some draw can give it."""
    marginals, key = trace.marginals, key_of(output)
    layout, points = marginals.described(output)

    def chance(number: int, point: int) -> Any:
        law, [part] = marginals.laws[number], marginals.laws[point].masses
        if not isinstance(law, Continuous):
            return law.masses.get(part, 0)
        value = marginals.values[part]
        return int(type(value) is law.kind and law.floats.can_give(value, law.interval))

    total = fmpq(0)
    for path in trace.rows[index]:
        if path.is_cut or path.marginals is None:
            total += path.mass if path.is_cut or path.key == key else 0
        elif path.layout == layout and all(map(chance, path.marginals, points)):
            total += math.prod(map(chance, path.marginals, points), start=path.mass)
    return total


def require_rare_outputs(sampler: Sampler, trace: Trace) -> None:
    for index, path in stray_paths(sampler, trace, random.Random(0)):
        if path.key is not None and not path.is_tie:
            most = chance_at_most(trace, index, path.output)
            if not most or (not path.trees and path.mass > most * _ROUNDING):
                raise Untraceable(f"its symbolic draws miss a way to {shown(path.key):.60}")
