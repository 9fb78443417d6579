"""Audit a traced function against any class of the language."""

from collections.abc import Mapping
from typing import Any

from verify.auditing.classes import ClassAudit, NearlyKnown, audit_class, worst_of
from verify.auditing.samplers.laws.checked import RARE, finite_law
from verify.auditing.samplers.laws.finite import CUT_OFF
from verify.auditing.samplers.sampler import Sampler, with_either_rng
from verify.auditing.samplers.traced import IDEAL, TRACED, WITHOUT_RNG
from verify.channel.mechanism import Mechanism
from verify.errors import InputError

_MARGIN = 1e-6  # of a level, by which it must be exceeded
_NEARLY = (
    "Its probabilities are known only to within rounding, and outputs rarer than 1e-11 were left "
    "out, so the claim is supported and not proved."
)


def audit_sampler_class(
    sampler: Sampler, against: str, values: Mapping[str, Any], ideal: bool
) -> ClassAudit:
    def audit(subject: Sampler, *notes: str) -> ClassAudit:
        law = finite_law(subject, ideal)
        if law.is_factored and law.blur:
            raise InputError(
                "against= cannot judge a long output with rounded noise, whose far tails floats "
                "cut off. Clip the output, or give eps= and delta= instead."
            )
        kept = law.mechanism if law.blur is None else _without_tails(law.mechanism)
        result = audit_class(kept, against, values)
        result.notes += (TRACED, *law.notes, *[IDEAL] * ideal, *notes)
        if kept is not law.mechanism or any(law.blur or ()) or kept.structure.is_enclosure:
            result = NearlyKnown(result, _MARGIN, RARE)
            result.notes += (_NEARLY,) * (result.verdict == "supported")
        return result

    def both_ways(subject: Sampler) -> ClassAudit:
        results = [audit(subject)]
        if subject.without_rng:
            results.append(audit(subject.without_rng, WITHOUT_RNG))
        return worst_of(results)

    return with_either_rng(sampler, both_ways)


def _without_tails(mechanism: Mechanism) -> Mechanism:
    """The rare outputs join a common one. That is post-processing, so a refutation carries back."""
    rows, peaks = list(mechanism), mechanism.table.floats.max(axis=0)
    labels = map(str, mechanism.outputs)
    kept = [y for y, label in enumerate(labels) if peaks[y] > RARE and CUT_OFF not in label]
    if len(kept) == len(peaks):
        return mechanism
    kept.sort(key=lambda y: min(row[y] for row in rows))
    others = ([row[y] for y in kept[:-1]] for row in rows)
    outputs = [mechanism.outputs[y] for y in kept]
    return Mechanism([[*row, 1 - sum(row)] for row in others], mechanism.inputs, outputs)
