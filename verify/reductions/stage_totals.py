"""The column totals of a cascade of two mechanisms, from inequalities on one column.

Take a column v of the second stage, with least entry l and largest h. The cascade's column is the
first stage applied to v. Let its entries lie in [m, M], and let a distribution give v the mean e.

(v - l)/(h - l) is a mixture of events of the first stage. A guarantee on events rises with the
largest probability and falls with the least, so it holds for such a mixture. Multiplied by h - l,
it is linear in m - l, M - l, e - l and h - l. The same goes for (h - v)/(h - l). Summed over the
columns, M, m, h, l and e become top, bottom, top2, bottom2 and mass. The mass is 1 for every
distribution, because the second stage's rows sum to 1, so one variable serves them all.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from verify.arithmetic import Number
from verify.language.syntax import K, name
from verify.privacy.guarantee import Event, LinearOnEvents
from verify.reductions.event import input_count, rounded_up
from verify.reductions.facts import Fact, Facts, Stage, numbered, with_number
from verify.reductions.program import Constraint, Linear
from verify.reductions.reduction import Value

if TYPE_CHECKING:
    from verify.reductions.views import View

LEMMAS = {
    "columns-as-tests": "A vector less its least entry is a nonnegative combination of events, and "
    "so is its opposite: its largest entry less it. So a linear inequality on events holds "
    "of these. In a cascade the vectors are the second stage's columns, and top2, bottom2 and mass "
    "sum their largest entries, their least entries and their means under any one distribution."
}
SECOND = Linear.variable("top2"), Linear.variable("bottom2")
_MASS = Linear.variable("mass")


def factors(view: "View") -> tuple[Stage, ...]:
    """What is known of each stage, as K. A level becomes a name, so that no role is read in it."""
    assert view.roles
    facts, whole = view.all_facts, view.roles[K.text]
    levels = {q.text: name(q.text) for q, bound in facts.upper if q == bound}
    upper, lower = (
        tuple(Fact(q, b) for q, bound in side if not (b := bound.substitute(levels)).objects)
        for side in (facts.upper, facts.lower)
    )
    known = replace(facts, upper=upper, lower=lower)
    parts = (replace(view, all_facts=known, roles={K.text: x}) for x in whole.args)
    return tuple(Stage(part.facts) for part in parts)


def constraints(top: Linear, bottom: Linear, first: Facts, value: Value) -> Iterator[Constraint]:
    """An excess is affine, so its value at 0 is the constant that top2 - bottom2 has to scale."""
    (high, low), nothing = SECOND, Event("", 0, 0, 0, 0, 0, 0)
    sides = (
        Event("each column less its least entry", top - low, bottom - low, *[_MASS - low] * 4),
        Event(
            "each column's opposite",
            high - bottom,
            high - top,
            *[high - _MASS] * 4,
        ),
    )
    yield Constraint("the second stage's rows sum to 1", 1 - _MASS, equality=True)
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
