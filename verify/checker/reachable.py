"""Look at the tightness of a proof by regions again, where a level cannot take every value."""

from contextlib import suppress
from functools import partial

from verify.checker.proofs import Unproved
from verify.checker.regions import (
    Bases,
    Tightness,
    bounded,
    is_exact,
    maximised,
    slack,
    symbolic_scope,
    violation,
    with_targets,
)
from verify.checker.symbolic.cases import Branch, each_case
from verify.errors import Undecidable, Undefined
from verify.reductions.question import Question, target_of


def tightness_where_reachable(question: Question, bases: Bases, seconds: float) -> Tightness:
    """Tightness with the values left out that a level cannot take, given the other facts."""
    tightness = Tightness(is_exact(question))

    def examine(branch: Branch) -> None:
        region = bounded(question, branch, symbolic_scope(question, branch), bases)
        maximise = partial(maximised, region, bases)
        for level in question.levels:
            if (target := target_of(level, question.statement, question.facts)).reduction:
                most = target.bound(region.scope, maximise)
                branch.assume(region.scope(level) <= most)
        scope = with_targets(region)
        violation(question, branch, scope)  # which keeps to where the claim is defined
        tightness.examine(region, lambda: slack(region, scope))

    with suppress(Undecidable, Undefined, Unproved):
        all(tightness.holds for _ in each_case(examine, seconds))
        return tightness
    return Tightness(False)
