"""Divergences of one pair of distributions, under any limits on divergences of the same pair.

The pair problem bounds the target directly. The other reductions know only hockey-stick limits, so
they are also run, with the hockey-stick limits that the pair problem finds on the inputs and
between the rows. Any two rows of K are the outputs for two point masses, so a maximum over the
rows is at most the same quantity of the outputs, under the facts about K alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from verify.arithmetic import INF, Number, above, maximum, minimum
from verify.errors import TooLarge, Undecidable, Undefined
from verify.language.syntax import KP, KQ, ONE, STAGE, ZERO, K, Node, Q, apply, number
from verify.language.vocabulary import QUANTITIES
from verify.reductions.facts import Fact, Facts
from verify.reductions.pair_problem import ratio_range
from verify.reductions.pair_problem.conditions import (
    between_rows,
    conditions,
    families,
    needs_letters,
    own,
)
from verify.reductions.pair_problem.posing import Posed, at_a_point, largest, posed
from verify.reductions.pair_problem.reading import Pair, affine, components
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.registry import has_a_profile, special
from verify.reductions.terms import INPUTS, OUTPUTS, compared

ROW_LEMMAS = {
    "pairs-of-rows": "Two rows of a mechanism are its outputs KP and KQ for two point masses. "
    "Conversely the outputs are a mixture of pairs of rows, so they keep any bound on a divergence "
    "between rows."
}
_FAILURES = (Undecidable, Undefined, ZeroDivisionError)


def pair_of(target: Node) -> Pair | None:
    found = components(form) if (form := affine(target)) else []
    if len(found) != 2:
        return None
    return next((pair for pair in (INPUTS, OUTPUTS) if {*pair} == {*found}), (found[0], found[1]))


def has_row_limits(facts: Facts) -> bool:
    """Whether anything but LDP is known of the pairs of rows."""
    return any(quantity.op == "between_rows" for quantity, _ in facts.upper)


def problem(target: Node, facts: Facts, value: Value) -> Posed:
    form, pair = affine(target), pair_of(target)
    if not (form and pair):
        raise Undecidable("a formula that is not linear in divergences of one pair")
    return posed(form, pair, conditions(pair, facts), families(pair, facts), at_a_point(value))


def direct(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    with suppress(*_FAILURES):
        return largest(problem(target, facts, value), maximise)
    return INF


class Implied(NamedTuple):
    """A hockey-stick quantity, and the divergence and the facts from which its limit is found."""

    quantity: Node
    divergence: Node
    facts: Facts


def _implied(target: Node, facts: Facts) -> Iterator[Implied]:
    """Those that can tell the other reductions more than the direct bound has."""
    pair, gamma = pair_of(target), target.args[0] if target.op == "E" else ONE
    order = -1 if target.op == "E" and target.args[1] in (Q, KQ) else 1
    known = facts.on_mechanism
    has_mechanism = pair == OUTPUTS and (known.upper or known.lower or known.objects)
    if (has_mechanism or facts.floors or facts.inputs) and needs_letters(INPUTS, facts):
        before = apply("E", gamma, *INPUTS[::order])
        yield Implied(before, before, facts.on_inputs)
    if pair == OUTPUTS and has_row_limits(facts) and conditions(INPUTS, facts):
        for slope in dict.fromkeys([gamma, ONE]):
            yield Implied(apply("eta", slope, K), apply("E", slope, KP, KQ), facts.on_mechanism)
    if pair == OUTPUTS and (stage := facts.cascade) and has_row_limits(stage.facts):
        for slope in dict.fromkeys([gamma, ONE]):
            each = apply("over_stages", apply("eta", slope, STAGE), stage.times, K)
            yield Implied(each, apply("E", slope, KP, KQ), stage.facts)
    if pair == OUTPUTS and facts.output_floors and needs_letters(OUTPUTS, facts):
        after = apply("E", gamma, *OUTPUTS[::order])
        yield Implied(after, after, facts)


def with_inherited(facts: Facts) -> Facts:
    """With each bound on one divergence between the rows, said of the outputs."""
    single = (f for f in between_rows(facts) if f.quantity.op in QUANTITIES)
    new = [f for f in single if f.quantity.op not in ("TV", "E") and not _is_mixed(f.quantity)]
    return replace(facts, upper=(*facts.upper, *dict.fromkeys(new))) if new else facts


def with_limits(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Facts:
    found = [(q, direct(d, known, value, maximise)) for q, d, known in _implied(target, facts)]
    limits = [Fact(q, number(above(maximum(t, 0)))) for q, t in found if t < 1]
    return with_inherited(replace(facts, upper=(*facts.upper, *limits)))


def _is_mixed(formula: Node) -> bool:
    form = affine(formula)
    return bool(form and form.has_mixtures)


def inner(target: Node, facts: Facts) -> Reduction | None:
    return next(special(target, facts), None)


def _is_direct(target: Node, facts: Facts) -> bool:
    """Whether the pair problem can say more than the other reductions."""
    if not (pair := pair_of(target)):
        return False
    is_profile = pair == OUTPUTS and has_a_profile(target, facts)
    return (
        is_profile
        or needs_letters(pair, facts, target)
        or bool((conditions(pair, facts) or _is_mixed(target)) and not inner(target, facts))
    )


def _is_whole(target: Node) -> bool:
    """A positive multiple of one divergence is bounded through that divergence."""
    form = affine(target)
    if form is None or target.op in QUANTITIES:
        return form is not None
    is_negative = any(w.op == "number" and w.value < 0 for w, _ in form.summands)
    return is_negative or (len(form.summands) > 1 and form.constant == ZERO)


def _applies(target: Node, facts: Facts) -> bool:
    is_inherited = pair_of(target) == OUTPUTS and has_row_limits(facts)
    if not _is_whole(target) or _is_largest_when_equal(target, facts):
        return False
    is_limited = any(_implied(target, facts)) and inner(target, facts) is not None
    return is_inherited or is_limited or _is_direct(target, facts)


def _is_largest_when_equal(target: Node, facts: Facts) -> bool:
    """It falls with its one divergence, and nothing keeps the two distributions apart."""
    form, pair = affine(target), pair_of(target)
    if not (form and pair) or target.op in QUANTITIES or form.summands[1:]:
        return False
    return all(w == ONE for condition in own(pair, facts) for w, _ in condition.form.summands)


def _has_mixtures(target: Node, facts: Facts) -> bool:
    """Whether a fact speaks of the same named pair, and mixes it otherwise than the target does."""
    form, pair = affine(target), pair_of(target)
    if not (form and pair and _is_whole(target)) or any(x.op != "object" for x in pair):
        return False
    if not (facts.upper or facts.lower or facts.compound or facts.objects):
        return form.has_mixtures  # the mixing is all that is known
    forms = [form, *(condition.form for condition in own(pair, facts))]
    sides = {side for found in forms for d in found.divergences for side in compared(d)}
    return len(sides.union(*(one.pair for one in families(pair, facts)))) > 2


def _by_members(target: Node, facts: Facts, value: Value) -> Iterator[Number]:
    """A family's member of the target's own order. A lower order has a lower Renyi divergence."""
    if target.op in ("KL", "Renyi") and (pair := pair_of(target)):
        order = apply("max", target.args[0], ONE) if target.op == "Renyi" else ONE
        held = (x for x in families(pair, facts) if x.family.renyi and x.pair == target.args[-2:])
        yield from (value(one.renyi(order)) for one in held)


def ranges(target: Node, facts: Facts) -> list[Node]:
    """Bounds on the length of the range of log likelihood ratios, if the target is smooth."""
    pair, is_smooth = pair_of(target), target.op not in ("TV", "E", "Dmax")
    held = families(pair, facts) if pair and is_smooth else ()
    return list(dict.fromkeys(one.level for one in held if one.family.is_range))


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    """The direct problem comes last, so that multipliers for the others can stand without it."""
    bounds = [value(bound) for q, bound in with_inherited(facts).upper if q == target]
    bounds += _by_members(target, facts, value)
    if (form := affine(target)) and (pair := pair_of(target)):
        bounds += (ratio_range.bound(form, pair, r, value) for r in ranges(target, facts))
    if reduction := inner(target, facts):
        try:
            known = with_limits(target, facts, value, maximise)
            bounds.append(reduction.bound(target, known, value, maximise))
        except _FAILURES as failure:
            if isinstance(failure, TooLarge):
                raise
    if _is_direct(target, facts):
        bounds.append(direct(target, facts, value, maximise))
    return minimum(INF, *bounds)


def _direct_lemmas(target: Node, facts: Facts) -> dict[str, str]:
    held = families(pair, facts) if (pair := pair_of(target)) else []
    found = ROW_LEMMAS if pair == OUTPUTS and has_row_limits(facts) else {}
    return found | dict(lemma for one in held for lemma in one.family.lemmas.items())


def _lemmas(target: Node, facts: Facts) -> dict[str, str]:
    found = _direct_lemmas(target, facts) | (ratio_range.LEMMAS if ranges(target, facts) else {})
    if reduction := inner(target, facts):
        found |= reduction.all_lemmas(target, with_inherited(facts))
    return found


PAIR_PROBLEM = Reduction("pair problem", {}, _applies, _bound, further_lemmas=_lemmas)
OF_MIXTURES = Reduction(
    "pair problem on mixtures", {}, _has_mixtures, direct, further_lemmas=_direct_lemmas
)
REDUCTIONS = (PAIR_PROBLEM,)
