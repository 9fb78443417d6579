"""The pair problem at one point: formulas become numbers, and a bound on the sum a value."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import INF, Number, Real, above, exp, is_infinite, log, maximum, minimum
from verify.errors import Undecidable, Undefined
from verify.language.syntax import ONE, Node, apply, number
from verify.reductions.pair_problem.conditions import PairCondition
from verify.reductions.pair_problem.families import Held, at
from verify.reductions.pair_problem.program import Family, Limit, PairProgram, Problem, Ratio
from verify.reductions.pair_problem.reading import Affine, Pair, weight_of
from verify.reductions.pair_problem.terms import Hinge, Power, Weighted, hockey_stick, terms_of
from verify.reductions.reduction import Maximise, Value
from verify.reductions.terms import compared, from_sum, to_sum

_ZERO, _ONE = fmpq(0), fmpq(1)
_BITS, _FURTHER = 256, fmpq(1, 2**200)  # for the place of a tangent, past any rounding
Finish = Callable[[Number], Number]


class Posed(NamedTuple):
    """A problem, and the increasing function that turns its optimum into the formula's value."""

    problem: Problem
    finish: Finish


def at_a_point(value: Value) -> Value:
    def exact(node: Node) -> Number:
        if not isinstance(found := value(node), fmpq | Real):
            raise Undecidable("the pair problem needs finite numbers")
        return found

    return exact


def mixtures(divergence: Node, pair: Pair, value: Value) -> tuple[Number, Number]:
    first, second = (value(weight_of(pair[0], side)) for side in compared(divergence))
    if not (0 <= first <= 1 and 0 <= second <= 1):
        raise Undecidable("a mixture with a negative weight")
    return first, second


def _summed(form: Affine, pair: Pair, value: Value) -> tuple[Weighted, Number]:
    """A combination of f-divergences as terms, and a constant."""
    found, constant = [], value(form.constant)
    for weight, divergence in ((value(w), d) for w, d in form.summands):
        terms, offset = terms_of(divergence, *mixtures(divergence, pair, value), value)
        found += [(weight * w, term) for w, term in terms if weight != 0]
        constant += weight * offset
    return found, constant


def limit(form: Affine, bound: Number, pair: Pair, value: Value) -> Limit:
    """Some event has P(B) - g Q(B) >= delta if exp(Dmax) >= g, and none has more if it is <= g."""
    weight, divergence = form.summands[0]
    if divergence.op not in ("Renyi", "Dmax"):
        terms, constant = _summed(form, pair, value)
        return Limit(terms, bound - constant)
    level, sides = (bound - value(form.constant)) / value(weight), mixtures(divergence, pair, value)
    sign = _ONE if value(weight) > 0 else -_ONE
    if divergence.op == "Renyi":
        term = Power(value(divergence.args[0]), *sides)
        return Limit([(sign, term)], sign * to_sum(divergence, value, level))
    delta = value(divergence.args[2]) if divergence.args[2:] else _ZERO
    return Limit([(sign, hockey_stick(exp(level), *sides))], sign * delta)


def objective_of(form: Affine, pair: Pair, value: Value) -> tuple[Weighted | Ratio, Finish]:
    (weight, divergence), constant = form.summands[0], value(form.constant)
    if divergence.op not in ("Renyi", "Dmax"):
        terms, constant = _summed(form, pair, value)
        return terms, lambda found: found + constant
    scale, sides = value(weight), mixtures(divergence, pair, value)
    if divergence.op == "Renyi":
        sign = _ONE if scale > 0 else -_ONE
        terms = [(sign, Power(value(divergence.args[0]), *sides))]
        return terms, lambda found: scale * from_sum(divergence, value, sign * found) + constant
    if not scale > 0:
        raise Undecidable("a max divergence from below")
    delta = value(divergence.args[2]) if divergence.args[2:] else _ZERO
    return Ratio(*sides, delta), lambda found: scale * log(found) + constant


