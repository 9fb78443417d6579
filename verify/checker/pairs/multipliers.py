"""Multipliers that are formulas, and the inequality on one letter that they leave to prove.

`reductions.pair_problem.program` shows what such an inequality proves. Each term is homogeneous,
so one mass is taken as 1. Each is the limit of its values along a segment from inside, so the
inequality is needed only where every mass is positive. There are three kinds of letter.

* ratio: the masses (x, 1), for x within the support.
* range: Dmax(A, B) + Dmax(B, A) <= r puts x in [e^(s - r), e^s]. Take s = Dmax(A, B). Unless A = B,
  when any s will do, both divergences are positive, so 0 < s < r.
* shared part: TV(P, Q) <= t <= 1 gives P = (1 - t) R + t P' and Q = (1 - t) R + t Q'. If P' K, Q' K
  and KQ give a letter the masses a, b and 1, then t b <= 1, and KP gives it 1 + t (a - b). All four
  are outputs of K, so any two of them keep each convex limit between its rows.
"""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from verify.checker.calculus.reduced import RealStatement
from verify.checker.calculus.steps import JSON
from verify.checker.pairs.steps import PairStep, apart_from, formulas, under, with_members
from verify.checker.pairs.written import Written, WrittenLimit, WrittenRatio, hinge, mixed
from verify.errors import Rejected
from verify.language.building import minus, negative, over, times, total
from verify.language.syntax import ONE, ZERO, Node, apply

RATIO = "ratio"


class SymbolicLetter(NamedTuple):
    masses: Mapping[str, Node]  # under each distribution, of which the first two are the pair
    variables: Sequence[str]
    where: Sequence[Node] = ()
    ends: tuple[Node, Node | None] = (ZERO, None)  # of the ratio
    existing: Sequence[Node] = ()  # what is known of a new name that the multipliers may use

    @property
    def pair(self) -> tuple[Node, Node]:
        p, q, *_ = self.masses.values()
        return p, q


def by_ratio(problem: Written, x: Node, support: tuple[Node, Node]) -> SymbolicLetter:
    (first, second), (low, high) = (side.text for side in problem.pair), support
    if low == ONE:
        return SymbolicLetter({first: ONE, second: ONE}, ())
    where = [apply(">", x, ZERO), apply(">=", x, low), apply("<=", times(high, x), ONE)]
    kept = [relation for relation, end in zip(where, (x, low, high), strict=True) if end != ZERO]
    ends = low, None if high == ZERO else over(ONE, high)
    return SymbolicLetter({first: x, second: ONE}, [x.text], kept, ends)


def by_range(problem: Written, x: Node, s: Node, length: Node) -> SymbolicLetter:
    support = apply("exp", minus(s, length)), apply("exp", negative(s))
    inside = apply(">", s, ZERO), apply("<", s, length)
    return by_ratio(problem, x, support)._replace(existing=inside)


def by_shared_part(a: Node, b: Node, t: Node) -> SymbolicLetter:
    masses = {"KP": total([ONE, times(t, minus(a, b))]), "KQ": ONE, "KP'": a, "KQ'": b}
    where = apply(">", a, ZERO), apply(">", b, ZERO), apply("<", times(t, b), ONE)
    return SymbolicLetter(masses, [a.text, b.text], where)


class PairDual(NamedTuple):
    """The bound on one target. `value` is its name in the statement, or None if it is infinite."""

    problem: Written
    letter: SymbolicLetter
    value: Node | None
    targets: Sequence[str]  # the names of all of them, and of the levels that the route ignores

    def sums(self, limits: Mapping[str, WrittenLimit]) -> dict[str, tuple[Node, Node]]:
        """Each limit's term and bound, on each pair of distributions that keeps it."""
        masses, found = self.letter.masses, {}
        for first, second in permutations(masses, 2) if len(masses) > 2 else [(*masses,)]:
            for name, limit in limits.items():
                term = limit.term(masses[first], masses[second])
                assert term, "the masses are positive"
                where = f" on {first}, {second}" if len(masses) > 2 else ""
                found[name + where] = term, limit.bound
        return found

    def objective(self, ratio: Node) -> Node:
        if isinstance(objective := self.problem.objective, WrittenRatio):
            x, y = (mixed(weight, *self.letter.pair) for weight in objective[:2])
            return hinge(ONE, negative(ratio), x, y)
        found = objective(*self.letter.pair)
        assert found, "the masses are positive"
        return found

    def step(self, statement: RealStatement, choice: JSON) -> PairStep:
        letter, objective = self.letter, self.problem.objective
        limits, orders = with_members(self.problem, choice, letter.variables)
        sums, ones = self.sums(limits), {name: (x, ONE) for name, x in letter.masses.items()}
        found = formulas(choice, "multipliers", {*sums, *ones, RATIO}, letter.variables)
        if (RATIO in found) != isinstance(objective, WrittenRatio):
            raise Rejected("a max divergence, and nothing else, needs a ratio")
        ratio = found.pop(RATIO, ONE)
        rows = [(y, *(sums | ones)[name]) for name, y in found.items()]
        above, bound = (total(times(row[0], row[k]) for row in rows) for k in (1, 2))
        needed = [apply(">=", order, ONE) for order in orders.values()]
        needed += [apply(">=", y, ZERO) for name, y in found.items() if name in sums]
        if isinstance(objective, WrittenRatio):
            needed, bound = [*needed, apply("<=", bound, objective.delta)], ratio
            needed.append(apply(">", ratio, ZERO))
        statement = under(statement, *letter.existing)
        on_letters = apply("<=", self.objective(ratio), above)
        premises = [under(apart_from(statement, self.targets, on_letters), *letter.where)]
        premises += (apart_from(statement, self.targets, goal) for goal in needed)
        bound = self.problem.finish(bound)
        if self.value is None:  # a bound that is defined is finite
            premises.append(apart_from(statement, self.targets, apply("<=", bound, bound)))
        left = self._bounded(statement, self.value, bound) if self.value else None
        return PairStep(premises, left, {"rows": rows, "bound": bound, "orders": orders})

    def _bounded(self, statement: RealStatement, value: Node, bound: Node) -> RealStatement:
        smaller, larger = statement.goal.args
        if smaller == value and not set(self.targets) & set(larger.names):
            return apart_from(statement, self.targets, apply(statement.goal.op, bound, larger))
        return under(statement, apply("<=", value, bound))
