"""Show that a bound is attained everywhere, by one instance on two letters that is a formula.

It lists the mass of the first letter: one for a distribution, and one for each row of a mechanism.
The definitions are evaluated on symbols, with no reduction. At every value of the coordinates the
instance must meet each hypothesis, give each level in the inequality its value, and make the
smaller side at least the larger. The two are then equal, as the inequality is proved.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from verify.arithmetic import Number, is_infinite
from verify.checker import regions
from verify.checker.calculus.formulas import unused_name
from verify.checker.calculus.steps import formula
from verify.checker.exact_text import expect
from verify.checker.symbolic.cases import Branch, each_case
from verify.errors import Rejected, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.syntax import SIZES, Node, apply
from verify.language.vocabulary import quantities
from verify.model.instance import Instance
from verify.reductions.question import Question

Masses = Mapping[str, Sequence[Node]]  # of the first letter, for each object


def has_free_alphabets(statement: Statement) -> bool:
    axes = (axis for found in statement.alphabets.axes.values() for axis in found)
    is_sized = any(map(statement.size, SIZES)) or statement.integers or statement.steps
    return all(isinstance(axis, str) for axis in axes) and not is_sized


def level_names(question: Question) -> dict[Node, Node]:
    """The levels in the inequality itself, and the names under which a formula may use them."""
    assert question.larger
    taken, found = {*question.statement.parameters}, {}
    named = {*quantities(question.smaller), *quantities(question.larger)}
    for level in (level for level in question.levels if level in named):
        found[level] = unused_name("D", taken)
        taken.add(found[level].text)
    return found


def masses_of(question: Question, document: Any) -> Masses:
    statement, listed = question.statement, expect(document, dict, "the instance that attains it")
    names = {*statement.parameters, *(x.text for x in level_names(question).values())}
    found = {}
    for key, axes in statement.alphabets.axes.items():
        found[key] = list(map(formula, expect(listed.get(key), list, f"the masses of {key}")))
        if len(found[key]) != len(axes) or not has_free_alphabets(statement):
            raise Rejected(f"its {key} does not fit the alphabets")
        if any(quantities(x) or x.kind or not names >= {*x.names} for x in found[key]):
            raise Rejected(f"its {key} is no formula in the parameters and the levels")
    return found


def on_two_letters(question: Question, masses: Masses, at: Scope) -> Scope:
    """The instance at some coordinates, which then keeps only their parameters."""
    parameters = {key: at.values[key] for key in question.statement.parameters}
    levels = {new.text: at(level) for level, new in level_names(question).items()}
    entries = Scope(parameters | levels, lift=at.lift)

    def row(mass: Number) -> tuple[Number, Number]:
        if not 0 <= mass <= 1:
            raise Undefined("a mass that is no probability")
        return mass, 1 - mass

    rows = {key: tuple(row(entries(x)) for x in found) for key, found in masses.items()}
    objects = {key: found if found[1:] else found[0] for key, found in rows.items()}
    return Scope(parameters, Instance(objects, parameters), at.lift)


def is_attained(question: Question, document: Any, seconds: float) -> bool:
    statement, masses = question.statement, masses_of(question, document)
    assert question.larger
    reverse = apply(">=", question.smaller, question.larger)

    def attains(branch: Branch) -> bool:
        at = regions.symbolic_scope(question, branch)
        with branch.reading_the_statement():  # the claim speaks only of where it is defined
            for side in reverse.args:
                if set(statement.unknowns(side)) <= set(question.levels):
                    at(side)
        with suppress(Undefined):
            scope = on_two_letters(question, masses, at)
            return (
                not any(is_infinite(scope(x)) for x in statement.definitions.values())
                and all(map(scope.satisfies, (*statement.hypotheses, reverse)))
                and all(scope(level) == at(level) for level in level_names(question))
            )
        return False

    with suppress(Undecidable, ArithmeticError):
        cases = each_case(attains, seconds)
        return next(cases, False) and all(cases)
    return False
