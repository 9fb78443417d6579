"""What the reductions leave of a claim in one case: a statement about a few reals."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from verify.arithmetic import Number, is_infinite
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.calculus.domain import domain_of
from verify.checker.calculus.elements import whole
from verify.checker.calculus.formulas import unused_name
from verify.checker.regions import Region
from verify.checker.symbolic.cases import Branch
from verify.checker.symbolic.formulas import Formulas
from verify.errors import Undecidable
from verify.language.evaluate import Scope
from verify.language.syntax import ZERO, Node, apply, compares_objects, name
from verify.language.vocabulary import QUANTITIES


class RealStatement(NamedTuple):
    goal: Node
    hypotheses: tuple[Node, ...]
    integers: frozenset[str]
    meanings: Mapping[Node, Node]  # the quantity for which each new name stands
    bounds: Sequence[Node] = ()  # on the targets, from the reductions


def real_statement(region: Region, scope: Scope) -> RealStatement | None:
    """One that implies the claim in this case, or None if a side of the claim is infinite.

    `scope` has a symbol for each target.
    """
    question = region.question
    assert question.larger
    if is_infinite(scope(question.smaller)) or is_infinite(scope(question.larger)):
        return None
    write = ReducedFormulas(region, scope)
    bounds = list(_bounds(region, write))
    smaller, given = write(question.smaller), []
    for bound in bounds:
        target, limit = bound.args
        if (target, bound.op) == (question.smaller, "<=") and target not in question.larger.walk():
            smaller = limit
        else:
            given.append(apply(bound.op, write(target), limit))
    goal = apply("<" if question.strict else "<=", smaller, write(question.larger))
    return in_the_case(region, write, goal, given)._replace(bounds=bounds)


def in_the_case(
    region: Region,
    write: "ReducedFormulas",
    goal: Node,
    known: Sequence[Node],
    also: Iterable[str] = (),
) -> RealStatement:
    """The goal under hypotheses that hold throughout the case, on its names and those in `also`.

    Any that cannot be written as a formula is left out.
    """
    question, given = region.question, list(known)
    for relation in (r for r in question.filters if not compares_objects(r)):
        with suppress(Undecidable):
            given.append(apply(relation.op, *map(write, relation.args)))
    integers = question.statement.integers
    used = {*question.statement.parameters, *also, *(n for r in [goal, *given] for n in r.names)}
    for relation in _signs(region.branch, write.formulas):
        if set(relation.names) <= used and not domain_of(given, integers).shows(relation):
            given.append(relation)
    meanings = {new: old for old, new in write.names.items() if new.text in used}
    return RealStatement(goal, tuple(dict.fromkeys(given)), integers, meanings)


def _bounds(region: Region, write: "ReducedFormulas") -> Iterator[Node]:
    for target in region.question.targets:
        bound, formula = region.bounds.get(target.formula.text), target.formula
        if bound is not None and not (is_infinite(bound) or is_infinite(write.scope(formula))):
            yield apply(">=" if target.negated else "<=", formula, write.number(bound))


class ReducedFormulas:
    """Formulas in the parameters, and in one new name for each level and each target."""

    def __init__(self, region: Region, scope: Scope) -> None:
        question, self.branch, self.scope = region.question, region.branch, scope
        self.names: dict[Node, Node] = {}
        for quantity in (*question.levels, *(target.formula for target in question.targets)):
            taken = {*question.statement.parameters, *(n.text for n in self.names.values())}
            self.names[quantity] = unused_name("D", taken)
        by_text = {quantity.text: new for quantity, new in self.names.items()}
        self.formulas = Formulas(self.branch.field, lambda text: by_text.get(text) or name(text))

    def number(self, value: Number) -> Node:
        return self.formulas.of(self.branch.element(value))

    def __call__(self, formula: Node) -> Node:
        """As it was written, apart from its quantities and whatever has an infinite part."""
        if formula.op == "list" or is_infinite(self.scope(formula)):
            raise Undecidable("a formula that is no finite number")
        if formula in self.names:
            return self.names[formula]
        if formula.op in QUANTITIES or any(is_infinite(self.scope(arg)) for arg in formula.args):
            return self.number(self.scope(formula))
        return apply(formula.op, *map(self, formula.args)) if formula.args else formula


def _signs(branch: Branch, formulas: Formulas) -> Iterator[Node]:
    """The sign of each polynomial that the case tests. One that has both signs splits the case.

    They are listed once, as a queued case skips work that would put them in the field's table.
    """
    assumed, met = " ".join(branch.assumptions), branch.field.polynomials
    for polynomial in branch.choose(lambda: [[x for text, x in met.items() if text in assumed]]):
        op = _sign(branch, whole(polynomial))
        with suppress(Undecidable):
            yield apply(op, formulas.sum(polynomial), ZERO)


def _sign(branch: Branch, x: RationalFunction) -> str:
    def can_be(y: RationalFunction, strict: bool) -> bool:
        if any(branch.knows(branch.field.plain_sign(-y, s)) for s in (True, not strict)):
            return False
        condition = branch.field.plain_sign(y, strict)
        return branch.choose(lambda: [not branch.excludes(condition)], condition)

    if not (can_be(x, strict=True) or can_be(-x, strict=True)):
        return "=="
    if not can_be(x, strict=True) or branch.decide(branch.field.plain_sign(-x, strict=True)):
        return "<=" if can_be(x, strict=False) else "<"
    return ">=" if can_be(-x, strict=False) else ">"
