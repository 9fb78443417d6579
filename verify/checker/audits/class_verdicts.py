"""Decide a claim in any class, from the evidence about a matrix that is near the true one."""

from verify.arithmetic import float_above, is_infinite, log
from verify.checker.audits.uncertainty import Uncertainty
from verify.checker.audits.verdicts import ClaimedLevels, Law, decide
from verify.checker.evidence import Evidence, Verdict
from verify.language.syntax import ZERO, K

_ROUNDINGS = 16  # how many roundings of the entries a level may be off by
_MARGIN = 1e-6  # the part of a level by which it may be off, if some mass is uncertain


def decide_class(evidence: Evidence, law: Law, uncertainty: Uncertainty | None = None) -> Verdict:
    """A class has no bound on what an error does to its level, so such a law is never proved."""
    if evidence.verdict == "proved" and (uncertainty or law.is_enclosure):
        return "supported"
    if not (scope := evidence.counterexample) or not (uncertainty or law.rounding):
        return evidence.verdict
    goal = evidence.statement.goals[0]
    quantity, level = goal.args
    if not uncertainty and level == ZERO and is_infinite(law.ratio().low):
        return "refuted"  # no rounding explains a zero beside a positive entry
    is_ldp = (goal.op, quantity.op) == ("<=", "eta") and quantity.args[-1] == K
    if not uncertainty and is_ldp and (gamma := scope(quantity.args[0])) >= 1:
        verdict = decide(law, ClaimedLevels(log(gamma), scope(level))).verdict
        return "supported" if verdict == "proved" else verdict
    relative = _MARGIN if uncertainty else _ROUNDINGS * law.rounding
    absolute = uncertainty.error if uncertainty else relative
    most = float_above(scope(level)) * (1 + relative) + absolute
    return "refuted" if float_above(scope(quantity)) > most else "supported"
