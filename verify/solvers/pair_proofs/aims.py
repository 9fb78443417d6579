"""What multipliers must achieve: the sum that the claim allows, and the orders to take it from."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from verify.checker.calculus.domain import Domain, domain_of
from verify.checker.calculus.reduced import RealStatement
from verify.checker.pairs.multipliers import PairDual, SymbolicLetter
from verify.checker.pairs.steps import apart_from
from verify.checker.pairs.written import WrittenLimit, WrittenRatio, hinge, mixed
from verify.language.building import minus, negative, over, times
from verify.language.syntax import ONE, ZERO, Node, apply, name, number
from verify.solvers.calculus.options import FAILURES
from verify.solvers.pair_proofs.algebra import on_a_piece, plainer, solutions

_UNKNOWN = name("#u")
# A letter's masses, with the objective's term and each limit's term there.
AtLetter = tuple[tuple[Node, Node], Node | None, Mapping[str, Node | None]]


@dataclass(frozen=True)
class Aim:
    dual: PairDual
    domain: Domain  # of the parameters
    wanted: Node | None  # the largest sum that gives the claim
    ratio: Node | None
    orders: Mapping[str, Node]

    @property
    def letter(self) -> SymbolicLetter:
        return self.dual.letter

    @cached_property
    def inside(self) -> Domain:
        return self.domain.where(*self.letter.where)

    @cached_property
    def limits(self) -> Mapping[str, WrittenLimit]:
        """Members, where there are any, are tried alone."""
        families = self.dual.problem.families
        members = {key: families[key].member(order) for key, order in self.orders.items()}
        return members or self.dual.problem.limits

    @cached_property
    def sums(self) -> dict[str, tuple[Node, Node]]:
        """The simplest first, and each once."""
        unlike = {found: key for key, found in reversed(self.dual.sums(self.limits).items())}
        return {unlike[found]: found for found in sorted(unlike, key=lambda found: found[0].size)}

    @cached_property
    def objective(self) -> Node:
        return self.dual.objective(self.ratio or ONE)

    def when_equal(self, formula: Node) -> Node:
        return formula.substitute(dict.fromkeys(self.letter.variables, ONE))

    def ends(self) -> Iterator[AtLetter]:
        (low, high), goal = self.letter.ends, self.dual.problem.objective
        for p, q in ((low, ONE), (high, ONE) if high else (ONE, ZERO)):
            if isinstance(goal, WrittenRatio):
                masses = (mixed(weight, p, q) for weight in goal[:2])
                value: Node | None = hinge(ONE, negative(self.ratio or ONE), *masses)
            else:
                value = goal(p, q)
            yield (p, q), value, {key: limit.term(p, q) for key, limit in self.limits.items()}


def aims(dual: PairDual, statement: RealStatement) -> Iterator[Aim]:
    known = apart_from(statement, dual.targets, statement.goal).hypotheses
    domain = domain_of([*known, *dual.letter.existing], statement.integers)
    objective = dual.problem.objective
    values: list[Node | None] = [*_allowed(dual, statement)]
    for allowed in values or [None]:
        if not isinstance(objective, WrittenRatio):
            plain = Aim(dual, domain, allowed and _unfinished(dual, allowed), None, {})
        elif allowed:
            plain = Aim(dual, domain, objective.delta, plainer(domain, apply("exp", allowed)), {})
        else:
            continue
        yield plain
        for key in (key for key, x in dual.problem.families.items() if x.held.family.renyi):
            for order in dict.fromkeys(_orders(plain, key)):
                yield Aim(dual, domain, plain.wanted, plain.ratio, {key: plainer(domain, order)})


def _allowed(dual: PairDual, statement: RealStatement) -> list[Node]:
    """The values of the target at which the claim is an equation."""
    (smaller, larger), value = statement.goal.args, dual.value
    if value is None or (smaller == value and value.text not in larger.names):
        return [larger] if value else []
    own = (h for h in statement.hypotheses if value.text in h.names and h.op != "==")
    inside = [*statement.hypotheses, *(apply(h.op[0], *h.args) for h in own)]
    return solutions(domain_of(inside, statement.integers), smaller, larger, value.text)


def _unfinished(dual: PairDual, allowed: Node) -> Node:
    """The sum from which the target has this value. The last step is undone first."""
    formula = dual.problem.finish(_UNKNOWN)
    while formula != _UNKNOWN:
        inner, other = formula.args[0], formula.args[-1]
        if formula.op == "+" and inner != _UNKNOWN:
            inner, other = other, inner
        allowed = {
            "+": minus(allowed, other),
            "-": apply("+", allowed, other),
            "/": times(allowed, other),
            "log": apply("exp", allowed),
            "neg": negative(allowed),
        }[formula.op]
        formula = inner
    return allowed


def _orders(aim: Aim, key: str) -> Iterator[Node]:
    """The objective's own, Chernoff's for a hockey stick, and then any that the claim has."""
    yield from (n.args[1] for n in aim.objective.walk() if n.op == "^" and n.names)
    held, (x, *_) = aim.dual.problem.families[key].held, (*aim.letter.variables, "")
    with suppress(*FAILURES):
        kinks = solutions(aim.inside, on_a_piece(aim.objective, ONE), ZERO, x)
        for kink in kinks if aim.objective.op == "max" else ():
            cumulant = times(minus(_UNKNOWN, ONE), held.renyi(_UNKNOWN))
            growth = aim.domain.derivative(cumulant, _UNKNOWN.text)
            for loss in (apply("log", kink), apply("log", over(ONE, kink))):
                yield from solutions(aim.domain, growth, loss, _UNKNOWN.text)
    yield from (ONE, number(2))
    parameters = map(name, sorted(aim.domain.names))
    yield from (n for n in parameters if aim.domain.shows(apply(">=", n, ONE)))
