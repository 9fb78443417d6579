"""The hypotheses of a claim as people write them: 0 < p < 1, with none that the others imply."""

from collections.abc import Collection
from contextlib import suppress
from math import prod

from flint import fmpq

from verify.checker.calculus.domain import Domain, domain_of
from verify.checker.calculus.formulas import SignCondition
from verify.checker.calculus.normal_form import NormalForm, computed
from verify.errors import Undecidable
from verify.language.building import is_subtracted, negative, total
from verify.language.syntax import ZERO, Node, apply, name, number
from verify.results.calculus.readable import readable, summands
from verify.results.document import Line, joined

_LINEAR = ("name", "number", "+", "-", "neg")
_REVERSED = {">": "<", ">=": "<=", "==": "==", "<": ">", "<=": ">="}


def readable_relation(relation: Node, domain: Domain) -> Node:
    """With the terms that are subtracted on the other side, and a constant on the right."""
    formula, op = SignCondition.of(relation)
    normal = domain.simplify(formula)
    terms = summands(readable(computed(lambda form: _unscaled(form, normal, domain)), domain))
    left = total(term for term in terms if not is_subtracted(term))
    right = total(negative(term) for term in terms if is_subtracted(term))
    if not left.names:
        left, right, op = right, left, _REVERSED[op]
    if left.op == "+" and left.args[1].op == "number" and right == ZERO:
        left, right = left.args[0], negative(left.args[1])
    if left.op == "*" and left.args[0].op == "number" == right.op:
        left, right = left.args[1], number(fmpq(right.value / left.args[0].value))
    return apply(op, left, right)


def _unscaled(form: NormalForm, formula: Node, domain: Domain) -> Node:
    """Without its constant factor, and without a denominator that is plainly positive."""
    x = form.of(formula)
    lead, factors = form.factors(x)
    below = (f**-n for f, n in factors if n < 0 and domain.plainly(form.formula(f), ">"))
    return form.formula(prod(below, start=x / abs(lead or 1)))


def hypotheses(domain: Domain, besides: Collection[Node] = ()) -> Line:
    """Without those that say the same as one of `besides`."""
    kept = [apply(op, formula, ZERO) for formula, op in domain.conditions]
    for relation in sorted(kept, key=lambda relation: -relation.size):
        others = [other for other in kept if other != relation]
        is_linear = all(x.op in _LINEAR for x in relation.args[0].walk())
        if (is_linear or len(relation.names) == 1) and domain_of(others, ()).shows(relation):
            kept = others
    for formula, op in map(SignCondition.of, besides):
        with suppress(Undecidable):
            kept = [r for r in kept if r != apply(op, domain.simplify(formula), ZERO)]
    relations = sorted((readable_relation(r, domain) for r in kept), key=lambda r: r.names)
    used = {x for relation in relations for x in relation.names}
    whole: list[Line] = [[name(x), " is whole"] for x in sorted(domain.integers & used)]
    return joined([*([relation] for relation in _chained(relations)), *whole], ", ")


def _chained(relations: list[Node]) -> list[Node]:
    """A lower and an upper bound on the same formula are written as one."""
    for lower in (r for r in relations if ">" in r.op):
        for upper in (r for r in relations if "<" in r.op and r.args[0] == lower.args[0]):
            if not (lower.args[1].names or upper.args[1].names):
                both = apply(upper.op, apply(_REVERSED[lower.op], *lower.args[::-1]), upper.args[1])
                return [both, *_chained([r for r in relations if r not in (lower, upper)])]
    return relations
