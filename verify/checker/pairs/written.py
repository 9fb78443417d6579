"""The pair problem of one case, with formulas in the parameters for its numbers."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from verify.arithmetic import Number, is_infinite
from verify.checker.symbolic.cases import EmptyCase
from verify.errors import Undecidable
from verify.language.building import minus, negative, over, times, total
from verify.language.syntax import ONE, ZERO, Node, apply
from verify.reductions.pair_problem import program, terms
from verify.reductions.pair_problem.conditions import PairCondition
from verify.reductions.pair_problem.families import Held
from verify.reductions.pair_problem.posing import posed
from verify.reductions.pair_problem.reading import Affine, Pair
from verify.reductions.reduction import Value

Write: TypeAlias = Callable[[Number], Node]
# A letter's term, from its masses. Each is ZERO or else positive. An infinite term is None.
Term: TypeAlias = Callable[[Node, Node], Node | None]


class WrittenLimit(NamedTuple):
    """The sum of the term over the letters is at most the bound."""

    term: Term
    bound: Node
    is_convex: bool = True


class WrittenRatio(NamedTuple):
    """A max divergence between the mixtures with these weights."""

    first: Node
    second: Node
    delta: Node


class WrittenFamily(NamedTuple):
    """A family whose level is written out. It holds of the pair, or else of its reverse."""

    held: Held
    is_reversed: bool

    def member(self, order: Node) -> WrittenLimit:
        """The Renyi limit, for an order of at least 1. One that only may be 1 then says nothing."""
        weights = (ZERO, ONE) if self.is_reversed else (ONE, ZERO)
        bound = self.held.renyi(order)
        summed = bound if order == ONE else apply("exp", times(minus(order, ONE), bound))
        return WrittenLimit(partial(_power, order, None, *weights), summed)


class Written(NamedTuple):
    pair: Pair
    objective: Term | WrittenRatio
    finish: Callable[[Node], Node]  # from the objective's sum, or its ratio, to the target; rising
    limits: Mapping[str, WrittenLimit]
    families: Mapping[str, WrittenFamily]
    support: tuple[Node, Node]  # the least p/q and the least q/p, which are both 1 if either is


def mixed(weight: Node, p: Node, q: Node) -> Node:
    return total([times(weight, p), times(minus(ONE, weight), q)])


def hinge(a: Node, b: Node, p: Node, q: Node) -> Node:
    return apply("max", total([times(a, p), times(b, q)]), ZERO)


def _power(
    order: Node, is_high: bool | None, first: Node, second: Node, p: Node, q: Node
) -> Node | None:
    """As `terms.Power`. Where the order may be 1 or more, 0 stands in for a term at y = 0."""
    x, y = mixed(first, p, q), mixed(second, p, q)
    if ZERO in (x, y):
        return None if x != ZERO and (is_high or order == ONE) else ZERO
    if order == ONE:
        return times(x, apply("log", over(x, y)))
    found = times(y, apply("^", over(x, y), order))
    return negative(found) if is_high is False else found


def _weight(weight: Number, write: Write) -> Node:
    return ZERO if weight == 0 else ONE if weight == 1 else write(weight)


def _term(term: terms.Term, write: Write) -> Term:
    if isinstance(term, terms.Hinge):
        return partial(hinge, write(term.a), write(term.b))
    if not isinstance(term, terms.Power):
        raise Undecidable("an f that is no sum of powers and logarithms")
    order, weights = ONE if term.order == 1 else write(term.order), (term.first, term.second)
    return partial(_power, order, bool(term.order >= 1), *(_weight(w, write) for w in weights))


def _sum(weighted: terms.Weighted, write: Write) -> Term:
    parts = [(write(weight), _term(term, write)) for weight, term in weighted]

    def summed(p: Node, q: Node) -> Node | None:
        found = [times(w, x) for w, term in parts if (x := term(p, q))]
        return total(found) if len(found) == len(parts) else None

    return summed


def _finish(
    form: Affine, constant: Callable[[], Number], value: Value, write: Write
) -> Callable[[Node], Node]:
    (weight, divergence), offset = form.summands[0], form.constant
    if divergence.op in ("Renyi", "Dmax") and (weight, offset) != (ONE, ZERO):
        raise Undecidable("a multiple of a Renyi or max divergence")
    if divergence.op == "Dmax":
        return partial(apply, "log")
    if divergence.op != "Renyi" or (order := value(divergence.args[0])) == 1:
        added = write(constant())
        return lambda found: total([found, added])
    sign, divisor = (ONE if order > 1 else negative(ONE)), write(order - 1)
    return lambda found: over(apply("log", times(sign, found)), divisor)


def written(
    form: Affine,
    pair: Pair,
    known: tuple[Sequence[PairCondition], Sequence[Held]],
    value: Value,
    write: Write,
) -> Written:
    def finite(node: Node) -> Number:
        if is_infinite(found := value(node)):
            raise Undecidable("the pair problem needs finite numbers")
        return found

    if any(value(one.level) < 0 for one in known[1]):  # no pair has a measure below 0
        raise EmptyCase
    problem, finish = posed(form, pair, *known, finite)
    objective: Term | WrittenRatio
    if isinstance(ratio := problem.objective, program.Ratio):
        objective = WrittenRatio(
            _weight(ratio.first, write), _weight(ratio.second, write), write(ratio.delta)
        )
    else:
        objective = _sum(ratio, write)
    limits = {
        name: WrittenLimit(_sum(found, write), write(bound), all(w > 0 for w, _ in found))
        for name, (found, bound) in problem.limits.items()
        if not any(isinstance(term, terms.Convex) for _, term in found)
    }
    families = {
        one.name: WrittenFamily(one._replace(level=write(level)), one.pair != pair)
        for one in known[1]
        if not is_infinite(level := value(one.level)) and level > 0
    }
    low, high = (ONE, ONE) if any(x >= 1 for x in problem.support) else map(write, problem.support)
    to_target = _finish(form, lambda: finish(0), finite, write)
    return Written(pair, objective, to_target, limits, families, (low, high))
