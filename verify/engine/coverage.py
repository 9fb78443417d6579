"""Refuse a statement that is silent about a whole range of what its hypotheses allow."""

import re

from verify.checker.coverage import Requirement, open_requirements
from verify.engine.effort import Effort
from verify.errors import InputError
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.vocabulary import quantities

_ZERO_IN_A_LIST = re.compile(r"\[0,|, 0[,\]]")


def refuse_uncovered(statement: Statement, effort: Effort) -> None:
    """Raise InputError, with a point and a hypothesis to add, if a requirement is refuted."""
    for requirement in open_requirements(statement):
        from verify.engine.goals import probed  # most statements need no solver here

        if counterexample := probed(requirement.claim, effort).counterexample:
            raise InputError(_message(requirement, counterexample))
    if any(_ZERO_IN_A_LIST.search(formula.text) for formula in statement.formulas):
        from verify.engine.infinities import refuse_infinite_ranges

        refuse_infinite_ranges(statement, effort)


def _message(requirement: Requirement, scope: Scope) -> str:
    from verify.results.witness import assignments

    (goal,), remedy = requirement.claim.goals, requirement.remedy
    point = {name: scope.values[name] for name in goal.names}
    point |= {quantity.text: scope(quantity) for quantity in quantities(goal)}
    where = f" at {assignments(point)}" if point else ""
    return (
        f"{requirement.complaint}{where}, which the hypotheses allow. A verdict has to cover "
        f"all that they allow. Correct the formula, or add the hypothesis '{remedy}'."
    )
