"""Refuse a statement that is silent about a whole range of what its hypotheses allow.

A formula may lack a value on a boundary, as 1/t does at 0. It may not lack one on a whole range,
and the domain of an argument may not cut a range away.
"""

from contextlib import suppress

from verify.engine.effort import Effort
from verify.errors import InputError, Undecidable, Undefined
from verify.language.evaluate import Scope, constant
from verify.language.partial import doubtful_operations, varies
from verify.language.statement import Statement
from verify.language.syntax import OVER_PAIRS, Node, as_typed


class DividedByZero(InputError):
    """A divisor is 0 whatever the mechanism. In a sweep, such a point is only a boundary."""


def refuse_uncovered(statement: Statement, effort: Effort, example: Scope | None = None) -> None:
    """Raise InputError, with a point and a hypothesis to add. An example saves a search for one."""
    if statement.restrictions:
        from verify.engine.coverage.requirements import of_domains, require

        require(of_domains(statement), effort, example)
    if operations := doubtful_operations(statement):
        from verify.engine.coverage.poles import refuse_ranges_of_poles
        from verify.engine.coverage.requirements import of_operations, require

        _refuse_zero_divisors(operations)
        require(of_operations(statement, operations), effort, example)
        refuse_ranges_of_poles(statement, operations, effort, example)


def _refuse_zero_divisors(operations: list[Node]) -> None:
    formulas = (node.args[0] if node.op in OVER_PAIRS else node for node in operations)
    for node in (part for formula in formulas for part in formula.walk()):
        with suppress(Undecidable, Undefined):
            if node.op == "/" and not varies(node.args[1]) and constant(node.args[1]) == 0:
                raise DividedByZero(
                    f"'{as_typed(node)[:120]}' has no value anywhere, as its divisor is 0. "
                    "Correct the formula, or the values that are set in it."
                )
