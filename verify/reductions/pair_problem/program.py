"""The pair problem: a linear program over measures on letters, and what its multipliers prove.

An f-divergence is the sum over the letters of a term phi(p, q), and so is a Renyi divergence after
exponentiating. Suppose that the objective's term is at most u p + v q + sum of y_i phi_i(p, q) on
every letter, with y_i >= 0. Summing over the letters bounds the objective by u + v + sum of y_i b_i
for every pair within the limits b_i. With densities for masses, and an integral for the sum, the
same holds of continuous distributions.

A term that is infinite at p = 0 or q = 0 is the limit of its values nearby. If the left side has
one, then so has the right, and a limit or the objective itself rules the letter out.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from flint import fmpq

from verify.arithmetic import INF, Number, total
from verify.arithmetic.precision import working_precision
from verify.errors import Rejected, Undecidable
from verify.language.syntax import Node
from verify.reductions.pair_problem.inequality import Inequality
from verify.reductions.pair_problem.terms import BITS, Power, Term, Weighted, ball, hockey_stick
from verify.reductions.program import Linear, Multipliers, Program

LEMMAS = {
    "pair-problem": "An f-divergence, and the exponential of a Renyi divergence, is a sum over the "
    "letters of a term in their masses p and q. So an inequality between those terms, for every "
    "ratio p/q, sums to one between the divergences, for discrete and continuous distributions."
}
FIRST, SECOND, RATIO, LETTER = "first mass", "second mass", "ratio", "letter "
MAX_MULTIPLIERS = 200


class Limit(NamedTuple):
    """The sum of the terms over the letters is at most the bound."""

    terms: Weighted
    bound: Number


class Ratio(NamedTuple):
    """The objective exp(Dmax) between two mixtures. It is at most any g with E_g <= delta."""

    first: Number
    second: Number
    delta: Number


# Limits that all hold, one for each value of a parameter. It raises ValueError for a wrong value.
Family = Callable[[fmpq], Limit]


def member(family: str, parameter: fmpq) -> str:
    return f"{family} at {parameter}"


@dataclass(frozen=True)
class Problem:
    pair: tuple[Node, Node]
    objective: Weighted | Ratio
    limits: Mapping[str, Limit]
    families: Mapping[str, Family]
    support: tuple[Number, Number]  # the least p/q and the least q/p

    def limit(self, name: str) -> Limit:
        if name in self.limits:
            return self.limits[name]
        family, _, parameter = name.rpartition(" at ")
        try:
            return self.families[family](fmpq(parameter))
        except (KeyError, ValueError, ZeroDivisionError) as error:
            raise Rejected(f"the pair problem has no limit named '{name[:80]}'") from error

    def weighted_limits(self, multipliers: Multipliers) -> list[tuple[Number, Limit]]:
        names = (n for n in multipliers if n not in (FIRST, SECOND, RATIO) and not _is_letter(n))
        return [(multipliers[name], self.limit(name)) for name in names]

    def inequality(self, multipliers: Multipliers) -> Inequality:
        objective = self.objective
        if isinstance(objective, Ratio):
            objective = [(fmpq(1), hockey_stick(multipliers.get(RATIO, 0), *objective[:2]))]
        limits = self.weighted_limits(multipliers)
        merged: dict[str, tuple[Number, Term]] = {}
        for weight, term in [*objective, *((-y * w, t) for y, (ts, _) in limits for w, t in ts)]:
            key = _spelling(term)
            merged[key] = (merged.get(key, (0,))[0] + weight, term)
        u, v = (multipliers.get(name, fmpq(0)) for name in (FIRST, SECOND))
        return Inequality(list(merged.values()), u, v, self.support)

    def sum_of_bounds(self, multipliers: Multipliers) -> Number:
        masses = (multipliers.get(name, 0) for name in (FIRST, SECOND))
        return total([*masses, *(y * b for y, (_, b) in self.weighted_limits(multipliers))])

    def price(self, multipliers: Multipliers) -> Number:
        """An upper bound on the objective. A letter is given by log(p/q), and is only a hint."""
        if len(multipliers) > MAX_MULTIPLIERS:
            raise Rejected(f"the pair problem takes at most {MAX_MULTIPLIERS} multipliers")
        if not all(type(y) is fmpq for y in multipliers.values()):
            raise Rejected("the multipliers of the pair problem must be rational")
        if multipliers.get(RATIO, 0) < 0 or any(
            y < 0 for y, _ in self.weighted_limits(multipliers)
        ):
            raise Rejected("a multiplier of the pair problem is negative")
        with working_precision(BITS):
            letters = [ball(t) for name, t in multipliers.items() if _is_letter(name)]
            if not multipliers or self.inequality(multipliers).failure(letters) is not None:
                return INF
        bound = self.sum_of_bounds(multipliers)
        if isinstance(self.objective, Ratio):
            return multipliers.get(RATIO, fmpq(0)) if bound <= self.objective.delta else INF
        return bound


def _spelling(term: Term) -> str:
    """The same for equal terms. For 0 < a < 1, x^a y^(1 - a) can be read from either side."""
    if isinstance(term, Power) and 0 < term.order < 1:
        return min(repr(term), repr(Power(1 - term.order, term.second, term.first)))
    return repr(term)


def _is_letter(name: str) -> bool:
    return name.startswith(LETTER)


@dataclass(frozen=True)
class PairProgram(Program):
    """It lists no variable and no constraint, so only its price can bound it."""

    problem: Problem

    @staticmethod
    def of(problem: Problem) -> "PairProgram":
        return PairProgram(Linear({}), (), {}, problem, price=problem.price, lemmas=LEMMAS)

    def map(self, convert: Callable[[Number], Number]) -> NoReturn:
        raise Undecidable("the pair problem has a variable for every letter")
