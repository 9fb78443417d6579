"""Find a worst case: a witness from below and a dual from above."""

from verify.checker.case import Case
from verify.checker.sizes import MAX_SIZES, covering_points
from verify.engine.attempts import try_point
from verify.engine.effort import Effort
from verify.errors import InputError
from verify.language.statement import Statement
from verify.language.syntax import SIZES
from verify.results.worst import WorstCase


def settle_worst_case(statement: Statement, effort: Effort) -> WorstCase:
    if free := [name for name in statement.parameters if name not in SIZES]:
        raise InputError(
            f"{', '.join(free)} {'have' if free[1:] else 'has'} no value, and a worst case needs a "
            f"number for every parameter. Fix it, as in --set {free[0]}=1/2, or ask `derive` for "
            "a formula."
        )
    case = Case(statement)
    points = covering_points(case.questions[0])
    for point in points or ():
        try_point(case, 0, point)
    if not case.example:
        from verify.engine.contradictions import refuse_contradiction

        refuse_contradiction(statement)
    if points is None and statement.parameters:
        size = statement.parameters[0]
        raise InputError(
            f"The answer depends on `{size}`, which may take more than {MAX_SIZES} values. "
            f"Fix it, as in --given '{size} == 5'."
        )
    return WorstCase(case)
