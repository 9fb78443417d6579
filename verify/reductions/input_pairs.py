"""A few input pairs among which the worst one lies, whatever the mechanism.

Hockey-stick and max-divergence limits cut a polygon out of the plane of tests (Q(B), P(B)). The
pair whose letters are the polygon's edges has all those tests, so by Blackwell's theorem every
admissible pair is its image under some channel. A divergence of the outputs is convex in that
channel, so it is largest when the channel is deterministic: when it only merges letters.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import Number, at_most_one, is_infinite, maximum, minimum, total
from verify.errors import Undecidable
from verify.language.syntax import Node, P, Q
from verify.model.divergences import Vector
from verify.privacy.guarantee import BetweenAllRows, Level
from verify.reductions.event import input_count, rounded_up
from verify.reductions.facts import EventLimit, Facts, input_of
from verify.reductions.reduction import Value
from verify.reductions.testing_region import corners

LEMMAS = {
    "dominant-pair": "The limits on P and Q are met by a pair on a few letters, of which every "
    "other such pair is the image under a channel. For TV(P, Q) <= t it is (t, 1 - t, 0) and "
    "(0, 1 - t, t). A divergence is convex in that channel, so K needs one row for each letter."
}
MAX_LETTERS = 5
_ZERO, _ONE = fmpq(0), fmpq(1)


class Cut(NamedTuple):
    """A limit in numbers: `first`, which is P or Q, is at most gamma times the other, plus t."""

    gamma: Level
    t: Level
    first: Node


class Pair(NamedTuple):
    """Masses under P and under Q. Entry x is spread evenly over counts[x] inputs."""

    p: Vector
    q: Vector
    counts: Sequence[Number] | None = None


def cuts(limits: Sequence[EventLimit], value: Value) -> list[Cut]:
    found = (Cut(value(g), value(t), input_of(first)) for g, t, first, _ in limits)
    return [cut for cut in found if not is_infinite(cut.gamma)]


def floors(facts: Facts, value: Value, pair: tuple[Node, Node] = (P, Q)) -> list[Number]:
    """The least mass of each distribution of the pair, which is 0 if nothing is known."""
    known = [(q.args[0], c) for q, c in facts.lower if q.op == "minp"]
    return [maximum(_ZERO, *(rounded_up(value, c) for d, c in known if d == one)) for one in pair]


def largest_tv(given: Sequence[Cut]) -> Number:
    return minimum(_ONE, *(t for gamma, t, _ in given if _is(gamma, 1)))


def with_floors(given: list[Cut], least: Sequence[Number], letters: Number) -> list[Cut]:
    """The cuts, and those that the least masses of P and Q imply.

    Unless P = Q, one letter has p > q and another q > p. So the overlap 1 - TV is at least the
    two floors and the lesser floor on each other letter. And p / q <= 1 + TV / q.
    """
    if all(_is(floor, 0) for floor in least):
        return given
    overlap = total(least) + (letters - 2) * minimum(*least)
    tv = minimum(largest_tv(given), maximum(1 - overlap, 0))
    ratios = zip(least, (Q, P), strict=True)
    return [Cut(_ONE, tv, P), *(Cut(1 + tv / c, _ZERO, d) for c, d in ratios if c > 0), *given]


def cuts_between_rows(facts: Facts, value: Value) -> list[Cut]:
    limits = (guarantee.at(value) for guarantee in facts.of(BetweenAllRows))
    return [Cut(a, delta, first) for a, delta in limits for first in (P, Q)]


def input_cuts(facts: Facts, value: Value) -> list[Cut]:
    given = cuts(facts.limits, value)
    return with_floors(given, floors(facts, value), input_count(facts, value))


def _is(value: Number, constant: int) -> bool:
    """A test that never splits a symbolic proof into cases."""
    return type(value) is fmpq and bool(value == constant)


def tests(given: Sequence[Cut]) -> list[tuple[Number, Number]]:
    """The corners (Q(B), P(B)) of the polygon, on and above the diagonal."""
    return corners([EventLimit(*cut, cut.first) for cut in given], lambda number: number)


def dominant_pair(given: Sequence[Cut], most: int | None = None) -> Pair:
    """The most distinguishable pair. Cuts are dropped until it has at most `most` letters."""
    if len(given) == 1 and given[0].gamma > 0:  # the polygon's edges, with no branching
        gamma, t = given[0].gamma, at_most_one(given[0].t)
        edges = [(t, _ZERO), (1 - t, (1 - t) / gamma), (_ZERO, 1 - (1 - t) / gamma)]
        edges = edges if given[0].first == P else [(q, p) for p, q in reversed(edges)]
    else:
        edges = [(y - v, x - u) for (u, v), (x, y) in pairwise(tests(given))]
    letters = [(p, q) for p, q in edges if not (_is(p, 0) and _is(q, 0))]
    if not letters:  # a solver has rounded a slope to below 1
        raise Undecidable("limits that no pair meets")
    if most and len(letters) > most:
        return dominant_pair(given[:-1], most)
    return Pair(*zip(*letters, strict=True))


def mergers(pair: Pair, most: int) -> Iterator[Pair]:
    """Every way to merge the pair's letters into at most `most`."""
    labellings: list[tuple[int, ...]] = [(0,)]
    for _ in pair.p[1:]:
        labellings = [(*old, new) for old in labellings for new in range(min(max(old) + 2, most))]
    for labels in reversed(labellings):
        groups = [[x for x, label in enumerate(labels) if label == g] for g in set(labels)]
        yield Pair(*(tuple(total(m[x] for x in group) for group in groups) for m in pair[:2]))


