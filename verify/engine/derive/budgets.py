"""Budgets past their quantity's range: TV(P, Q) <= t says the same for every t from 1 on."""

from dataclasses import replace

from flint import fmpq

from verify.engine.derive.piece import ProposedFormula
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.syntax import Node, apply, name, number
from verify.language.vocabulary import natural_range
from verify.reductions.question import Question


def ceilings(question: Question) -> dict[str, fmpq]:
    """The parameters that do nothing but bound quantities, with the most that those can be."""
    statement, found = question.statement, {}
    for parameter in statement.parameters:
        bounded = [q for q, bound in question.facts.upper if bound.text == parameter]
        highs = [natural_range(quantity)[1] for quantity in bounded]
        if highs and all(isinstance(high, fmpq) for high in highs):
            uses = [formula for formula in statement.formulas if parameter in formula.names]
            if all(_is_idle(use, parameter, max(highs), bounded) for use in uses):
                found[parameter] = max(highs)
    return found


def _is_idle(formula: Node, parameter: str, ceiling: fmpq, bounded: list[Node]) -> bool:
    """Whether a relation holds for every value of the parameter from the ceiling on."""
    if formula.op not in ("<=", ">=", "<", ">"):
        return False
    smaller, larger = formula.args if formula.op.startswith("<") else formula.args[::-1]
    if larger.text != parameter or parameter in smaller.names:
        return False
    if smaller.op == "number":
        return Scope({parameter: ceiling}).satisfies(formula)
    return smaller in bounded


def within(statement: Statement, highest: dict[str, fmpq]) -> Statement:
    limits = [apply("<=", name(parameter), number(high)) for parameter, high in highest.items()]
    return replace(statement, hypotheses=(*statement.hypotheses, *limits))


def extended(proposal: ProposedFormula, highest: dict[str, fmpq]) -> ProposedFormula:
    """A proposal that was made within the ceilings, for all values of the budgets."""
    formula, pieces, notes = proposal
    capped = {p: apply("min", name(p), number(x)) for p, x in highest.items() if p in formula.names}
    said = [
        f"{p} above {highest[p]} limits nothing, hence {capped[p]}. The pieces are for "
        f"{p} <= {highest[p]}; with that hypothesis the formula has {p} alone."
        for p in capped
    ]
    return ProposedFormula(formula.substitute(capped), pieces, [*notes, *said])
