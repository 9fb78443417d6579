"""Audit a sampler by drawing from it."""

from functools import partial
from typing import Any

import numpy as np

from verify.auditing.samplers.blackbox.drawing import draw, follows_the_seed
from verify.auditing.samplers.blackbox.result import SamplerAudit
from verify.auditing.samplers.blackbox.rounds import Budget, Claim, run
from verify.auditing.samplers.blackbox.tally import Mask
from verify.auditing.samplers.options import Options
from verify.auditing.samplers.sampler import Sampler, require_outputs
from verify.channel.entries import parameter
from verify.errors import InputError

MAX_EPS = 100
DEFAULT_BUDGET = Budget(enough=400_000, most=2_000_000, seconds=120)
_UNSEEDED = (
    "The seed does not fix this sampler's outputs, so workers might repeat one another's draws, "
    "and it ran in one process. If it draws from the operating system, pass own_entropy=True."
)


def audit_black_box(
    sampler: Sampler, eps: Any, delta: Any, related: Mask, options: Options, notes: list[str]
) -> SamplerAudit:
    """related[x, z] says whether the claim covers the ordered pair of inputs (x, z)."""
    claim, jobs, seed = _read_claim(eps, delta, related, options), options.jobs, options.seed
    if jobs != 1 and not options.own_entropy and not follows_the_seed(sampler, seed):
        jobs, notes = 1, [*notes, _UNSEEDED]
    count = options.samples
    budget = DEFAULT_BUDGET if count is None else Budget(count, count)
    source = partial(draw, sampler, seed=np.random.SeedSequence(seed), jobs=jobs)
    game = run(source, claim, budget)
    require_outputs(game.tally.columns)
    if game.is_overdue:
        notes = [
            *notes,
            f"Stopped after {budget.seconds:g} s. With samples= there is no such limit.",
        ]
    return SamplerAudit(game, sampler.inputs, notes)


def _read_claim(eps: Any, delta: Any, related: Mask, options: Options) -> Claim:
    if options.c is not None or options.prior is not None:
        raise InputError("Sampling cannot test PML. Give a matrix, or a sampler that takes rng.")
    if eps is None:
        raise InputError("Sampling needs a claim to test. Pass eps=, the level that is claimed.")
    level = parameter("eps", eps, high=MAX_EPS), parameter("delta", delta, high=1)
    return Claim(float(level[0]), float(level[1]), related, options.alpha)
