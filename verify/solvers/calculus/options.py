"""The steps that can be taken from one claim, each found only when the search can afford it."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from verify.checker.calculus.normal_form import Unsettled
from verify.checker.calculus.steps import JSON, Claim
from verify.errors import InputError, Rejected, Undecidable
from verify.solvers.calculus import bounded, differentiating, rewriting, substituting, tangents
from verify.solvers.calculus.approximants import approximants
from verify.solvers.calculus.contacts import contacts
from verify.solvers.calculus.eliminating import eliminations
from verify.solvers.calculus.leaves import by_algebra
from verify.solvers.calculus.plans import Idea, Plan, gaps, settling
from verify.solvers.calculus.preparing import preparations
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import functions

# Each source of ideas, after the least cost of one. It is asked only when the rest cost more.
_SOURCES: tuple[tuple[float, Callable[[Claim], Iterable[Idea]]], ...] = (
    (0.2, eliminations),
    (0.2, rewriting.conjugates),
    (0.2, substituting.inner_roots),
    (0.3, rewriting.cuts),
    (0.3, differentiating.monotone),
    (0.4, rewriting.logarithms),
    (0.5, substituting.ratios),
    (0.6, differentiating.turning_points),
    (0.7, rewriting.least_whole_value),
    (0.8, tangents.tangents),
    (0.9, bounded.boxes),
    (0.9, differentiating.rising_then_falling),
    (1.0, approximants),
    (1.0, bounded.near_the_ends),
    (1.1, substituting.arguments),
)
_SIZE_A_UNIT, _LEAST_FOR_ANY_SIZE = 120, 2.0  # of the allowance
FAILURES = (Rejected, Undecidable, ArithmeticError, InputError)


class Option(NamedTuple):
    cost: float
    plan: Plan
    gaps: list[Claim]


def is_plausible(claim: Claim) -> bool:
    """Whether no sample breaks it. A margin that has no normal form yet gets the benefit."""
    with suppress(Undecidable):
        points = samples(claim.domain)
        signs = points.signs(margin := claim.domain.simplify(claim.margin))
        if claim.strict and points.count:
            return signs == {1} and not contacts(claim.domain, margin)
        return -1 not in signs
    return True


class Options:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.immediate: JSON | None = None  # an argument of one step
        self.found: list[Option] = []
        self._sources = list(_SOURCES[:0])  # those not yet asked, and the ideas not yet taken up
        self._ideas: list[Idea] = []
        with suppress(*FAILURES):
            self._begin()

    def _begin(self) -> None:
        claim, has_points = self.claim, bool(samples(self.claim.domain).count)
        if not has_points and claim.domain.is_empty():
            self.immediate = {"by": "algebra"}
            return
        with suppress(Undecidable):  # a margin that has no normal form yet
            self.immediate = by_algebra(claim)
        if self.immediate:
            return
        if plans := preparations(claim):
            self._take(Idea(0.0, plans))
        elif has_points:
            self.claim = claim._replace(margin=claim.domain.simplify(claim.margin))
            self._sources += _SOURCES if functions(self.claim.margin) else _SOURCES[:1]

    def within(self, allowance: float) -> Iterator[Option]:
        """From the cheapest on. A long margin is slow to work on, and seldom a step from done."""
        position, least = 0, min(self.claim.margin.size / _SIZE_A_UNIT, _LEAST_FOR_ANY_SIZE)
        while True:
            yield from (option for option in self.found[position:] if option.cost <= allowance)
            position = len(self.found)
            if allowance < least or not self._advance(allowance):
                return

    def _advance(self, allowance: float) -> bool:
        """Take up the cheapest idea, or ask the next source. False if neither is affordable."""
        cheapest = self._ideas[0].cost if self._ideas else math.inf
        if self._sources and self._sources[0][0] <= min(cheapest, allowance):
            floor, source = self._sources.pop(0)
            with suppress(*FAILURES):
                self._ideas += (Idea(max(floor, cost), plans) for cost, plans in source(self.claim))
            self._ideas.sort(key=lambda idea: idea.cost)
        elif cheapest <= allowance:
            self._take(self._ideas.pop(0))
        else:
            return False
        return True

    def _take(self, idea: Idea, may_retry: bool = True) -> None:
        """Keep the plans that the rules accept. One that lacks a sign gives way to getting it."""
        try:
            for plan in idea.plans:
                with suppress(Rejected):
                    claims = gaps(self.claim, plan)
                    is_new = all(claims != option.gaps for option in self.found)
                    if is_new and all(map(is_plausible, claims)):
                        self.found.append(Option(idea.cost, plan, claims))
        except Unsettled as error:
            if may_retry:
                self._take(Idea(idea.cost, settling(self.claim.domain, error.formula)), False)
        except FAILURES:
            return
