"""For each privacy class among the facts, the families of mechanisms that hold its worst case.

Mixing rows keeps LDP, so the channel that leads from the dominant pair to any other can be made
part of the mechanism. It does not keep PML. But averaging the rows of inputs that P and Q treat
alike does: the sum of a column stays, its largest entry falls and its least entry rises. So those
inputs share one row, and the program does not grow with their number.
"""

from collections.abc import Iterator

from verify.arithmetic import Number, is_infinite
from verify.language.syntax import KP, KQ
from verify.reductions import input_pairs
from verify.reductions.columns import Family
from verify.reductions.facts import Facts, Ldp
from verify.reductions.input_pairs import MAX_LETTERS
from verify.reductions.ratio_caps import capped
from verify.reductions.rays import ldp_rays, pml_rays
from verify.reductions.reduction import Value, at_most_one, is_symbolic

MAX_CAPPED_LETTERS = 4  # under a floor on the outputs, which adds shapes
MAX_PURE_LETTERS = 8  # at delta = 0, where the shapes are fewer


def ldp(fact: Ldp, facts: Facts, value: Value) -> list[Family]:
    a, delta, least = value(fact.a), value(fact.delta), _output_floors(facts, value)
    is_pure = bool(delta == 0)
    most = MAX_PURE_LETTERS if is_pure else MAX_LETTERS
    pairs = input_pairs.mixable_pairs(facts, value, MAX_CAPPED_LETTERS if any(least) else most)
    found = (Family(p, ldp_rays(len(p.p), a, is_pure), delta, at_most_one(delta)) for p in pairs)
    return [capped(family, least, a) for family in found]


def pml(facts: Facts, value: Value) -> Iterator[list[Family]]:
    """For each PML hypothesis, if the number of inputs is known."""
    for a, c in (map(value, fact) for fact in facts.pml):
        if not is_infinite(a) and (inputs := input_pairs.known_inputs(facts, value)):
            pairs = input_pairs.symmetric_pairs(facts, value, inputs)
            found = (Family(p, pml_rays(p.counts or (), a, c), 0, 1 - 1 / a) for p in pairs)
            yield [capped(family, _output_floors(facts, value)) for family in found]


def _output_floors(facts: Facts, value: Value) -> list[Number]:
    """On symbols the caps would split a proof into too many cases, so the floors are dropped."""
    if not facts.output_floors or is_symbolic(facts, value):
        return []
    return input_pairs.floors(facts, value, (KP, KQ))
