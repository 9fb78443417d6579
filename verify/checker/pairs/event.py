"""A hockey-stick or max divergence is attained on one event, which leaves two letters.

Merge the letters inside the event, and those outside it. A convex, homogeneous term is subadditive,
so every convex limit holds of the two letters (p, q) and (1 - p, 1 - q). Each of p and q is 0, 1
or in between, and each of those cases is followed.

A hockey stick that is 0 has the empty event. A max divergence has an event with masses x > delta
and y, and is log((x - delta)/y), or infinite if y = 0.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from verify.checker.calculus.domain import domain_of
from verify.checker.calculus.reduced import RealStatement
from verify.checker.calculus.steps import JSON
from verify.checker.exact_text import expect
from verify.checker.pairs.steps import CONTRADICTION, PairStep, apart_from, under, with_members
from verify.checker.pairs.written import Written, WrittenLimit, WrittenRatio, mixed
from verify.checker.symbolic.cases import Branch, EmptyCase
from verify.errors import Rejected
from verify.language.building import minus, over, times, total
from verify.language.syntax import ONE, ZERO, Node, apply
from verify.reductions.pair_problem.families import at

SUPPORT, SHIFT = "support", "events of "


class EventBound(NamedTuple):
    """`value` is the divergence's name in the statement, or None if it is infinite."""

    problem: Written
    p: Node
    q: Node
    z: Node  # for q's place on a distribution function
    value: Node | None

    @property
    def letters(self) -> list[tuple[Node, Node]]:
        return [(self.p, self.q), (minus(ONE, self.p), minus(ONE, self.q))]

    def attained(self) -> tuple[Node | None, list[Node]]:
        """The divergence on the event, and what makes it so."""
        inside = [x for x in (self.p, self.q) if x.names]
        where = [r for x in inside for r in (apply(">", x, ZERO), apply("<", x, ONE))]
        if isinstance(objective := self.problem.objective, WrittenRatio):
            x, y = (mixed(weight, self.p, self.q) for weight in objective[:2])
            found = None if y == ZERO else apply("log", over(minus(x, objective.delta), y))
            return found, [*where, apply(">", x, objective.delta)]
        positive_part = objective(self.p, self.q)
        assert positive_part, "one hockey stick"
        excess = positive_part.args[0]
        return excess, [] if self.p == self.q == ZERO else [*where, apply(">", excess, ZERO)]

    def relations(self, limits: Mapping[str, WrittenLimit]) -> dict[str, list[Node]]:
        """What each limit says of the two letters. One that they make infinite is false."""
        (low, high), found = self.problem.support, {}
        sides = [x for p, q in self.letters for x in ((p, times(low, q)), (q, times(high, p)))]
        found[SUPPORT] = [apply(">=", x, y) for x, y in sides if y != ZERO]
        for name, limit in ((name, limit) for name, limit in limits.items() if limit.is_convex):
            terms = [limit.term(*letter) for letter in self.letters]
            summed = apply("<=", total(filter(None, terms)), limit.bound)
            found[name] = [summed if all(terms) else CONTRADICTION]
        return found

    def shifts(self) -> dict[str, tuple[Node, list[Node]]]:
        """For each family with a shift: q as a function of z, and the bounds on p."""
        found = {}
        for name, (held, _) in self.problem.families.items():
            if (shift := held.family.shift) and self.p.names and self.q.names:
                places = (self.z, minus(self.z, held.level), total([self.z, held.level]))
                q, low, high = (at(shift.cdf, z=z) for z in places)
                found[SHIFT + name] = q, [apply(">=", self.p, low), apply("<=", self.p, high)]
        return found

    def is_possible(self) -> bool:
        """A finite shift takes no mass to 0 or 1, and none from there."""
        found = self.attained()[0]
        has_shift = any(family.held.family.shift for family in self.problem.families.values())
        if has_shift and not (self.p == self.q or (self.p.names and self.q.names)):
            return False
        limits = (r for rs in self.relations(self.problem.limits).values() for r in rs)
        return (found is None) == (self.value is None) and CONTRADICTION not in limits

    def step(self, statement: RealStatement, choice: JSON) -> PairStep:
        variables = [*self.p.names, *self.q.names, self.z.text]
        limits, orders = with_members(self.problem, choice, variables)
        (found, where), known, shifts = self.attained(), self.relations(limits), self.shifts()
        listed = expect(choice.get("limits"), list, "the limits")
        names = [expect(name, str, "a limit") for name in listed]
        shifted = [shifts[name] for name in names if name in shifts]
        if shifted[1:] or not set(names) <= known.keys() | shifts.keys():
            raise Rejected("it names a limit that the event does not have, or two shifts")
        used = [r for name in names for r in (shifts[name][1] if name in shifts else known[name])]
        left = under(statement, *where, *used)
        left = _with(left, self.value, found) if self.value and found else left
        left = _with(left, self.q, shifted[0][0]) if shifted else left
        premises = [apart_from(statement, (), apply(">=", x, ONE)) for x in orders.values()]
        shown = {"found": found, "used": used, "q": shifted[0][0] if shifted else None}
        return PairStep(
            premises, None if CONTRADICTION in used else left, shown | {"orders": orders}
        )


def _with(statement: RealStatement, x: Node, value: Node) -> RealStatement:
    goal, *hypotheses = (
        relation.substitute({x.text: value}) for relation in (statement.goal, *statement.hypotheses)
    )
    return statement._replace(goal=goal, hypotheses=tuple(dict.fromkeys(hypotheses)))


def best_event(
    branch: Branch, problem: Written, names: Sequence[Node], value: Node | None
) -> EventBound:
    """Follow each place of the event's masses that is not plainly impossible."""

    def events() -> Iterator[EventBound]:
        p, q, z = names
        for masses in product((p, ZERO, ONE), (q, ZERO, ONE)):
            yield EventBound(problem, *masses, z, value)

    return branch.choose(lambda: [event for event in events() if event.is_possible()])


def require_points(event: EventBound, statement: RealStatement) -> None:
    """Leave a case in which algebra shows that there is no such event."""
    known = [*statement.hypotheses, *event.attained()[1], *event.relations({})[SUPPORT]]
    if domain_of(known, statement.integers).is_empty():
        raise EmptyCase
