"""Refuse a statement that is silent about a whole range of what its hypotheses allow.

A formula may lack a value on a boundary, as 1/t does at 0. It may not lack one on a whole range,
and the domain of an argument may not cut a range away.
"""

from verify.engine.effort import Effort
from verify.language.evaluate import Scope
from verify.language.partial import doubtful_operations
from verify.language.statement import Statement


def refuse_uncovered(statement: Statement, effort: Effort, example: Scope | None = None) -> None:
    """Raise InputError, with a point and a hypothesis to add. An example saves a search for one."""
    if statement.restrictions:
        from verify.engine.coverage.requirements import of_domains, require

        require(of_domains(statement), effort)
    if operations := doubtful_operations(statement):
        from verify.engine.coverage.poles import refuse_ranges_of_poles
        from verify.engine.coverage.requirements import of_operations, require

        require(of_operations(statement, operations), effort)
        refuse_ranges_of_poles(statement, operations, effort, example)
