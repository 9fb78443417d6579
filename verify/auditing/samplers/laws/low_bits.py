"""Find a float that a real run gives for one input, and that no run can give for its neighbour.

Each real output is a monotone function of one draw, or of one float, computed by the function's
own operations. So bisection settles whether any value of it gives the float in question. One such
output shows that no eps holds with delta = 0. How often they come bounds delta from below.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from verify.auditing.samplers.laws.factored import described
from verify.auditing.samplers.sampler import Sampler
from verify.auditing.samplers.tracing.marginals import Continuous
from verify.auditing.samplers.tracing.real_runs import real_runs
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import Trace

_PAIRS, _TRIAL, _DRAWS = 16, 60, 1000


class Giveaway(NamedTuple):
    pair: tuple[int, int]
    output: str
    hits: int
    draws: int

    def least_delta(self, alpha: float) -> float:
        """Clopper and Pearson's lower bound on the chance of such an output."""
        from scipy.special import betaincinv

        return float(betaincinv(self.hits, self.draws - self.hits + 1, alpha)) if self.hits else 0.0


class _Supports:
    def __init__(self, trace: Trace) -> None:
        self._marginals, self._rows = trace.marginals, trace.rows
        for path in (path for row in trace.rows for path in row):
            if path.marginals is None and not path.is_cut:
                path.layout, path.marginals = described(path.output, trace.marginals)

    def read(self, output: Any) -> tuple[Any, Any, str]:
        return *described(output, self._marginals), " ".join(repr(output).split())

    def is_possible(self, index: int, layout: Any, numbers: Any) -> bool:
        """It ignores how the scalars of a path depend on each other, which can only say yes."""
        return any(
            path.marginals is None
            or (path.layout == layout and all(map(self._can_give, path.marginals, numbers)))
            for path in self._rows[index]
        )

    def _can_give(self, number: int, point: int) -> bool:
        law, [key] = self._marginals.laws[number], self._marginals.laws[point].masses
        if not isinstance(law, Continuous):
            return key in law.masses
        value = self._marginals.values[key]
        return type(value) is law.kind and law.floats.can_give(value, law.interval)


def giveaway(sampler: Sampler, trace: Trace, pairs: Sequence[tuple[int, int]]) -> Giveaway | None:
    supports, tried = _Supports(trace), pairs[:: 1 + len(pairs) // _PAIRS]
    scalars = max(len(p.marginals) for row in trace.rows for p in row if p.marginals is not None)
    with real_runs(sampler) as outputs:

        def search(pair: tuple[int, int], draws: int) -> Giveaway:
            seen = outputs(pair[0], draws, supports.read)
            hits = [text for *one, text in seen if not supports.is_possible(pair[1], *one)]
            return Giveaway(pair, hits[0] if hits else "", len(hits), draws)

        trial, draws = (max(count * 8 // max(scalars, 8), 2) for count in (_TRIAL, _DRAWS))
        best = max((search(pair, trial) for pair in tried), key=lambda found: found.hits)
        fresh = search(
            best.pair, draws
        )  # the count is of new draws, so the choice does not bias it
        for index in best.pair:
            if search((index, index), trial).hits:
                raise Untraceable("real runs gave a float that its operations, as followed, do not")
    found = fresh._replace(output=fresh.output or best.output)
    return found if found.output else None
