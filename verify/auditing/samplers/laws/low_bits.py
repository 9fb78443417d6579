"""Find a float that a real run gives for one input, and that no run can give for its neighbour.

Each real output is a monotone function of one draw, or of one float, computed by the function's
own operations. So bisection settles whether any value of it gives the float in question. One such
output shows that no eps holds with delta = 0. How often they come bounds delta from below.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from verify.auditing.samplers.laws.rare_runs import chance_at_most
from verify.auditing.samplers.sampler import Sampler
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


def giveaway(sampler: Sampler, trace: Trace, pairs: Sequence[tuple[int, int]]) -> Giveaway | None:
    tried = pairs[:: 1 + len(pairs) // _PAIRS]
    scalars = max(len(p.marginals) for row in trace.rows for p in row if p.marginals is not None)
    with real_runs(sampler) as outputs:

        def search(pair: tuple[int, int], draws: int) -> Giveaway:
            def unless_possible(output: Any) -> str:
                return "" if chance_at_most(trace, pair[1], output) else repr(output)

            hits = [
                " ".join(text.split()) for text in outputs(pair[0], draws, unless_possible) if text
            ]
            return Giveaway(pair, hits[0] if hits else "", len(hits), draws)

        trial, draws = (max(count * 8 // max(scalars, 8), 2) for count in (_TRIAL, _DRAWS))
        best = max((search(pair, trial) for pair in tried), key=lambda found: found.hits)
        fresh = search(best.pair, draws)  # new draws, so that the choice does not bias the count
        for index in best.pair:
            if search((index, index), trial).hits:
                raise Untraceable("real runs gave a float that its operations, as followed, do not")
    found = fresh._replace(output=fresh.output or best.output)
    return found if found.output else None
