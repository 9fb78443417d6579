"""Audit a Python function: trace it if it takes `rng`, and otherwise sample it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from verify.auditing.matrix import MatrixAudit, audit_matrix
from verify.auditing.samplers.drawing import draw, follows_the_seed
from verify.auditing.samplers.options import Options, read_options
from verify.auditing.samplers.result import SamplerAudit
from verify.auditing.samplers.rounds import Budget, Claim, run
from verify.auditing.samplers.sampler import Sampler, read_sampler, require_outputs
from verify.auditing.samplers.tally import Mask
from verify.auditing.samplers.traced import traced
from verify.channel.entries import parameter
from verify.channel.neighbours import neighbour_pairs
from verify.errors import InputError

MAX_EPS = 100
DEFAULT_BUDGET = Budget(enough=400_000, most=2_000_000, seconds=120)
_PROJECTED = "The verdict is about the projected output. What project= drops may leak more."
_UNSEEDED = (
    "The seed does not fix this sampler's outputs, so workers might repeat one another's draws, "
    "and it ran in one process. If it draws from the operating system, pass own_entropy=True."
)


def audit_sampler(
    sampler: Callable[..., Any], inputs: Any, eps: Any = None, delta: Any = 0, **options: Any
) -> MatrixAudit | SamplerAudit:
    """Test that sampler(x), or sampler(x, rng), is (eps, delta)-private on the inputs."""
    subject = read_sampler(sampler, inputs, options.get("project"))
    chosen = read_options(options, len(subject.inputs))
    related, notes = _related(subject, chosen.neighbours), [_PROJECTED] * bool(subject.project)
    if chosen.trace or (chosen.trace is None and subject.takes_rng):
        try:
            return _audit_traced(subject, eps, delta, related, chosen, notes)
        except InputError as refusal:
            if chosen.trace or subject.needs_rng:
                raise
            notes.append(f"Sampled without rng. {str(refusal).partition('. Change it')[0]}.")
            subject = replace(subject, takes_rng=False)
    return _audit_sampled(subject, _read_claim(eps, delta, related, chosen), chosen, notes)


def _related(sampler: Sampler, neighbours: Any) -> Mask:
    pairs = neighbour_pairs(neighbours, sampler.inputs if callable(neighbours) else sampler.labels)
    related = ~np.eye(len(sampler.inputs), dtype=bool)
    if pairs is not None:
        related[:] = False
        related[tuple(pairs.T)] = True
    return related


def _audit_traced(
    sampler: Sampler, eps: Any, delta: Any, related: Mask, options: Options, notes: list[str]
) -> MatrixAudit:
    mechanism, found = traced(sampler)
    labels, pairs = mechanism.inputs, options.neighbours
    if callable(pairs) or not isinstance(pairs, str | None):
        pairs = [(labels[x], labels[z]) for x, z in np.argwhere(related)]
    notes = ["The matrix was traced through every branch of rng.", *found, *notes]
    return audit_matrix(
        mechanism, eps, delta, neighbours=pairs, c=options.c, prior=options.prior, notes=notes
    )


def _read_claim(eps: Any, delta: Any, related: Mask, options: Options) -> Claim:
    if options.c is not None or options.prior is not None:
        raise InputError("Sampling cannot test PML. Give a matrix, or a sampler that takes rng.")
    if eps is None:
        raise InputError("Sampling needs a claim to test. Pass eps=, the level that is claimed.")
    level = parameter("eps", eps, high=MAX_EPS), parameter("delta", delta, high=1)
    return Claim(float(level[0]), float(level[1]), related, options.alpha)


def _audit_sampled(
    sampler: Sampler, claim: Claim, options: Options, notes: list[str]
) -> SamplerAudit:
    jobs, seed = options.jobs, options.seed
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
