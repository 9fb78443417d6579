"""The column totals of a cascade of two mechanisms, from those of its second stage.

A column of the cascade is the first stage applied to a column of the second. Less its least entry
and over its spread, that column is a test: a mixture of events of the first stage. A guarantee on
events rises with M and falls with m, so it holds for tests. Scale it back, and sum over the
columns. With the second stage's totals top2 and bottom2, the constant 1 becomes top2 - bottom2,
M becomes top - bottom2 and m becomes bottom - bottom2.

The second stage's rows sum to 1, so any distribution gives the scaled tests the total 1 - bottom2.
All this holds for the opposite tests too.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from verify.arithmetic import Number
from verify.language.syntax import K, name
from verify.privacy.guarantee import Event, LinearOnEvents
from verify.reductions.event import input_count, rounded_up
from verify.reductions.facts import Fact, Facts, numbered, with_number
from verify.reductions.program import Constraint, Linear
from verify.reductions.reduction import Value
from verify.reductions.views import View

LEMMAS = {
    "columns-as-tests": "In a cascade, the first stage acts on each column of the second, whose "
    "totals are top2 and bottom2. Less its least entry, a column is a multiple of a mixture of "
    "events, and these multiples sum to the constant 1 - bottom2. So what bounds the first stage's "
    "rows on every event bounds the cascade's totals, less bottom2. Any distribution gives those "
    "multiples the mass 1 - bottom2, such as the column minima or maxima, scaled."
}
SECOND = Linear.variable("top2"), Linear.variable("bottom2")


def stages(view: View) -> tuple[Facts, ...]:
    """What is known of each stage, as K. A level becomes a name, so that no role is read in it."""
    assert view.roles
    facts, whole = view.all_facts, view.roles[K.text]
    levels = {q.text: name(q.text) for q, bound in facts.upper if q == bound}
    upper, lower = (
        tuple(Fact(q, b) for q, bound in side if not (b := bound.substitute(levels)).objects)
        for side in (facts.upper, facts.lower)
    )
    known = replace(facts, upper=upper, lower=lower)
    return tuple(View(view.statement, known, {K.text: stage}).facts for stage in whole.args)


def constraints(top: Linear, bottom: Linear, first: Facts, value: Value) -> Iterator[Constraint]:
    """An excess is affine, so its value at 0 is the constant that top2 - bottom2 has to scale."""
    (high, low), nothing = SECOND, Event("", 0, 0, 0, 0, 0, 0)
    sides = (
        Event("the columns", top - low, bottom - low, *[1 - low] * 4),
        Event("their opposites", high - bottom, high - top, *[high - 1] * 4),
    )
    for side in sides:
        for label, excess_on in _on_events(first, value):
            if (excess := excess_on(side)) is not None:
                scaled = excess + (high - low - 1) * excess_on(nothing)
                yield Constraint(f"first stage's {label} on {side.name}", scaled)


def _on_events(facts: Facts, value: Value) -> Iterator[tuple[str, Callable[[Event], Any]]]:
    """By its definition, doeblin >= d says that every row is at least d times one distribution."""

    def above(d: Number) -> Callable[[Event], Any]:
        return lambda event: event.envelope * d - event.bottom

    yield "least mass", above(0)
    for index, d in enumerate(facts.overlaps):
        yield with_number("doeblin", index), above(rounded_up(value, d))
    for label, guarantee in numbered(facts.of(LinearOnEvents)):
        yield label, partial(guarantee.at(value).excess_on, inputs=input_count(facts, value))
