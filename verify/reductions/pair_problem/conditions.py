"""What the facts say of one pair of distributions, each as formula <= bound.

The outputs KP and KQ inherit a condition on the inputs by data processing, and one on every two
rows because they are the mixture of the pairs of rows (K_x, K_y) with the weights P(x) Q(y). Both
arguments need the condition to bound a convex sum over the letters from above.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verify.language.syntax import KP, KQ, ONE, ROWS, K, Node, apply
from verify.language.vocabulary import QUANTITIES, natural_range
from verify.privacy.guarantee import BetweenAllRows
from verify.reductions.facts import Fact, Facts
from verify.reductions.pair_problem.families import Held, held, on
from verify.reductions.pair_problem.reading import Affine, Pair, affine, components, is_polyhedral
from verify.reductions.terms import INPUTS, OUTPUTS


class PairCondition(NamedTuple):
    name: str
    form: Affine
    bound: Node
    is_inherited: bool = False


def read(facts: Iterable[Fact], pair: Pair, is_inherited: bool = False) -> Iterator[PairCondition]:
    for formula, bound in facts:
        if (form := affine(formula)) and set(components(form)) <= set(pair):
            yield PairCondition(f"{formula} <= {bound}", form, bound, is_inherited)


def _is_nonnegative(formula: Node) -> bool:
    if formula.op in QUANTITIES:
        return bool(natural_range(formula)[0] == 0)
    return formula.op == "+" and all(map(_is_nonnegative, formula.args))


def _split(formula: Node, bound: Node) -> Iterator[Fact]:
    """A bound on a maximum, or on a sum of terms that are never negative, holds of each part."""
    is_unread_sum = formula.op == "+" and not affine(formula) and _is_nonnegative(formula)
    for part in formula.args if formula.op == "max" or is_unread_sum else ():
        yield from _split(part, bound)
    yield Fact(formula, bound)


def _stated(facts: Facts) -> Iterator[Fact]:
    """A level is used only as an upper bound."""
    yield from facts.upper
    yield from (Fact(apply("neg", q), apply("neg", b)) for q, b in facts.lower if q != b)
    yield from (part for fact in facts.compound for part in _split(*fact))


def own(pair: Pair, facts: Facts) -> list[PairCondition]:
    return list(read(_stated(facts), pair))


def between_rows(facts: Facts) -> Iterator[Fact]:
    """The bounds that hold between every two rows, said of the outputs in each order."""
    measures = [(q.args[0], b) for q, b in facts.upper if q.op == "between_rows" and q.args[1] == K]
    measures += [(apply("E", ldp.a, *ROWS), ldp.delta) for ldp in facts.of(BetweenAllRows)]
    for measure, bound in measures:
        for pair in (OUTPUTS, (KQ, KP)):
            yield from _split(on(pair, measure), bound)


def inherited(pair: Pair, facts: Facts) -> list[Fact]:
    if set(pair) != set(OUTPUTS):
        return []
    before = (fact for fact in _stated(facts) if K.text not in fact.quantity.objects)
    return [*between_rows(facts), *(Fact(on(OUTPUTS, x, INPUTS), bound) for x, bound in before)]


def families(pair: Pair, facts: Facts) -> list[Held]:
    return list(dict.fromkeys(held([*_stated(facts), *inherited(pair, facts)], pair)))


def conditions(pair: Pair, facts: Facts) -> list[PairCondition]:
    found = [*own(pair, facts), *read(inherited(pair, facts), pair, True)]
    return list({condition.name: condition for condition in reversed(found)}.values())[::-1]


def needs_letters(pair: Pair, facts: Facts, besides: Node | None = None) -> bool:
    """Whether more is known than the hockey-stick limits that the other reductions read."""
    forms = (c.form for c in conditions(pair, facts) if c.form.summands != ((ONE, besides),))
    return bool(families(pair, facts)) or not all(map(is_polyhedral, forms))
