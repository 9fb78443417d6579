"""Audit a function exactly, by tracing it and checking the traced law against real runs."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.auditing.claim import PrivacyClaim, read_privacy_claim
from verify.auditing.matrix import MatrixAudit
from verify.auditing.result import Audit, severity
from verify.auditing.samplers.laws import agreement
from verify.auditing.samplers.laws.checked import TracedLaw, finite_law, first_law
from verify.auditing.samplers.laws.low_bits import giveaway
from verify.auditing.samplers.laws.real_law import RealLaw
from verify.auditing.samplers.laws.real_pairs import RealPairs
from verify.auditing.samplers.options import SamplerOptions
from verify.auditing.samplers.sampler import Sampler, read_sampler, with_either_rng
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import Trace, traces
from verify.channel.mechanism import Mechanism
from verify.checker.audits.uncertainty import Uncertainty

TRACED = (
    "The law was traced through every branch of the function's draws. What was fixed before the "
    "call, such as a secret drawn in __init__, counts as a constant that the observer knows."
)
IDEAL = "Draws and floats were taken as real numbers. The function as it runs may leak more."
WITHOUT_RNG = "This is for calls without rng."
_SLIVERS = Uncertainty(1e-10)
_LOW_BITS = (
    "A float carries its input in its low bits. Round or clip to a coarse grid to mend that, or "
    "pass ideal=True (--ideal) to ask about real numbers. The bound on delta is from real runs, "
    "and is wrong with probability at most {:g}."
)


def trace(
    sampler: Callable[..., Any],
    inputs: Iterable[Any],
    *,
    project: Callable[[Any], Any] | None = None,
    ideal: bool = False,
) -> Mechanism:
    """The law of sampler(x), found by following every branch of its draws."""

    def mechanism(subject: Sampler) -> Mechanism:
        law = finite_law(subject, ideal)
        if subject.without_rng:
            law.check(subject.without_rng)
        return law.mechanism

    return with_either_rng(read_sampler(sampler, inputs, project), mechanism)


def audit_traced(
    sampler: Sampler,
    eps: Any,
    delta: Any,
    related: NDArray[np.bool_],
    options: SamplerOptions,
    notes: list[str],
) -> Audit:
    def claim(mechanism: Mechanism) -> PrivacyClaim:
        labels, pairs = mechanism.inputs, options.neighbours
        if not isinstance(pairs, str | None) or pairs not in (None, "all"):
            pairs = [(labels[x], labels[z]) for x, z in np.argwhere(related)]
        return read_privacy_claim(mechanism, eps, delta, pairs, options.c, options.prior)

    def audit(subject: Sampler, law: TracedLaw | Trace, *more: str) -> Audit:
        told = (*[IDEAL] * options.ideal, *more, *notes)
        if isinstance(law, Trace):
            return _audit_real(subject, law, claim, related, options, told)
        return MatrixAudit(claim(law.mechanism), (TRACED, *law.notes, *told), law.uncertainty)

    first = audit(sampler, first_law(sampler, options.ideal))
    if not (alone := sampler.without_rng) or first.verdict == "refuted":
        return first
    try:
        second = audit(alone, first_law(alone, options.ideal), WITHOUT_RNG)
    except Untraceable as refusal:
        raise Untraceable(f"without rng, {refusal.reason}") from None
    return max(first, second, key=lambda result: (severity(result), float(result.epsilon)))


def _audit_real(
    sampler: Sampler,
    found: Trace,
    claim_for: Callable[[Mechanism], PrivacyClaim],
    related: NDArray[np.bool_],
    options: SamplerOptions,
    notes: tuple[str, ...],
) -> Audit:
    claim = claim_for(Mechanism([[1]] * len(sampler.inputs), sampler.labels))
    if claim.is_pml:
        raise Untraceable("it releases real numbers, for which PML is not computed")
    pairs = [(x, z) for x, z in np.argwhere(related).tolist()]

    def ideal_audit(ideal: Trace, told: tuple[str, ...]) -> Audit:
        law = RealLaw(ideal)
        agreement.require_densities(sampler, law, ideal.marginals)
        slivers = _SLIVERS if law.has_slivers else None
        return Audit(replace(claim, real_law=RealPairs(law, pairs)), (TRACED, *told), slivers)

    if options.ideal:
        return ideal_audit(found, notes)
    ideal = None
    with suppress(Untraceable):
        ideal = ideal_audit(next(traces(sampler, True)), (IDEAL, *notes))
    if leak := giveaway(sampler, found, pairs, options.alpha):
        told = (_LOW_BITS.format(options.alpha), *notes)
        result = Audit(replace(claim, real_law=leak), told, ideal=ideal)
        if result.decision.verdict == "refuted":
            return result
    known = "" if ideal is None else f" (as real numbers, eps = {float(ideal.epsilon):.6g})"
    raise Untraceable(f"it releases floats, whose low bits it could not settle{known}")
