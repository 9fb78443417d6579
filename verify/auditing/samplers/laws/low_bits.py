"""Find a float that a real run gives for one input, and that no run can give for its neighbour.

Each real output is a monotone function of one draw, or of one float, computed by the function's
own operations. So bisection settles whether any value of it gives the float in question.
"""

from collections.abc import Sequence
from typing import Any

from verify.auditing.samplers.laws.rare_runs import chance_at_most
from verify.auditing.samplers.sampler import Sampler
from verify.auditing.samplers.tracing.real_runs import real_runs
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import Trace
from verify.checker.audits.giveaway import Giveaway

_PAIRS, _TRIAL, _DRAWS = 16, 60, 1000


def _least_chance(hits: int, draws: int, alpha: float) -> float:
    """Clopper and Pearson's lower confidence bound."""
    from scipy.special import betaincinv

    return float(betaincinv(hits, draws - hits + 1, alpha)) if hits else 0.0


def giveaway(
    sampler: Sampler, trace: Trace, pairs: Sequence[tuple[int, int]], alpha: float
) -> Giveaway | None:
    tried = pairs[:: 1 + len(pairs) // _PAIRS]
    scalars = max(len(p.marginals) for row in trace.rows for p in row if p.marginals is not None)
    with real_runs(sampler) as outputs:

        def search(pair: tuple[int, int], draws: int) -> list[str]:
            def unless_possible(output: Any) -> str:
                return "" if chance_at_most(trace, pair[1], output) else repr(output)

            return list(filter(None, outputs(pair[0], draws, unless_possible)))

        trial, draws = (max(count * 8 // max(scalars, 8), 2) for count in (_TRIAL, _DRAWS))
        pair, first = max(((pair, search(pair, trial)) for pair in tried), key=lambda x: len(x[1]))
        fresh = search(pair, draws)  # new draws, so that the choice does not bias the count
        if any(search((index, index), trial) for index in pair):
            raise Untraceable("real runs gave a float that its operations, as followed, do not")
    if not (found := fresh or first):
        return None
    output = " ".join(found[0].split())
    return Giveaway(pair, output, len(fresh), draws, _least_chance(len(fresh), draws, alpha))
