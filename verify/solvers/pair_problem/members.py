"""Choose the members of each family of limits, and solve the pair problem under them.

Of hockey sticks, the member that matters has the objective's own slope. Of Renyi divergences it is
the order at which the optimal pair comes closest to its limit, which the secant method finds.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache

from flint import arb, fmpq

from verify.arithmetic import above, below, is_infinite
from verify.arithmetic.binary import exactly
from verify.errors import TooLarge
from verify.reductions.pair_problem.program import Family, Limit, Problem, Ratio, member
from verify.reductions.pair_problem.terms import Hinge, Power, ball
from verify.reductions.program import Solution
from verify.solvers.pair_problem.far_tail import EQUAL, rare_letter

Solve = Callable[[Problem, Mapping[str, Limit]], Solution]
_ONE = fmpq(1)
_STEP = fmpq(1, 2**100)  # relative, for a derivative in the order
_SHRINK = fmpq(1, 2**70)  # the pair moves this far towards equal distributions
_SLOPES = [fmpq(n, 4) ** 2 for n in (4, 5, 6, 8, 12, 20)]  # for an objective with no kink
_ORDERS = [_ONE, *(1 + fmpq(2) ** k for k in range(-6, 14))]
_REACH = 9  # of log(order - 1), either way
_NEGLIGIBLE = fmpq(1, 2**212)  # a bound this small is all slack, whatever the order
_MAX_STEPS, _MAX_ROUNDS = 200, 4


def solve_with_members(problem: Problem, solve: Solve) -> Solution:
    """A hockey-stick family settles a hockey stick, unless another guarantee does better."""
    hinges = {n: f for n, f in problem.families.items() if isinstance(f(_ONE).terms[0][1], Hinge)}
    limits, slopes = dict(problem.limits), {}
    for name, family in hinges.items():
        slopes[name] = list(_slopes(problem, family))
        for slope in slopes[name] or _SLOPES:
            with suppress(TooLarge):
                limits[member(name, slope)] = family(slope)
    powers = {name: family for name, family in problem.families.items() if name not in hinges}
    for name, (slope, *_) in ((name, found) for name, found in slopes.items() if found):
        settled = replace(solve(problem, limits), values=_on_the_curve(hinges[name], slope))
        curves = {_guarantee(name) for name in hinges}  # each implies its own Renyi limits
        if not (others := {n: f for n, f in powers.items() if _guarantee(n) not in curves}):
            return settled
        by_orders = _Orders(problem, dict(problem.limits), others, solve).solution()
        return _better(settled, by_orders)
    return _Orders(problem, limits, powers, solve).solution()


def _better(*solutions: Solution) -> Solution:
    """Bounds that are all slack do not show which guarantee is stricter. The closer pair does."""
    best = min(solutions, key=lambda found: found.optimum)
    slack = [x.values for x in solutions if x.values and abs(x.optimum) < _NEGLIGIBLE]
    closest = min(slack, key=lambda masses: abs(masses["p0"] - masses["q0"]), default=best.values)
    return replace(best, values=closest)


def _guarantee(family: str) -> str:
    return family.partition(" of ")[2]


def _slopes(problem: Problem, family: Family) -> Iterator[fmpq]:
    """Those of the objective's hinges that point the same way as the family's."""
    is_forward, objective = family(1 + _STEP).terms[0][1](_ONE, fmpq(0)) > 0, problem.objective
    if isinstance(objective, Ratio):
        rises = objective.first > objective.second
        t = _log_slope(objective, family, rises) if objective.delta > 0 else arb(0)
        if (rises == is_forward) == (t >= 0) and objective.delta > 0:
            yield abs(t).exp().mid().fmpq()
        return
    for a, b in ((t.a, t.b) for w, t in objective if isinstance(t, Hinge) and w > 0):
        up, down = (a, b) if is_forward else (b, a)
        if up > 0 and -down >= up:
            yield max(below(-down / up), _ONE)


def _log_slope(ratio: Ratio, family: Family, rises: bool) -> arb:
    """Where the family gives just under delta. The objective is a multiple of a member."""
    first, second = (ball(w if rises else 1 - w) for w in ratio[:2])
    delta = ball(ratio.delta) - (ball(ratio.delta) / 2**50).min(arb(2) ** -158)

    def excess(t: arb) -> arb:
        slope, bound = t.exp(), arb(0)
        with suppress(TooLarge):  # too far out in a tail
            bound = ball(family(abs(t).exp().mid().fmpq()).bound)
        bound = bound if t >= 0 else 1 - slope + slope * bound
        found = bound * (first - second) / (second * slope + 1 - second)
        return (found / delta).log().mid() if found > delta / 2**99 else arb.neg_inf()

    if excess(arb(0)) > 0:
        return falling_root(excess, 1e-60, 2, 2**14)
    return -falling_root(lambda t: -excess(-t), 1e-60, 2, 2**14)


def falling_root(function: Callable[[arb], arb], tolerance: float, growth: int, reach: int) -> arb:
    """From 0 on, by growing steps, and then by secants within the bracket, or by halving it."""
    low, step = arb(0), arb(1)
    if not (over := function(low)) > 0:
        return low
    while (under := function(high := low + step)) > 0 and high < reach:
        low, over, step = high, under, growth * step
    if under > 0:
        return high
    last = [(low, over), (high, under)]
    for _ in range(_MAX_STEPS):
        (s, f), (t, g) = last[-2:]
        guess = (t - g * (t - s) / (g - f)).mid()
        if not (f.is_finite() and g.is_finite()):
            guess = arb.nan()
        elif abs(guess - t) < tolerance or g.is_zero():
            return guess if low < guess < high else t
        guess = guess if low < guess < high else ((low + high) / 2).mid()
        last.append((guess, value := function(guess).mid()))
        low, high = (guess, high) if value > 0 else (low, guess)
    return last[-1][0]


def _on_the_curve(family: Family, slope: fmpq) -> dict[str, fmpq]:
    """The event whose masses touch the member's line. The bound's derivative is minus one mass."""
    with suppress(TooLarge):
        (((_, hinge),), bound), step = family(slope), slope * _STEP
        small = below((bound - family(slope + step).bound) / step)
        large = below(bound + slope * small)
        if 0 < small < large < 1:
            event = [large - (large - small) * _STEP, small][
                :: 1 if hinge(_ONE, fmpq(0)) > 0 else -1
            ]
            p, q = (ball(x).mid().fmpq() for x in event)
            return {"p0": p, "q0": q, "p1": 1 - p, "q1": 1 - q}
    return EQUAL


class _Orders:
    def __init__(
        self, problem: Problem, limits: dict[str, Limit], families: dict[str, Family], solve: Solve
    ) -> None:
        self.problem, self.limits, self.families, self.solve = problem, limits, families, solve
        self.orders: dict[str, fmpq] = {}
        self._last_orders: dict[str, fmpq] | None = None

    def _solved(self) -> Solution:
        if self.orders != self._last_orders:
            used = {member(name, x): self.families[name](x) for name, x in self.orders.items()}
            self.last = self.solve(self.problem, self.limits | used)
            self._last_orders = dict(self.orders)
        return self.last

    def solution(self) -> Solution:
        """An unbounded objective needs the members of its own order, and gets no others."""
        terms = [] if isinstance(self.problem.objective, Ratio) else self.problem.objective
        own = [above(t.order) for w, t in terms if isinstance(t, Power) and t.order >= 1 and w > 0]
        self.orders = dict.fromkeys(self.families, max(own, default=fmpq(2)))
        best = self._solved()
        for _ in range(0 if own else _MAX_ROUNDS):
            names = [name for name in self.families if self._is_broken(name)]
            if names and abs(best.optimum) < _NEGLIGIBLE:
                return replace(best, values=rare_letter(self.problem, self.families.values()))
            for name in names:
                self._tune(name)
                best = min(self.last, best, key=lambda found: found.optimum)
            if not names:
                break
        return replace(best, values=self._closer(dict(self.last.values)))

    def _closer(self, masses: dict[str, fmpq]) -> dict[str, fmpq]:
        """One distribution moves towards the other: the one that the objective favours."""
        objective, pairs = (
            self.problem.objective,
            list(zip([*masses][::2], [*masses][1::2], strict=True)),
        )
        if isinstance(objective, Ratio):
            is_first = objective.first > objective.second
        else:
            is_first = not any(isinstance(t, Hinge) and t.a < 0 for _, t in objective)
        for moving, other in (pair if is_first else pair[::-1] for pair in pairs):
            masses[moving] += (masses[other] - masses[moving]) * _SHRINK
        return masses

    def _share(self, name: str, order: fmpq) -> arb:
        """The last pair's Renyi divergence, over its limit."""
        ((_, term),), bound = self.families[name](order)
        masses = [ball(mass).max(arb(2) ** -20_000).mid() for mass in self.last.values.values()]
        found = arb(sum(term.jet(p, q)[0] for p, q in zip(masses[::2], masses[1::2], strict=True)))
        return found / ball(bound) if order == 1 else found.log() / ball(bound).log()

    def _is_broken(self, name: str) -> bool:
        """Whether another order limits the last pair more, or there is no last pair."""
        if is_infinite(self.last.optimum):
            return True
        own = self.orders[name]
        for order in (*_ORDERS, own + own / 2**36, max(own - own / 2**36, _ONE)):
            with suppress(TooLarge):
                if self._share(name, order) > 1 + ball(_SHRINK) / 2**10:
                    return True
        return False

    def _tune(self, name: str) -> None:
        @cache
        def slope(t: float) -> arb:
            """Of the share, at the order 1 + e^t. Where that fails, it points back to t = 0."""
            self.orders[name] = order = 1 + exactly(math.exp(t))
            with suppress(TooLarge):
                if abs(optimum := self._solved().optimum) < _NEGLIGIBLE:
                    return arb(0)
                if not is_infinite(optimum):
                    here, there = (self._share(name, order + h) for h in (0, _STEP))
                    return ((there / here).log() / _STEP * (order - 1)).mid()
            self.orders[name] = _ONE
            return arb(-1 if t > 0 else 1)

        sign = 1 if slope(0.0) > 0 else -1
        if sign < 0:
            self.orders[name] = _ONE
            if not is_infinite(self._solved().optimum) and not self._is_broken(name):
                return
        if abs(falling_root(lambda t: sign * slope(sign * float(t)), 1e-13, 1, _REACH)) >= _REACH:
            self.orders[name] = _ONE
            self._solved()
