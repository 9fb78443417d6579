"""Solve the pair problem: multipliers for the checker, and a pair of a few letters.

The simplex method runs on a few letters, more are added where the multipliers fail, and Newton's
method finishes. Each limit is tightened a little first, so that the rounded pair meets it exactly.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from flint import arb, arb_mat, fmpq

from verify.arithmetic import INF, Number, above, total
from verify.arithmetic.precision import working_precision
from verify.arithmetic.simplest import simplest_between
from verify.errors import OutOfTime, Undecidable
from verify.reductions.pair_problem.program import (
    FIRST,
    LETTER,
    RATIO,
    SECOND,
    Limit,
    PairProgram,
    Problem,
    Ratio,
)
from verify.reductions.pair_problem.terms import BITS, ball
from verify.reductions.program import Basis, Solution
from verify.reductions.program import Multipliers as Multipliers
from verify.solvers.pair_problem.exact_pair import exact_pair
from verify.solvers.pair_problem.exchange import Exchange, LetterBasis, unit
from verify.solvers.pair_problem.letters import FAR, Letter, LetterColumn, arcs
from verify.solvers.pair_problem.members import solve_with_members
from verify.solvers.pair_problem.tangency import polished

_SLACKS = (-216, -140, -64)  # binary exponents of what a bound gives up, in the order of trying
_TIGHTER = 26  # each limit gives up this many binary digits more
_MAX_ROUNDS = 260
_MAX_EXPONENT = 60_000  # binary, of a multiplier
_HUGE = arb(2) ** _MAX_EXPONENT
_SNAP = fmpq(2**6, FAR)
_BY_CHANCE = fmpq(1, 2**14)
_NO_BOUND = Solution(INF, {}, {}, Basis((), ()))
_Optima = list[tuple[LetterBasis, Exchange]]


def solve_pair(program: PairProgram) -> Solution:
    """The values are the masses p0, q0, p1, q1, ... of the letters."""
    with working_precision(BITS):
        if (problem := program.problem).families:
            return solve_with_members(problem, partial(solve_under, optima=[]))
        return solve_under(problem, problem.limits, [])


def solve_under(problem: Problem, limits: Mapping[str, Limit], optima: _Optima) -> Solution:
    """`optima` gathers those under other members of the same families, as places to start."""
    found = _by_exchange(problem, limits, optima)
    if isinstance(problem.objective, Ratio) or not any(x >= 1 for x in problem.support):
        return found
    exact = {FIRST: above(total(w * term(fmpq(1), fmpq(1)) for w, term in problem.objective))}
    bound = problem.price(exact)  # the distributions are equal, so no room is needed
    return replace(found, optimum=bound, multipliers=exact) if bound < found.optimum else found


def _by_exchange(problem: Problem, limits: Mapping[str, Limit], optima: _Optima) -> Solution:
    for exponent in _SLACKS:
        try:
            return _Solver(problem, limits, arb(2) ** exponent).solution(optima)
        except OutOfTime:
            raise
        except _Unbounded:
            break
        except (Undecidable, ZeroDivisionError):
            continue
    return _NO_BOUND


def _opposites(limits: list[Limit]) -> dict[int, int]:
    """For each limit that is one side of an equation, the other side."""
    index = {repr(Limit([(-w, t) for w, t in terms], -b)): i for i, (terms, b) in enumerate(limits)}
    return {i: index[repr(limit)] for i, limit in enumerate(limits) if repr(limit) in index}


class _Unbounded(Undecidable):
    """The multipliers fail only beyond the last letter."""


class _Solver:
    def __init__(self, problem: Problem, limits: Mapping[str, Limit], slack: arb) -> None:
        self.problem, self.limits = problem, limits
        delta = ball(problem.objective.delta) if isinstance(problem.objective, Ratio) else None
        self.slack = (
            slack.min(delta * slack.sqrt()).mid() if delta is not None and delta > 0 else slack
        )
        room = self.slack * 2**_TIGHTER
        self.opposites = _opposites(list(limits.values()))
        bounds = enumerate(ball(limit.bound) for limit in limits.values())
        tighter = [b if i in self.opposites else (b - room * abs(b)).mid() for i, b in bounds]
        ends, size = [arb(1), arb(1), *tighter], 3 + len(limits)
        others: list[LetterColumn] = []
        if delta is not None:
            less = (delta - room * 2**_TIGHTER).max(arb(0)).mid()
            others = [LetterColumn(-arb_mat([[x] for x in (less, *ends, 0)]))]
            ends, size = [*[arb(0)] * len(ends), arb(1)], size + 1
        others += [unit(size, row) for row in range(3, 3 + len(limits))]
        self.exchange = Exchange(arcs(problem, list(limits.values())), others, ends)

    def solution(self, optima: _Optima) -> Solution:
        exchange = self.exchange
        start = exchange.carried(*optima[-1]) if optima else None
        if start and (solved := self._by_newton(start, optima)):
            return solved
        for count in range(_MAX_ROUNDS):
            vertex = exchange.solve()
            if self._room(vertex) > _HUGE:
                raise _Unbounded
            merged = exchange.merged(vertex)
            if (count < 4 or count % 4 == 0) and (solved := self._by_newton(merged, optima)):
                return solved
            if not exchange.refine(vertex, self._room(vertex) / 4):
                if isinstance(found := self._checked(vertex), Solution):
                    return found
                if not self._add(found):
                    raise _Unbounded if abs(found) > FAR else Undecidable
        raise Undecidable("the letters did not converge")

    def _by_newton(self, start: LetterBasis, optima: _Optima) -> Solution | None:
        if (better := polished(start, self.exchange.ends)) and self._is_priced_out(better):
            if isinstance(found := self._checked(better), Solution):
                optima.append((better, self.exchange))
                return found
            self._add(found)
        return None

    def _add(self, t: arb) -> bool:
        return sum(arc.add(t.mid()) for arc in self.exchange.arcs) > 0

    def _room(self, vertex: LetterBasis) -> arb:
        if isinstance(self.problem.objective, Ratio):
            return self.slack
        return (
            self.slack
            * (1 + abs((arb_mat([vertex.prices.entries()[1:]]) * self.exchange.ends)[0, 0]))
        ).mid()

    def _is_priced_out(self, vertex: LetterBasis) -> bool:
        room = self._room(vertex)
        return not any((vertex.prices * x.entries)[0, 0] > room for x in self.exchange.columns())

    def _checked(self, vertex: LetterBasis) -> Solution | arb:
        """The solution if the checker's inequality holds, and otherwise where it may not."""
        letters = [x for x in vertex.columns if isinstance(x, Letter)]
        hints = [x.t for x in letters if not x.is_end]
        multipliers = self._multipliers(vertex)
        if (failure := self.problem.inequality(multipliers).failure(hints)) is not None:
            return failure
        bound = multipliers.get(RATIO) or above(self.problem.sum_of_bounds(multipliers))
        multipliers |= {f"{LETTER}{i + 1}": _short(t) for i, t in enumerate(hints)}
        masses = exact_pair(self.problem, self.limits, self.exchange.merged(vertex))
        values = {
            f"{side}{i}": x
            for i, both in enumerate(masses)
            for side, x in zip("pq", both, strict=True)
        }
        return Solution(bound, values, multipliers, Basis((), ()))

    def _multipliers(self, vertex: LetterBasis) -> dict[str, Number]:
        """A letter of no mass and an infinite divergence asks for an exact multiplier."""
        u, v, *rest = (-vertex.prices).entries()[1:]
        room = self._room(vertex)
        net = (
            y - rest[self.opposites[i]] if i in self.opposites else y for i, y in enumerate(rest)
        )
        ys = [_short(y.max(arb(0))) for y in net]
        ends = (x for x in vertex.columns if isinstance(x, Letter) and x.is_end)
        is_ratio = isinstance(self.problem.objective, Ratio)  # whose delta leaves no more room
        if not is_ratio and any(x.p + x.q < 2**-60 for x in ends):
            ys = list(map(_snapped, ys))
            room = room.max(ball(_SNAP * 2**8 * (1 + sum(ys))))
        found = {FIRST: _short(u + room), SECOND: _short(v + room)}
        return found | {
            name: y
            for name, y in zip([*self.limits, RATIO], ys, strict=False)
            if y or name == RATIO
        }


def _snapped(y: fmpq) -> fmpq:
    """A short fraction next to it, unless that is there by chance: its term may be huge."""
    near = simplest_between(y - _SNAP * (1 + y), y + _SNAP * (1 + y))
    return near if near.q * near.q * _SNAP < _BY_CHANCE else y


def _short(x: arb) -> fmpq:
    with working_precision(300):
        mantissa, exponent = (+x.mid()).mid().man_exp()
    if exponent > _MAX_EXPONENT:
        raise _Unbounded
    return fmpq(0) if exponent < -_MAX_EXPONENT else mantissa * fmpq(2) ** int(exponent)
