"""What the facts say of one pair of distributions, each as formula <= bound.

The outputs KP and KQ inherit a condition on the inputs by data processing, and one on every two
rows because they are the mixture of the pairs of rows (K_x, K_y) with the weights P(x) Q(y). Both
arguments need the condition to bound a convex sum over the letters from above.
"""

from collections.abc import Iterator
from typing import NamedTuple

from verify.language.syntax import KP, KQ, ROWS, K, Node, P, Q, apply
from verify.privacy.classes.ldp import Ldp
from verify.reductions.facts import Fact, Facts
from verify.reductions.pair_problem.reading import Affine, Pair, affine, components, is_polyhedral

INPUTS, OUTPUTS = (P, Q), (KP, KQ)


class Condition(NamedTuple):
    name: str
    form: Affine
    bound: Node
    is_inherited: bool = False


def on(pair: Pair, formula: Node, old: Pair = ROWS) -> Node:
    """A formula about one pair, said of another."""
    return formula.substitute({x.text: new for x, new in zip(old, pair, strict=True)})


def _read(facts: Iterator[Fact], pair: Pair, is_inherited: bool = False) -> Iterator[Condition]:
    for formula, bound in facts:
        if (form := affine(formula)) and set(components(form)) <= set(pair):
            yield Condition(f"{formula} <= {bound}", form, bound, is_inherited)


def _split(formula: Node, bound: Node) -> Iterator[Fact]:
    for part in formula.args if formula.op == "max" else ():
        yield from _split(part, bound)
    yield Fact(formula, bound)


def _stated(facts: Facts) -> Iterator[Fact]:
    """A level is used only as an upper bound."""
    yield from facts.upper
    yield from (Fact(apply("neg", q), apply("neg", b)) for q, b in facts.lower if q != b)
    yield from (part for fact in facts.compound for part in _split(*fact))


def own(pair: Pair, facts: Facts) -> list[Condition]:
    return list(_read(_stated(facts), pair))


def between_rows(facts: Facts) -> Iterator[Fact]:
    """The bounds that hold between every two rows, said of the outputs in each order."""
    measures = [(q.args[0], b) for q, b in facts.upper if q.op == "between_rows" and q.args[1] == K]
    measures += [(apply("E", ldp.a, *ROWS), ldp.delta) for ldp in facts.of(Ldp)]
    for measure, bound in measures:
        for pair in (OUTPUTS, (KQ, KP)):
            yield from _split(on(pair, measure), bound)


def of_rows(facts: Facts) -> list[Condition]:
    return list(_read(between_rows(facts), OUTPUTS, is_inherited=True))


def conditions(pair: Pair, facts: Facts) -> list[Condition]:
    found = own(pair, facts)
    if set(pair) == set(OUTPUTS):
        before = (fact for fact in _stated(facts) if K.text not in fact.quantity.objects)
        processed = (Fact(on(OUTPUTS, formula, INPUTS), bound) for formula, bound in before)
        found += [*of_rows(facts), *_read(processed, pair, is_inherited=True)]
    return list({condition.name: condition for condition in reversed(found)}.values())[::-1]


def needs_letters(found: list[Condition]) -> bool:
    """Whether any is more than the hockey-stick limits that the other reductions know."""
    return not all(is_polyhedral(condition.form) for condition in found)
