"""Find a point at which a proved bound is certainly not attained."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise

from flint import fmpq

from verify.arithmetic import Interval, is_infinite
from verify.checker.evidence import Evidence
from verify.checker.points import PointEvidence
from verify.engine.attempts import offer, try_point
from verify.errors import Rejected, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.model.channels import mix
from verify.solvers.bounds import propose

_MOST_WITNESSES = 6


def look_for_a_gap(evidence: Evidence, goal: int) -> None:
    """A gap counts only where some instance has the coordinates, so move to those of one."""
    question, proof = evidence.questions[goal], evidence.proofs[goal]
    if question.has_side_levels:
        return
    for point in proof.slack_at:
        try_point(evidence, goal, point)
    if proof.tight or not question.levels:
        return
    for instance in _instances(evidence, goal):
        if any(finding.gap is not None for finding in evidence.at(goal)):
            break
        with suppress(Rejected, Undecidable, Undefined):
            point = {**instance.values, **{q.text: instance(q) for q in question.levels}}
            if not any(is_infinite(x) or isinstance(x, Interval) for x in point.values()):
                multipliers = propose(question, point).multipliers
                evidence.examine(PointEvidence(goal, point, multipliers), instance)


def _instances(evidence: Evidence, goal: int) -> Iterator[Scope]:
    """The witnesses so far, those at points with slack first, and the same with other inputs.

    These are drawn towards each other, from where they are and from two point masses.
    """
    findings = sorted(evidence.at(goal), key=lambda finding: finding.excess >= 0)
    for witness in [f.witnessed for f in findings if f.witnessed][:_MOST_WITNESSES]:
        yield witness
        for (first, p), (second, q) in islice(pairwise(witness.instance.distributions.items()), 1):
            if len(p) != len(q):
                continue
            apart = [[fmpq(int(x == letter)) for x in range(len(p))] for letter in (0, 1)]
            for u, v in ((p, q), apart):
                moved = {first: mix(fmpq(4, 5), u, v), second: mix(fmpq(2, 3), v, u)}
                yield from offer(evidence, [witness.instance.with_objects(moved)])
