"""For each privacy class among the facts, the families of mechanisms that hold its worst case.

If mixing rows keeps the class, as it keeps LDP, the channel that leads from the dominant pair to
any other can be made part of the mechanism. It does not keep PML. But averaging the rows of inputs
that P and Q treat alike does: the sum of a column stays, its largest entry falls and its least
entry rises. So those inputs share one row, and the program does not grow with their number.

A floor on the outputs is used only with the dominant pair, which keeps the outputs as they are.
Moving to a vertex of the admissible pairs changes them, and may break the floor.
"""

from collections.abc import Iterator

from verify.arithmetic import is_infinite
from verify.language.syntax import KP, KQ
from verify.privacy.guarantee import MadeOfRays
from verify.reductions import input_pairs
from verify.reductions.columns import RayFamily
from verify.reductions.facts import Facts
from verify.reductions.input_pairs import MAX_LETTERS, Pair
from verify.reductions.ratio_caps import capped
from verify.reductions.reduction import Value, is_symbolic

MAX_CAPPED_LETTERS = 4  # under a floor on the outputs, which adds shapes
MAX_PURE_LETTERS = 8  # with no budget, where the shapes are fewer


def has_class(facts: Facts) -> bool:
    return bool(facts.of(MadeOfRays) or (facts.cascade and has_class(facts.cascade.facts)))


def mixable_classes(facts: Facts) -> list[MadeOfRays]:
    return [found for found in facts.of(MadeOfRays) if found.survives_mixing]


def symmetric_classes(facts: Facts) -> list[MadeOfRays]:
    return [found for found in facts.of(MadeOfRays) if not found.survives_mixing]


def groups(facts: Facts, value: Value) -> Iterator[list[RayFamily]]:
    """For each class, families among which its worst case lies."""
    yield from (mixable(g, facts, value) for g in mixable_classes(facts))
    yield from symmetric(facts, value)


def first_stages(facts: Facts, value: Value) -> Iterator[list[RayFamily]]:
    """The same for the first stage of a cascade, of whose outputs nothing is known."""
    for guarantee in mixable_classes(facts.cascade.facts) if facts.cascade else ():
        yield mixable(guarantee, facts.on_inputs, value)


def _family(numbers: MadeOfRays, pair: Pair) -> RayFamily:
    return RayFamily(pair, *numbers.rays(pair.counts or [1] * len(pair.p)))


def mixable(guarantee: MadeOfRays, facts: Facts, value: Value) -> list[RayFamily]:
    numbers = guarantee.at(value)
    most = MAX_PURE_LETTERS if numbers.is_pure else MAX_LETTERS
    if not facts.output_floors or is_symbolic(facts, value):  # caps would make too many cases
        return [_family(numbers, pair) for pair in input_pairs.mixable_pairs(facts, value, most)]
    pair = input_pairs.dominant_pair(input_pairs.input_cuts(facts, value), MAX_CAPPED_LETTERS)
    return [capped(_family(numbers, pair), input_pairs.floors(facts, value, (KP, KQ)), numbers.a)]


def symmetric(facts: Facts, value: Value) -> Iterator[list[RayFamily]]:
    """For each class that mixing does not keep, if the number of inputs is known."""
    for numbers in (guarantee.at(value) for guarantee in symmetric_classes(facts)):
        if not is_infinite(numbers.a) and (inputs := input_pairs.known_inputs(facts, value)):
            pairs = input_pairs.symmetric_pairs(facts, value, inputs)
            yield [_family(numbers, pair) for pair in pairs]
