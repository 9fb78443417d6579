"""Audit a function exactly, by tracing it and checking the traced law against real runs."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.auditing.claim import PrivacyClaim, read_privacy_claim
from verify.auditing.matrix import MatrixAudit
from verify.auditing.samplers.laws import agreement, finite
from verify.auditing.samplers.laws.factored import factored_mechanism, factors_of
from verify.auditing.samplers.laws.low_bits import giveaway
from verify.auditing.samplers.laws.real_law import RealLaw
from verify.auditing.samplers.laws.real_pairs import RealPairs
from verify.auditing.samplers.laws.results import IdealAudit, LowBitsAudit, NoisyAudit
from verify.auditing.samplers.options import Options
from verify.auditing.samplers.outputs import lookalike_note
from verify.auditing.samplers.sampler import Sampler, read_sampler, require_outputs, with_either_rng
from verify.auditing.samplers.tracing.marginals import Continuous
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import Trace, traces
from verify.channel.grid import check_size
from verify.channel.mechanism import Mechanism
from verify.errors import InputError

_FEW, _MOST = 1 << 14, 1 << 21  # entries; between these, a product stays factored if it can
_APPROXIMATION = 1e-14  # of a law with draws that are not followed to the last bit
_TRACED = "The law was traced through every branch of the function's draws."
_IDEAL = "Draws and floats were taken as real numbers. The function as it runs may leak more."
_LOW_BITS = (
    "A float carries its input in its low bits. Round or clip to a coarse grid to mend that, or "
    "pass ideal=True (--ideal) to ask about real numbers. The bound on delta is from real runs, "
    "and is wrong with probability at most {:g}."
)


@dataclass(frozen=True)
class _Law:
    mechanism: Mechanism
    notes: list[str]
    check: Callable[[Sampler], None]  # against real runs
    blur: tuple[float, float] | None = None  # the error and the mass cut off, if there is noise


def trace(
    sampler: Callable[..., Any],
    inputs: Iterable[Any],
    *,
    project: Callable[[Any], Any] | None = None,
    ideal: bool = False,
) -> Mechanism:
    """The law of sampler(x), found by following every branch of its draws."""

    def mechanism(subject: Sampler) -> Mechanism:
        law = _first_law(subject, ideal)
        if isinstance(law, Trace):
            raise Untraceable("it releases real numbers, which no matrix holds")
        if subject.takes_rng and not subject.needs_rng:
            law.check(replace(subject, takes_rng=False))
        return law.mechanism

    return with_either_rng(read_sampler(sampler, inputs, project), mechanism)


def _first_law(sampler: Sampler, ideal: bool) -> "_Law | Trace":
    """The trace itself, if it has real outputs."""
    refusal = None
    try:
        for found in traces(sampler, ideal):
            if any(isinstance(law, Continuous) for law in found.marginals.laws):
                return found
            try:
                law = _law_of(found, sampler)
            except Untraceable as error:
                refusal = refusal or error
                continue
            law.check(sampler)
            return law
    except Untraceable as error:
        raise refusal or error from None
    raise AssertionError("traces ends by raising")


def _law_of(found: Trace, sampler: Sampler) -> _Law:
    paths = [path for row in found.rows for path in row]
    entries = sum(finite.outputs_of(path, found.marginals) for path in paths)
    if entries > _FEW and any(path.layout is not None for path in paths):
        try:
            factors = factors_of(found)
        except Untraceable:
            if entries > _MOST // 8:
                raise
        else:
            mechanism = factored_mechanism(factors, found, sampler.labels)
            return _Law(
                mechanism, [], lambda s: agreement.require_factors(s, factors, found.marginals)
            )
    if entries > _MOST:
        raise Untraceable("it has too many outputs to list")
    return _listed_law(found, sampler)


def _listed_law(found: Trace, sampler: Sampler) -> _Law:
    rows = [finite.row_of(found, index) for index in range(len(found.rows))]
    require_outputs(keys := {key for row in rows for key in row.masses})
    try:
        check_size(len(rows), len(keys), "the traced matrix")
    except InputError:
        raise Untraceable("it has too many outputs to list") from None
    error = max(row.error for row in rows) + _APPROXIMATION * found.is_approximate
    if (cut := max(row.cut for row in rows)) + error > 1e-9:
        raise Untraceable("too much of its probability lies on branches that cannot be measured")
    mechanism, ordered = finite.as_mechanism(rows, sampler.labels)
    notes = [
        f"It raises {name} on a rare draw, which counts as an output." for name in found.raised
    ]
    notes += filter(None, [lookalike_note(ordered)])
    blur = (error, cut) if error or found.has_tails or mechanism.table.is_enclosure else None
    return _Law(mechanism, notes, lambda s: agreement.require_rows(s, rows), blur)


def audit_traced(
    sampler: Sampler,
    eps: Any,
    delta: Any,
    related: NDArray[np.bool_],
    options: Options,
    notes: list[str],
) -> Any:
    """With an optional `rng`, the function must be private both with it and without it."""

    def claim(mechanism: Mechanism) -> PrivacyClaim:
        labels, pairs = mechanism.inputs, options.neighbours
        if not isinstance(pairs, str | None) or pairs not in (None, "all"):
            pairs = [(labels[x], labels[z]) for x, z in np.argwhere(related)]
        return read_privacy_claim(mechanism, eps, delta, pairs, options.c, options.prior)

    def audit(subject: Sampler, law: "_Law | Trace", *more: str) -> Any:
        told = (*[_IDEAL] * options.ideal, *more, *notes)
        if isinstance(law, Trace):
            return _audit_real(subject, law, claim, related, options, told)
        told = (_TRACED, *law.notes, *told)
        kind, blur = (MatrixAudit, ()) if law.blur is None else (NoisyAudit, law.blur)
        return kind(law.mechanism, claim(law.mechanism), told, *blur)

    first = audit(sampler, _first_law(sampler, options.ideal))
    if not sampler.takes_rng or sampler.needs_rng or first.verdict == "refuted":
        return first
    alone = replace(sampler, takes_rng=False)
    try:
        second = audit(alone, _first_law(alone, options.ideal), "This is for calls without rng.")
    except Untraceable as refusal:
        raise Untraceable(f"without rng, {refusal.reason}") from None
    return max(first, second, key=_badness)


def _badness(result: Any) -> tuple[int, float]:
    rank = ("proved", None, "supported", "undecided", "refuted").index(result.verdict)
    return rank, float(result.epsilon)


def _audit_real(
    sampler: Sampler,
    found: Trace,
    claim_for: Callable[[Mechanism], PrivacyClaim],
    related: NDArray[np.bool_],
    options: Options,
    notes: tuple[str, ...],
) -> IdealAudit | LowBitsAudit:
    claim = claim_for(Mechanism([[1]] * len(sampler.inputs), sampler.labels))
    if claim.is_pml:
        raise Untraceable("it releases real numbers, for which PML is not computed")
    pairs = [(x, z) for x, z in np.argwhere(related).tolist()]

    def ideal_audit(ideal: Trace, told: tuple[str, ...]) -> IdealAudit:
        law = RealLaw(ideal)
        agreement.require_densities(sampler, law, ideal.marginals)
        return IdealAudit(claim, (_TRACED, *told), RealPairs(law, pairs))

    if options.ideal:
        return ideal_audit(found, notes)
    ideal = None
    with suppress(Untraceable):
        ideal = ideal_audit(next(traces(sampler, True)), (_IDEAL, *notes))
    leak = giveaway(sampler, found, pairs)
    least = leak.least_delta(options.alpha) if leak else 0.0
    if not leak or (claim.delta != 0 and float(claim.delta) >= least):
        known = "" if ideal is None else f" (as real numbers, eps = {float(ideal.epsilon):.6g})"
        raise Untraceable(f"it releases floats, whose low bits it could not settle{known}")
    return LowBitsAudit(claim, (_LOW_BITS.format(options.alpha), *notes), leak, least, ideal)
