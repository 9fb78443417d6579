"""A hypothesis on a formula in quantities, as upper bounds on formulas."""

from collections.abc import Iterator

from verify.arithmetic import is_infinite
from verify.language.ranges import Ranges
from verify.language.statement import Statement
from verify.language.syntax import ZERO, Node, apply, in_order
from verify.reductions.facts import Fact


def facts_of(relation: Node, statement: Statement) -> Iterator[Fact]:
    """Two infinite sides meet the relation but have no difference, so one must be finite."""
    for low, high in in_order(relation):
        if not statement.unknowns(high):
            yield Fact(low, high)
        elif _is_bounded(low, statement) or _is_bounded(high, statement):
            yield Fact(apply("-", low, high), ZERO)


def _is_bounded(formula: Node, statement: Statement) -> bool:
    """Whether each of its quantities is certainly finite."""
    found = map(Ranges(statement.hypotheses).of, statement.unknowns(formula))
    return not any(is_infinite(x.low) or is_infinite(x.high) for x in found)
