"""Decide a claim in any class, from the evidence about a matrix that is near the true one."""

from collections.abc import Callable

import numpy as np

from verify.arithmetic import float_above, log
from verify.checker.audits.uncertainty import Uncertainty
from verify.checker.audits.verdicts import ClaimedLevels, Law, decide
from verify.checker.evidence import Evidence, Verdict
from verify.language.syntax import K
from verify.model.known_inputs import edges
from verify.model.matrices.entries import Indices

_ROUNDINGS = 16  # how many roundings of the entries a level may be off by
_MARGIN = 1e-6  # the part of a level by which it may be off, if some mass is uncertain


def decide_class(
    evidence: Evidence, between: Callable[[Indices | None], Law], uncertainty: Uncertainty | None
) -> Verdict:
    """A class has no bound on what an error does to its level, so such a law is never proved.

    Nor is it refuted while mass that was cut off may yet fill a zero.
    `between` gives the law under some ordered pairs of inputs, or under all.
    """
    law = between(None)
    if evidence.verdict == "proved" and (uncertainty or law.is_enclosure):
        return "supported"
    if not (scope := evidence.counterexample) or not (uncertainty or law.rounding):
        return evidence.verdict
    goal = evidence.statement.goals[0]
    quantity, level = goal.args
    is_dp = goal.op == "<=" and quantity.op in ("eta", "eta_neighbours") and quantity.args[1] == K
    if not uncertainty and is_dp and (gamma := scope(quantity.args[0])) >= 1:
        if quantity.op == "eta_neighbours":
            graph = (scope.argument("graph", node) for node in quantity.args[2:])
            pairs = edges(len(scope.instance[K.text]), *graph)
            law = between(np.array([*pairs, *(pair[::-1] for pair in pairs)]))
        verdict = decide(law, ClaimedLevels(log(gamma), scope(level))).verdict
        return "supported" if verdict == "proved" else verdict
    relative = _MARGIN if uncertainty else _ROUNDINGS * law.rounding
    absolute = uncertainty.error if uncertainty else relative
    most = float_above(scope(level)) * (1 + relative) + absolute
    if float_above(scope(quantity)) <= most:
        return "supported"
    return "undecided" if uncertainty and uncertainty.cut else "refuted"
