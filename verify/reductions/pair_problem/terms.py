"""One letter's term of a divergence between two mixtures of a pair, as a sum of simple convex ones.

A letter has the masses p and q. A mixture is given by its weight w, and gives the letter the mass
w p + (1 - w) q. Every term is homogeneous of degree 1, so only the ratio of p to q matters.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeAlias

from flint import arb, fmpq

from verify.arithmetic import Number, Real, is_infinite, maximum
from verify.errors import Undecidable
from verify.language.syntax import Node
from verify.language.vocabulary import QUANTITIES
from verify.model import divergences
from verify.model.formula import traced
from verify.model.generator import is_convex
from verify.model.renyi import renyi_term
from verify.reductions.pair_problem.kinks import kinked
from verify.reductions.reduction import Value
from verify.reductions.terms import generator

BITS = 384
_ONE, _HALF = fmpq(1), fmpq(1, 2)
_SECANT = fmpq(1, 2**280)  # relative to the mass that it varies
_LEAST_MASS = arb(2) ** -4000  # that is written as a fraction

# A term's value at a letter, and its slopes in p and in q.
Jet: TypeAlias = tuple[arb, arb, arb]


def ball(x: Number, bits: int = 300) -> arb:
    if is_infinite(x):
        return arb.nan()
    return x.enclosure(bits) if isinstance(x, Real) else arb(x)


def mixed(weight: Number, p: Number, q: Number) -> Number:
    return weight * p + (1 - weight) * q


@dataclass(frozen=True)
class Power:
    """For the masses x and y of two mixtures: x^a y^(1 - a), negated if a < 1, or x log(x/y)."""

    order: Number
    first: Number
    second: Number

    def __call__(self, p: Number, q: Number) -> Number:
        x, y = mixed(self.first, p, q), mixed(self.second, p, q)
        if self.order == 1:
            return divergences.kl_term(x, y)
        return renyi_term(self.order, x, y) * (1 if self.order > 1 else -1)

    @cached_property
    def _balls(self) -> tuple[arb, ...]:
        sign = 0 if self.order == 1 else 1 if self.order > 1 else -1
        exact = (self.first, 1 - self.first, self.second, 1 - self.second, self.order - 1)
        return tuple(map(ball, (*exact, sign * self.order, sign * (1 - self.order))))

    def jet(self, p: arb, q: arb) -> Jet:
        a, b, c, d, exponent, in_x, in_y = self._balls
        x, y = a * p + b * q, c * p + d * q
        ratio = x / y
        if exponent.is_zero():
            logarithm = ratio.log()
            value, in_x, in_y = x * logarithm, logarithm + 1, -ratio
        else:
            power = ratio**exponent
            value, in_x, in_y = x * power * (in_x + in_y), in_x * power, in_y * power * ratio
        return value, a * in_x + c * in_y, b * in_x + d * in_y

    def curvature(self) -> tuple[Number, Sequence[tuple[Number, Number]]]:
        """c, and two mixtures with their exponents: the second derivative in p is c q^2 x^i y^j."""
        order, apart = self.order, self.first - self.second
        scale = 1 if order == 1 else order * (order - 1) * (1 if order > 1 else -1)
        return scale * apart * apart, ((self.first, order - 2), (self.second, -1 - order))


@dataclass(frozen=True)
class Hinge:
    """max(a p + b q, 0)."""

    a: Number
    b: Number

    def __call__(self, p: Number, q: Number) -> Number:
        return maximum(self.a * p + self.b * q, 0)

    @cached_property
    def slopes(self) -> tuple[arb, arb]:
        return ball(self.a), ball(self.b)

    def jet(self, p: arb, q: arb) -> Jet:
        (a, b), zero = self.slopes, arb(0)
        if (value := a * p + b * q) < 0:
            return zero, zero, zero
        return (value, a, b) if value > 0 else (value.max(zero), a.union(zero), b.union(zero))


@dataclass(frozen=True)
class Convex:
    """A term of which only convexity is known, so that two secants enclose each of its slopes."""

    term: divergences.Term
    first: Number
    second: Number

    def __call__(self, p: Number, q: Number) -> Number:
        return self.term(mixed(self.first, p, q), mixed(self.second, p, q))

    def jet(self, p: arb, q: arb) -> Jet:
        if not (p.is_exact() and q.is_exact() and p > _LEAST_MASS and q > _LEAST_MASS):
            raise Undecidable("a letter that is too extreme for this f")
        x, y = p.fmpq(), q.fmpq()
        value, steps = self(x, y), (_SECANT, -_SECANT)
        in_p = [ball((self(x + h * x, y) - value) / (h * x)) for h in steps]
        in_q = [ball((self(x, y + h * y) - value) / (h * y)) for h in steps]
        return ball(value), arb.union(*in_p), arb.union(*in_q)


Term: TypeAlias = Power | Hinge | Convex
Weighted: TypeAlias = list[tuple[Number, Term]]


def hockey_stick(gamma: Number, first: Number, second: Number) -> Hinge:
    return Hinge(first - gamma * second, 1 - first - gamma * (1 - second))


def terms_of(
    divergence: Node, first: Number, second: Number, value: Value
) -> tuple[Weighted, Number]:
    """Terms with positive weights, and what to add to their sum to get the f-divergence."""
    op, leading = divergence.op, divergence.args[:-2]
    if op in ("TV", "E"):
        return [(_ONE, hockey_stick(value(leading[0]) if leading else _ONE, first, second))], 0
    if op == "JS":
        return [(_HALF, Power(_ONE, side, (first + second) / 2)) for side in (first, second)], 0
    if op in _POWERS:
        weight, order, constant = _POWERS[op]
        return [(weight, Power(order, first, second))], constant
    if op == "Df":
        return _generated(leading[0], first, second, value)
    term = QUANTITIES[op].term
    assert term, "a user's own divergence"
    return [(_ONE, Convex(term, first, second))], 0


_POWERS = {"KL": (_ONE, _ONE, 0), "chi2": (_ONE, fmpq(2), -1), "H2": (fmpq(2), _HALF, 2)}


def _generated(
    formula: Node, first: Number, second: Number, value: Value
) -> tuple[Weighted, Number]:
    """Two functions with the same second derivative give divergences that differ by a constant."""
    if (
        (lines := kinked(formula, value))
        and lines.hinges
        and all(w > 0 for w, _, _ in lines.hinges)
    ):
        masses = ((first, second), (1 - first, 1 - second))
        hinges = ((w, Hinge(*(a * p + b * q for p, q in masses))) for w, a, b in lines.hinges)
        return list(hinges), lines.slope + lines.offset
    from verify.model.calculus import curvature_in_powers

    if not is_convex(f := generator(formula, value)):
        raise Undecidable(f"{formula.text[:80]} is not certainly convex")
    if (powers := curvature_in_powers(traced(f))) is None:
        term = QUANTITIES["Df"].term
        assert term
        return [(_ONE, Convex(partial(term, f), first, second))], 0
    found = [_with_curvature(*power, first, second) for power in powers]
    return found, f(_ONE) - sum(weight * term(_ONE, _ONE) for weight, term in found)


def _with_curvature(
    scale: Number, shift: fmpq, exponent: fmpq, first: Number, second: Number
) -> tuple[Number, Term]:
    """The term of an f whose second derivative is scale ((x + shift)/(1 + shift))^exponent."""
    order, shifted = exponent + 2, mixed(1 / (1 + shift), first, second)
    weight = scale * (1 + shift) ** 2 / (abs(order * (order - 1)) or 1)
    return weight, Power(order, shifted, second) if order > 0 else Power(1 - order, second, shifted)
