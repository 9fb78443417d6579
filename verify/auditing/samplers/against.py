"""Audit a traced function against any class of the language."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from verify.auditing.classes import ClassAudit, audit_class, worst_of
from verify.auditing.samplers.laws.checked import RARE, finite_law
from verify.auditing.samplers.laws.finite import CUT_OFF
from verify.auditing.samplers.sampler import Sampler, with_either_rng
from verify.auditing.samplers.traced import IDEAL, TRACED, WITHOUT_RNG
from verify.channel.mechanism import Mechanism
from verify.checker.audits.uncertainty import Uncertainty
from verify.errors import InputError

_COMMON = 1e-3  # beside an output this likely, a zero is not put down to a tail
_STEPS = Fraction(1, 2**48)
_NEARLY = (
    "Its probabilities are known only to within rounding, and outputs rarer than 1e-11 were left "
    "out, so the claim is supported and not proved."
)
_CUT_OFF = "The claim fails on the paths that were followed, and only very long ones could save it."


def audit_sampler_class(
    sampler: Sampler, against: str, values: Mapping[str, Any], ideal: bool
) -> ClassAudit:
    def audit(subject: Sampler, *notes: str) -> ClassAudit:
        law = finite_law(subject, ideal)
        known = law.uncertainty
        if law.is_factored and known:
            raise InputError(
                "against= cannot judge a long output with rounded noise, whose far tails floats "
                "cut off. Clip the output, or give eps= and delta= instead."
            )
        kept = _without_tails(law.mechanism, known.cut) if known else law.mechanism
        is_near = kept is not law.mechanism or kept.structure.is_enclosure
        is_near |= bool(known and known.error + known.cut)
        result = audit_class(kept, against, values, Uncertainty(RARE) if is_near else None)
        if known and known.cut and result.verdict == "supported":  # perhaps by that mass alone
            bare = _without_tails(law.mechanism, 0.0, _COMMON)
            strict = audit_class(bare, against, values, Uncertainty(RARE, known.cut))
            if strict.verdict == "undecided":
                result, notes = strict, (*notes, _CUT_OFF)
        result.notes += (TRACED, *law.notes, *[IDEAL] * ideal, *notes)
        result.notes += (_NEARLY,) * (is_near and result.verdict == "supported")
        return result

    def both_ways(subject: Sampler) -> ClassAudit:
        results = [audit(subject)]
        if subject.without_rng:
            results.append(audit(subject.without_rng, WITHOUT_RNG))
        return worst_of(results)

    return with_either_rng(sampler, both_ways)


def _without_tails(mechanism: Mechanism, cut: float, rare: float = RARE) -> Mechanism:
    """The rare outputs join a common one. That is post-processing, so a refutation carries back.

    So is adding a little to the other entries, which covers their steps of 2^-53. The mass that
    was cut off may belong to any output, so it takes the place of a zero.
    """
    rows, peaks = list(mechanism), mechanism.table.floats.max(axis=0)
    labels = map(str, mechanism.outputs)
    kept = [y for y, label in enumerate(labels) if peaks[y] > rare and CUT_OFF not in label]
    if len(kept) in (0, len(peaks)):
        return mechanism
    kept.sort(key=lambda y: min(row[y] for row in rows))

    def smoothed(row: Sequence[Fraction]) -> list[Fraction]:
        others = [row[y] for y in kept[:-1]]
        masses = [
            p + Fraction(cut) + _STEPS * bool(p) for p in (*others, 1 - sum(others, Fraction()))
        ]
        total = sum(masses)
        return [mass / total for mass in masses]

    return Mechanism([*map(smoothed, rows)], mechanism.inputs, [mechanism.outputs[y] for y in kept])
