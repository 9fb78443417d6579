"""Weaker bounds on an f-divergence, which an algebraic proof can carry.

The program over column shapes has a logarithm in every gain. These bounds do without, and each is
still exact somewhere, as a published bound often is.

* Interpolation, which has its own module.
* Chord. With t = TV(P, Q), P = t P' + (1 - t) R and Q = t Q' + (1 - t) R. By joint convexity the
  sum over the outputs is at most t times its value for P' and Q', plus 1 - t times its value for
  equal inputs. KP' and KQ' are rows of an LDP mechanism, and any two such rows are a
  post-processing of (delta, a s, s, 0) and its reverse, with s = (1 - delta)/(1 + a).
* Rational gains. KL is the sum over the outputs of p log(p/q) - p + q, which is the integral of
  (p - s)/s from q to p, and so at most (p - q)^2 / (2 min(p, q)). That raises every column's gain,
  and so the optimum. It is exact in the limit of nearly equal outputs.
* Distance of the inputs. Of two inputs that are given as lists, only TV(P, Q) is kept.
"""

from dataclasses import replace
from functools import partial

from flint import fmpq

from verify.arithmetic import Number, maximum, minimum, total
from verify.errors import Undecidable
from verify.language.syntax import KP, Node, P, Q, apply
from verify.model.channels import dot
from verify.model.divergences import Vector, kl_term, summed
from verify.privacy.guarantee import BetweenAllRows, BoundsOutputRatio
from verify.reductions import (
    columns,
    contracted,
    families,
    input_pairs,
    interpolation,
)
from verify.reductions.f_divergence import F_DIVERGENCE
from verify.reductions.facts import Fact, Facts, is_on_mechanism
from verify.reductions.input_divergence import INPUT_DIVERGENCE
from verify.reductions.question import Question, Target
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.registry import special
from verify.reductions.terms import from_sum, is_rational, letter_term, summands

_ONE = fmpq(1)


def _chord(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    term, guarantee = letter_term(target, value), facts.of(BetweenAllRows)[0].at(value)
    cuts = input_pairs.cuts(facts.limits, value)
    tv = minimum(_ONE, *(1 - (1 - t) / maximum(gamma, 1) for gamma, t, _ in cuts))
    apart = summed(term, *guarantee.dominating_rows())
    return from_sum(target, value, contracted.shrunk(apart, tv, term(_ONE, _ONE)))


def _rational_gains(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    parts = [(value(weight), kl.args[0] == KP) for weight, kl in summands(target)]
    if not all(weight > 0 for weight, _ in parts):
        raise Undecidable("a divergence whose weight may not be positive")

    def gain(pair: input_pairs.Pair, column: Vector) -> Number:
        p, q = dot(pair.p, column), dot(pair.q, column)
        return total(w * (_above_kl(p, q) if forward else _above_kl(q, p)) for w, forward in parts)

    return columns.largest_sum(next(families.groups(facts, value)), gain, maximise)


def _above_kl(p: Number, q: Number) -> Number:
    return kl_term(p, q) - p + q if p == 0 or q == 0 else (p - q) * (p - q) / (2 * minimum(p, q))


def _under_ldp(target: Node, facts: Facts) -> bool:
    return bool(facts.of(BetweenAllRows)) and is_on_mechanism(target) and not is_rational(target)


def _has_bounded_ratios(target: Node, facts: Facts) -> bool:
    if not is_on_mechanism(target):
        return bool(facts.limits)
    return bool(
        facts.output_floors
        if facts.of(BetweenAllRows)
        else facts.of(BoundsOutputRatio) and facts.floors
    )


def _by_distance(facts: Facts) -> Facts:
    distance = Fact(apply("TV", P, Q), apply("TV", *facts.objects.values()))
    return replace(facts, upper=(*facts.upper, distance), objects={})


def _own(target: Node, facts: Facts) -> Reduction:
    return next(special(target, _by_distance(facts)))


CHORD = Reduction(
    "chord",
    {
        "chord": "By joint convexity, an f-divergence of the outputs lies below the chord from "
        "equal inputs to disjoint ones, at TV(P, Q). Under LDP the rows (delta, a*s, s, 0) and "
        "their reverse, with s = (1 - delta)/(1 + a) and a = e^eps, are the furthest apart."
    },
    _under_ldp,
    _chord,
    lambda target, facts: not facts.limits and F_DIVERGENCE.is_exact(target, facts),
)
RATIONAL_GAINS = Reduction(
    "rational gains",
    {
        **F_DIVERGENCE.lemmas,
        "rational-gains": "Each output's share of KL, p log(p/q) - p + q, is at most "
        "(p - q)^2 / (2*min(p, q)).",
    },
    lambda target, facts: (
        _under_ldp(target, facts)
        and bool(families.mixable_classes(facts))
        and {d.op for _, d in summands(target)} == {"KL"}
    ),
    _rational_gains,
)
INTERPOLATION = Reduction(
    "interpolation",
    interpolation.LEMMAS,
    _has_bounded_ratios,
    partial(interpolation.bound, with_distance=False),
)
FINER_INTERPOLATION = replace(
    INTERPOLATION,
    name="finer interpolation",
    applies=lambda target, facts: (
        bool(facts.of(BetweenAllRows) and facts.output_floors) and is_on_mechanism(target)
    ),
    bound=partial(interpolation.bound, with_distance=True),
)
DISTANCE = Reduction(
    "distance of the inputs",
    {},
    lambda target, facts: (
        facts.objects.keys() == {P.text, Q.text}
        and bool(facts.parameters)
        and any(special(target, _by_distance(facts)))
    ),
    lambda target, facts, *how: _own(target, facts).bound(target, _by_distance(facts), *how),
    further_lemmas=lambda target, facts: _own(target, facts).all_lemmas(
        target, _by_distance(facts)
    ),
)
_OF_DIVERGENCES = (CHORD, INTERPOLATION, FINER_INTERPOLATION, RATIONAL_GAINS)
RELAXATIONS = {r.name: r for r in (*_OF_DIVERGENCES, DISTANCE)}


def relaxed(question: Question, relaxation: Reduction) -> Question | None:
    """The question with the weaker bound for every target that can take it, if any can."""

    def fits(target: Target) -> bool:
        own = target.reduction
        if own and own.name == "pair problem":
            own = next(special(target.maximised, target.facts), None)
        is_suited = own in (F_DIVERGENCE, INPUT_DIVERGENCE) or (own and relaxation is DISTANCE)
        return (
            bool(is_suited)
            and not target.negated
            and relaxation.applies(target.maximised, target.facts)
        )

    targets = tuple(t._replace(reduction=relaxation) if fits(t) else t for t in question.targets)
    return replace(question, targets=targets) if any(map(fits, question.targets)) else None
