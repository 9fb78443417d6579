"""The largest divergence of the outputs, under limits on smooth divergences of the inputs.

For multipliers y >= 0, the objective is at most its Lagrangian plus the sum of y times each limit.
Scale each input letter's two masses by one weight, and keep both totals at 1. The limits' sums are
linear in those weights and the objective is convex, so the Lagrangian is largest at a vertex, where
two inputs have all the mass. What is left is a function of two numbers for each pair of rows. Under
a class the dominating rows stand for every pair, as processing raises no divergence.

The best multipliers give the concave envelope of the worst case as a function of the limits.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from itertools import combinations
from typing import NoReturn

from flint import fmpq

from verify.arithmetic import Number, is_infinite, total
from verify.errors import Rejected, Undecidable, Undefined
from verify.language.syntax import K, Node
from verify.model.divergences import Matrix
from verify.privacy.guarantee import Dominated
from verify.reductions.facts import Facts
from verify.reductions.pair_problem.conditions import own
from verify.reductions.pair_problem.posing import at_a_point, limit, objective_of
from verify.reductions.pair_problem.program import Limit, Ratio
from verify.reductions.pair_problem.reading import affine
from verify.reductions.pair_problem.terms import Convex, Power, Weighted
from verify.reductions.program import Linear, Multipliers, Program
from verify.reductions.reduction import Maximise, Value
from verify.reductions.terms import INPUTS, OUTPUTS
from verify.reductions.two_inputs.square import SquareTerm, largest

LEMMAS = {
    "two-input-letters": "A divergence of the outputs, less multiples of divergences of the "
    "inputs, is convex in the weights of the input letters at fixed likelihood ratios. So it is "
    "largest when P and Q have two letters. Any two rows of an LDP mechanism are a post-processing "
    "of the quaternary pair."
}
MAX_COLUMNS = 600  # summed over the pairs of rows
_ZERO, _ONE = fmpq(0), fmpq(1)


@dataclass(frozen=True)
class TwoInputs:
    gain: Weighted
    limits: Mapping[str, Limit]
    rows: Matrix

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.rows)), 2))

    def lagrangian(self, pair: tuple[int, int], multipliers: Multipliers) -> list[SquareTerm]:
        """A column that only one of the rows gives is a multiple of that input's own letter."""
        columns = zip(*(self.rows[x] for x in pair), strict=True)
        shares = [(a + b, _ONE if b == 0 else _ZERO if a == 0 else a / (a + b)) for a, b in columns]
        found = [(mass * w, term, s) for mass, s in shares for w, term in self.gain]
        for name, y in multipliers.items():
            found += [(-y * w, t, s) for w, t in self.limits[name].terms for s in (_ZERO, _ONE)]
        merged: dict[object, SquareTerm] = {}
        for index, (weight, term, share) in enumerate(found):
            is_rational = all(type(getattr(term, part.name)) is fmpq for part in fields(term))
            key = (term, share) if is_rational and type(share) is fmpq else index
            merged[key] = SquareTerm(weight + merged.get(key, (0,))[0], term, share)
        return [summand for summand in merged.values() if summand.weight != 0]

    def sum_of_bounds(self, multipliers: Multipliers) -> Number:
        return total([_ZERO, *(y * self.limits[name].bound for name, y in multipliers.items())])

    def price(self, multipliers: Multipliers) -> Number:
        for name, y in multipliers.items():
            if name not in self.limits or type(y) is not fmpq or y < 0:
                raise Rejected(f"'{name[:80]}' must be a limit, with a rational multiplier >= 0")
        most = largest([self.lagrangian(pair, multipliers) for pair in self.pairs])
        return most + self.sum_of_bounds(multipliers)


@dataclass(frozen=True)
class TwoInputProgram(Program):
    """It lists no variable and no constraint, so only its price can bound it."""

    posed: TwoInputs

    def map(self, convert: object) -> NoReturn:
        raise Undecidable("the worst pair of inputs is found only for numbers")


def _is_usable(terms: Weighted) -> bool:
    return all(weight > 0 and not isinstance(term, Convex) for weight, term in terms)


def _limits(facts: Facts, value: Value) -> dict[str, Limit]:
    found = {}
    for name, form, bound, _ in own(INPUTS, facts):
        with suppress(Undecidable, Undefined, ZeroDivisionError):
            found[name] = limit(form, value(bound), INPUTS, value)
    return {name: x for name, x in found.items() if _is_usable(x.terms)}


def _mechanisms(facts: Facts, value: Value) -> Sequence[Matrix]:
    if K.text not in facts.objects:
        return [guarantee.at(value).dominating_rows() for guarantee in facts.of(Dominated)]
    rows = facts.matrix(value)
    return [rows] * (0 < len(rows) * (len(rows) - 1) * len(rows[0]) <= 2 * MAX_COLUMNS)


def bounds(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Iterator[Number]:
    form, value = affine(target), at_a_point(value)
    assert form, "a divergence of the outputs"
    with suppress(Undecidable, Undefined, ZeroDivisionError):
        (gain, finish), limits = objective_of(form, OUTPUTS, value), _limits(facts, value)
        is_smooth = any(isinstance(t, Power) for x in limits.values() for _, t in x.terms)
        if is_smooth and not isinstance(gain, Ratio) and _is_usable(gain):
            for posed in map(partial(TwoInputs, gain, limits), _mechanisms(facts, value)):
                found = maximise(
                    TwoInputProgram(Linear({}), (), {}, posed, price=posed.price, lemmas=LEMMAS)
                )
                yield from () if is_infinite(found) else [finish(found)]