def _least_ratios(found: Limit) -> tuple[Number, Number] | None:
    """The support, if the limit is one: a hinge that is always 0, or equal distributions.

    By Jensen's inequality no term sums to less than its value at (1, 1), and a power sums to more
    unless the distributions are equal.
    """
    if not found.terms or not all(weight > 0 for weight, _ in found.terms):
        return None
    (_, term), *others = found.terms
    if isinstance(term, Hinge) and not others and found.bound == 0:
        sides = ((term.b, term.a), (term.a, term.b))
        low, high = (_ZERO if x <= 0 else _ONE if x + y >= 0 else -x / y for x, y in sides)
        return low, high
    if not any(isinstance(t, Power) and t.first != t.second for _, t in found.terms):
        return None
    return (_ONE, _ONE) if found.bound == sum(w * t(_ONE, _ONE) for w, t in found.terms) else None


def _renyi(one: Held, pair: Pair, value: Value, order: fmpq) -> Limit:
    if order < 1:
        raise ValueError("the orders of a family start at 1")
    formula = apply("Renyi", number(order), *one.pair)
    return limit(Affine(((ONE, formula),)), value(one.renyi(number(order))), pair, value)


def _tangent(one: Held, pair: Pair, value: Value, slope: fmpq) -> Limit:
    """A hockey stick is at most the intercept of any tangent that is no steeper."""
    assert one.family.shift
    place = at(one.family.shift.place, slope=number(slope), level=one.level)
    own, intercept = one.tangent(number(above(value(place), _BITS) + _FURTHER))
    if value(apply("-", own, number(slope))) > 0:
        raise Undecidable("the tangent is too steep")
    formula = apply("E", number(slope), *one.pair)
    return limit(Affine(((ONE, formula),)), value(intercept), pair, value)


def posed(
    form: Affine, pair: Pair, given: Sequence[PairCondition], held: Sequence[Held], value: Value
) -> Posed:
    """A condition that cannot be read at this point is left out."""
    limits, support = {}, (_ZERO, _ZERO)
    objective, finish = objective_of(form, pair, value)
    for name, condition, bound, is_inherited in given:
        with suppress(Undecidable, Undefined, ZeroDivisionError):
            found = limit(condition, value(bound), pair, value)
            if is_inherited and not all(weight > 0 for weight, _ in found.terms):
                continue
            if least := _least_ratios(found):
                support = maximum(support[0], least[0]), maximum(support[1], least[1])
            else:
                limits[name] = found
    families: dict[str, Family] = {}
    for one in held:
        with suppress(Undecidable, Undefined):
            if value(one.level) > 0:
                kinds = ("E", _tangent, one.family.shift), ("Renyi", _renyi, one.family.renyi)
                for word, member, _ in (kind for kind in kinds if kind[2]):
                    families[f"{word} of {one.name}"] = partial(member, one, pair, value)
            else:
                support = _ONE, _ONE
    if not (limits or families or support[0] > 0 or support[1] > 0 or form.has_mixtures):
        raise Undecidable("no limit on the pair is known as a number")
    return Posed(Problem(pair, objective, limits, families, support), finish)


def _at_the_ends(ratio: Ratio, support: tuple[Number, Number]) -> Number:
    """A quotient of two mixtures' masses is monotone in p/q."""
    ends = [(support[0], _ONE), (_ONE, support[1])]
    masses = [[w * p + (1 - w) * q for w in ratio[:2]] for p, q in ends]
    return maximum(*(x / y if y > 0 else INF if x > 0 else _ONE for x, y in masses))


def largest(found: Posed, maximise: Maximise) -> Number:
    problem, objective = found.problem, found.problem.objective
    if isinstance(objective, Ratio):
        bound = _at_the_ends(objective, problem.support)
        if objective.delta > 0 or not is_infinite(bound):
            bound = minimum(bound, maximise(PairProgram.of(problem)))
    else:
        bound = maximise(PairProgram.of(problem))
    return INF if is_infinite(bound) else found.finish(bound)
