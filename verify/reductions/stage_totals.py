"""The column totals of a cascade of two mechanisms, from those of its second stage.

A column of the cascade is the first stage applied to a column of the second. Less its least entry
and over its spread, that column is a test: a mixture of events of the first stage. A guarantee on
events rises with M and falls with m, so it holds for tests. Scale it back, and sum over the
columns. With the second stage's totals top2 and bottom2, the constant 1 becomes top2 - bottom2,
M becomes top - bottom2 and m becomes bottom - bottom2.

The second stage's rows sum to 1, so any distribution gives the scaled tests the total 1 - bottom2,
and any measure gives them its mass times that. The first stage's column minima are a measure below
each of its rows, and its column maxima one above. All this holds for the opposite tests too.
"""

from collections.abc import Iterator
from dataclasses import replace

from verify.arithmetic import is_infinite
from verify.language.syntax import K, apply, name
from verify.privacy.guarantee import Event, LinearOnEvents
from verify.reductions.event import input_count
from verify.reductions.facts import Fact, Facts, numbered, with_number
from verify.reductions.program import Constraint, Linear
from verify.reductions.reduction import Value
from verify.reductions.views import View

LEMMAS = {
    "columns-as-tests": "In a cascade, the first stage acts on each column of the second, whose "
    "totals are top2 and bottom2. Less its least entry, a column is a multiple of a mixture of "
    "events, and these multiples sum to the constant 1 - bottom2. So what bounds the first stage's "
    "rows on every event bounds the cascade's totals, less bottom2."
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
    high, low = SECOND
    sides = (
        Event("the columns", top - low, bottom - low, 1 - low, None, None),
        Event("their opposites", high - bottom, high - top, high - 1, None, None),
    )
    for side in sides:
        yield Constraint(f"the tests of {side.name} are at least 0", -side.bottom)
        yield from _envelopes(side, first, value)
        yield from _guarantees(side, high - low, first, value)


def _envelopes(side: Event, first: Facts, value: Value) -> Iterator[Constraint]:
    for index, mass in enumerate(first.overlaps):
        label = f"{with_number('first stage above its minima', index)} on {side.name}"
        yield Constraint(label, side.mean * -value(apply("neg", mass)) - side.bottom)
    leakages = (bound for quantity, bound in first.upper if quantity == apply("leakage", K))
    for index, a in enumerate(value(apply("exp", bound)) for bound in leakages):
        label = f"{with_number('first stage below its maxima', index)} on {side.name}"
        yield from () if is_infinite(a) else [Constraint(label, side.top - side.mean * a)]


def _guarantees(side: Event, unit: Linear, first: Facts, value: Value) -> Iterator[Constraint]:
    """The excess is affine, so its value at 0 is the constant that `unit` has to scale."""
    nothing, inputs = Event("", 0, 0, 0, None, None), input_count(first, value)
    for label, guarantee in numbered(first.of(LinearOnEvents)):
        numbers = guarantee.at(value)
        if (excess := numbers.excess_on(side, inputs)) is not None:
            scaled = excess + (unit - 1) * numbers.excess_on(nothing, inputs)
            yield Constraint(f"first stage's {label} on {side.name}", scaled)