def mixable_pairs(facts: Facts, value: Value, most: int | None = None) -> list[Pair]:
    """For a class that mixing rows keeps: the dominant pair, if there are enough inputs for it."""
    pair, inputs = dominant_pair(input_cuts(facts, value), most), known_inputs(facts, value)
    if inputs is None or inputs >= len(pair.p) or len(pair.p) > MAX_LETTERS:
        return [pair]
    return [merged for merged in mergers(pair, inputs) if len(merged.p) == inputs]


def known_inputs(facts: Facts, value: Value) -> int | None:
    size = value(facts.inputs) if facts.inputs else None
    return int(size) if isinstance(size, fmpq) else None


def symmetric_pairs(facts: Facts, value: Value, inputs: int) -> list[Pair]:
    """For a class that permuting the inputs keeps: every vertex of the admissible pairs.

    Above their floors P and Q are multiples of a free pair, and a common floor leaves a limit on
    TV a limit on the free pair. The inputs that get only their floors share the last entry.
    """
    given, least = cuts(facts.limits, value), floors(facts, value)
    if given:
        least = [minimum(*least)] * 2
    spare = [maximum(1 - inputs * floor, 0) for floor in least]
    if given and least[0] > 0:
        given = [Cut(_ONE, largest_tv(given) / spare[0], P)] if spare[0] > 0 else []

    def raised(free: Pair) -> Pair:
        rest = [fmpq(inputs - len(free.p))] * (inputs > len(free.p))
        sides = zip(free[:2], least, spare, strict=True)
        p, q = ((*(c + s * m for m in masses), *(c * n for n in rest)) for masses, c, s in sides)
        return Pair(p, q, (*[_ONE] * len(free.p), *rest))

    merged = list(mergers(dominant_pair(given, MAX_LETTERS - 1), inputs))
    # With one letter and a common floor, P = Q, which is never worse than another pair.
    return list(map(raised, merged[:-1] if merged[1:] and least[0] == least[1] else merged))


def is_exact(facts: Facts) -> bool:
    """Whether the dominant pair is admissible, and a witness may be as large as it needs."""
    is_sized = facts.inputs or facts.outputs
    return facts.only_budgets and not (is_sized or facts.objects or facts.overlaps)
