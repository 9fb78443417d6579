"""For each privacy class among the facts, the families of mechanisms that hold its worst case.

Mixing rows keeps LDP, so the channel that leads from the dominant pair to any other can be made
part of the mechanism. It does not keep PML. But averaging the rows of inputs that P and Q treat
alike does: the sum of a column stays, its largest entry falls and its least entry rises. So those
inputs share one row, and the program does not grow with their number.

A floor on the outputs is used only with the dominant pair, which keeps the outputs as they are.
Moving to a vertex of the admissible pairs changes them, and may break the floor.
"""

from collections.abc import Iterator

from verify.arithmetic import is_infinite
from verify.language.syntax import KP, KQ
from verify.privacy.cones.cone import Cone
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions import input_pairs
from verify.reductions.columns import Family
from verify.reductions.facts import Facts, Ldp
from verify.reductions.input_pairs import MAX_LETTERS, Pair
from verify.reductions.ratio_caps import capped
from verify.reductions.reduction import Value, at_most_one, is_symbolic

MAX_CAPPED_LETTERS = 4  # under a floor on the outputs, which adds shapes
MAX_PURE_LETTERS = 8  # at delta = 0, where the shapes are fewer


def ldp(fact: Ldp, facts: Facts, value: Value) -> list[Family]:
    a, delta = value(fact.a), value(fact.delta)
    is_pure = bool(delta == 0)

    def family(pair: Pair) -> Family:
        privacy = PairwiseDp(a, delta, len(pair.p))
        return Family(
            pair, (privacy.pure if is_pure else privacy).rays(), delta, at_most_one(delta)
        )

    if not facts.output_floors or is_symbolic(facts, value):  # caps would make too many cases
        most = MAX_PURE_LETTERS if is_pure else MAX_LETTERS
        return list(map(family, input_pairs.mixable_pairs(facts, value, most)))
    pair = input_pairs.dominant_pair(input_pairs.input_cuts(facts, value), MAX_CAPPED_LETTERS)
    return [capped(family(pair), input_pairs.floors(facts, value, (KP, KQ)), a)]


def pml(facts: Facts, value: Value) -> Iterator[list[Family]]:
    """For each PML hypothesis, if the number of inputs is known."""
    for a, c in (map(value, fact) for fact in facts.pml):
        if not is_infinite(a) and (inputs := input_pairs.known_inputs(facts, value)):
            pairs = input_pairs.symmetric_pairs(facts, value, inputs)
            cones = ((p, Cone(1 / a, [c * count for count in p.counts or ()])) for p in pairs)
            yield [Family(p, cone.rays(), 0, 1 - cone.b) for p, cone in cones]
