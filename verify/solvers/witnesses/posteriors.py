"""Priors and mechanisms whose posteriors are as far from the prior as the hypotheses allow."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import INF, Number, below, is_infinite, log, total
from verify.arithmetic.simplest import simplest_between
from verify.errors import Undecidable, Undefined
from verify.language.syntax import ZERO, Node, apply
from verify.model.divergences import Vector
from verify.model.instance import Instance
from verify.privacy.guarantee import BetweenAllRows
from verify.reductions import priors
from verify.reductions.capacity import CapacityProgram
from verify.reductions.facts import Facts
from verify.reductions.listed_prior import listed_prior
from verify.reductions.pair_problem.program import PairProgram
from verify.reductions.program import Solution
from verify.reductions.reduction import Value
from verify.solvers.witnesses import events, totals
from verify.solvers.witnesses.roles import in_roles

_MOST_INPUTS = 64
_DIGITS = 14  # to which a share is matched


class Cover(NamedTuple):
    """Sets of inputs, each of prior mass `share`. Those that hold any one input weigh as much."""

    share: fmpq
    prior: list[fmpq]
    weights: list[fmpq]
    sets: list[list[bool]]  # by input, and then by set

    def complement(self) -> "Cover":
        return self._replace(share=1 - self.share, sets=[[not x for x in row] for row in self.sets])

    def with_a_singleton(self) -> "Cover":
        """1/share grows by 1."""
        share = self.share / (1 + self.share)
        prior, weights = ([*(x * (1 - share) for x in xs), share] for xs in self[1:3])
        last = [*[False] * len(self.weights), True]
        return Cover(share, prior, weights, [*([*row, False] for row in self.sets), last])


def cover(share: fmpq) -> Cover | None:
    """Euclid's algorithm, so the inputs are as many as the sum of share's partial quotients."""
    steps: list[bool] = []
    while share != 1:
        if len(steps) > 2 * _MOST_INPUTS or not 0 < share < 1:
            return None
        steps.append(is_large := 2 * share > 1)
        share = 1 - share if is_large else share / (1 - share)
    found = Cover(share, [share], [share], [[True]])
    for is_large in reversed(steps):
        found = found.complement() if is_large else found.with_a_singleton()
    return found if len(found.prior) <= _MOST_INPUTS else None


def _staircases(
    share: Number, spread: Callable[[fmpq], Number], most_digits: int
) -> Iterator[Instance]:
    """Each output raises the mass of one set, of about that share, and lowers that of the rest.

    `spread` gives the most by which the two factors may differ, for the share that is used.
    """
    middle = below(share)
    rooms = (min(middle, 1 - middle) / 10**digits for digits in range(most_digits, 0, -1))
    covers = (cover(simplest_between(middle - room, middle + room)) for room in rooms)
    fine = list(islice(filter(None, covers), 1))
    coarse = cover(simplest_between(middle * fmpq(9, 10), min(middle * fmpq(11, 10), fmpq(1))))
    for found in (*filter(None, [coarse]), *fine):
        low = 1 - found.share * (apart := spread(found.share))
        entries = [(weight * low, weight * (low + apart)) for weight in found.weights]
        rows = [tuple(x[i] for x, i in zip(entries, row, strict=True)) for row in found.sets]
        yield in_roles(tuple(rows), tuple(found.prior), tuple(found.prior))


def _one_output(posterior: Vector, prior: Vector) -> Iterator[Instance]:
    """A rare output with this posterior, beside one that says next to nothing."""
    ratios = [x / y if y else fmpq(1) for x, y in zip(posterior, prior, strict=True)]
    for scale in (1 / total([max(ratios), min(ratios)]), 1 / (max(ratios) * 10**20)):
        yield in_roles(tuple((scale * r, 1 - scale * r) for r in ratios), prior, prior)


def _within_ratios(high: Number, low: Number) -> Iterator[Instance]:
    if high > low:
        share = (1 - low) / (high - low)
        yield from _staircases(share, lambda s: min((high - 1) / (1 - s), (1 - low) / s), _DIGITS)


def _within_a_range(a: Number) -> Iterator[Instance]:
    """At the share for which KL(posterior, prior) is stationary, so that fewer digits will do."""
    if a > 1:
        share = (a * log(a) - a + 1) / ((a - 1) * (a - 1))
        yield from _staircases(share, lambda s: (a - 1) / (s * a + 1 - s), _DIGITS // 2)


def _alike_outputs(facts: Facts, value: Value) -> Iterator[Instance]:
    """Mechanisms whose every output is as extreme as one can be."""
    limits = [fact for found in priors.limits_by_prior(facts).values() for fact in found]
    rises, falls = (
        [value(apply("exp", bound)) for part, bound in limits if part == measure]
        for measure in (priors.RISE, priors.FALL)
    )
    with suppress(Undecidable, Undefined, ZeroDivisionError):
        if rises and not is_infinite(min(rises)):
            yield from _within_ratios(min(rises), below(1 / min([INF, *falls])))
        for a in (value(ldp.a) for ldp in facts.of(BetweenAllRows) if ldp.delta == ZERO):
            yield from () if is_infinite(a) else _within_a_range(a)


def of_posteriors(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    for solution in solutions:
        masses = list(solution.values.values())
        if isinstance(solution.program, PairProgram):
            yield from _one_output(masses[::2], masses[1::2]) if masses else ()
        elif solution.values.get("s"):
            yield from events.of_ratio(target, facts, value, [solution])
    if target.op == "against_prior" and target.args[0].op not in ("max", "Dmax"):
        yield from _alike_outputs(facts, value)


def of_information(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    if solutions and isinstance(solutions[0].program, CapacityProgram):
        prior = tuple(solutions[0].values.values())
        yield in_roles(None, prior, prior)
        return
    yield from totals.of_totals(target, facts, value, solutions)
    yield from _alike_outputs(facts, value)


def of_listed_prior(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    prior = tuple(listed_prior(facts))
    scaled = [found for found in solutions if target.op != "Dmax" or found.values.get("s")]
    for best in sorted(scaled, key=lambda found: found.optimum)[-1:]:
        event = [
            best.values.get(f"k{x}", fmpq(0)) / best.values.get("s", 1) for x in range(len(prior))
        ]
        inputs = [
            tuple(fmpq(x == event.index(end(event))) for x in range(len(prior)))
            for end in (max, min)
        ]
        for pair in (inputs, inputs[::-1]) if target.op == "Dmax" else ([prior, prior],):
            yield in_roles(tuple((k, 1 - k) for k in event), *pair)
