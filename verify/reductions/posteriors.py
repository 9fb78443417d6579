"""The largest value of a formula in the posterior A and the prior B, over the outputs.

The posterior and the prior are a pair of distributions, so whatever bounds a divergence of P and Q
bounds one of them. This is known of the pair:

* The hypotheses under that prior, and the floors on its masses.
* The ratio A/B is a column of K over a constant. So if log(K(y|x)/K(y|x')) is at most s in every
  column, then Dmax(A, B) + Dmax(B, A) is at most s, and so is each of the two.
* One output is an event. So exp Dmax(A, B) is at most the largest M/r, and exp Dmax(B, A) at most
  the largest r/m, under all that the hypotheses say of events.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from verify.arithmetic import Number, above, is_infinite, maximum, minimum
from verify.language.syntax import ZERO, K, Node, Q, apply, name, number
from verify.language.vocabulary import QUANTITIES
from verify.privacy.guarantee import BetweenAllRows
from verify.reductions import event, priors, ratio, rows
from verify.reductions.facts import Fact, Facts
from verify.reductions.pair_problem import ratio_range
from verify.reductions.pair_problem.families import on
from verify.reductions.pair_problem.reading import affine
from verify.reductions.priors import FALL, RISE
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic
from verify.reductions.terms import INPUTS

LEMMAS = {
    "posterior-pair": "After each output, the posterior A and the prior B are a pair of "
    "distributions, written P and Q in the bounds that follow. Their ratio is a column of K over "
    "a constant, so eps-LDP gives Dmax(A, B) + Dmax(B, A) <= eps."
}
RANGE = apply("+", RISE, FALL)


def _column_ranges(facts: Facts) -> Iterator[Node]:
    """Bounds on the logarithm of the ratio between two entries of a column."""
    for ldp in (ldp for ldp in facts.of(BetweenAllRows) if ldp.delta == ZERO):
        yield ldp.a.args[0] if ldp.a.op == "exp" else apply("log", ldp.a)
    on_rows = [apply("between_rows", measure, K) for measure in (RISE, FALL, RANGE)]
    yield from (bound for quantity, bound in facts.upper if quantity in on_rows)


@dataclass(frozen=True)
class Posteriors:
    prior: Node
    facts: Facts

    @cached_property
    def limits(self) -> list[Fact]:
        own = priors.limits_by_prior(self.facts).get(self.prior, [])
        ranges = _column_ranges(self.facts)
        return [*own, *(Fact(measure, s) for s in ranges for measure in (RISE, FALL, RANGE))]

    @cached_property
    def _levels(self) -> dict[str, Node]:
        """The bounds that are quantities get names, as P and Q now stand for another pair."""
        bounds = (bound for _, bound in (*self.facts.upper, *self.facts.lower) if bound.objects)
        return {f"level {i}": bound for i, bound in enumerate(dict.fromkeys(bounds))}

    def pair_facts(self, found: tuple[Fact, ...] = ()) -> Facts:
        """With the posterior as P and the prior as Q."""
        names = {level.text: name(text) for text, level in self._levels.items()}
        limits = [Fact(on(INPUTS, m), b.substitute(names)) for m, b in (*self.limits, *found)]
        upper = tuple(fact for fact in limits if fact.quantity.op in QUANTITIES)
        floors = (b for q, b in self.facts.lower if q == apply("minp", self.prior))
        lower = tuple(Fact(apply("minp", Q), floor.substitute(names)) for floor in floors)
        sizes, parameters = {"inputs": self.facts.inputs}, [*self.facts.parameters, *self._levels]
        compound = tuple(fact for fact in limits if fact not in upper)
        return Facts(upper, lower, {}, sizes, parameters, compound)

    def pair_value(self, value: Value) -> Value:
        return lambda node: value(node.substitute(self._levels))

    def log_ratio(self, measure: Node, value: Value, maximise: Maximise) -> Number:
        """Of Dmax in either direction, by the program on one event."""
        own = priors.mass_constraints(self.prior, self.facts, value, on_inputs=True)
        own_named = [c._replace(name=f"{c.name}, for the target") for c in own]
        given = event.constraints(self.facts, value, on_k=True, on_inputs=True, with_mean=True)
        (masses, r), _ = priors.sides(self.prior, self.facts, on_inputs=True)
        top, bottom = (masses.top, r) if measure == RISE else (r, masses.bottom)
        program, small = event.program(top, given + own_named), {"m", *bottom.coefficients}
        lemmas = self._lemmas_on_events
        return ratio.largest(
            program, bottom, 0, small, lambda x: maximise(replace(x, lemmas=lemmas))
        )

    @property
    def _lemmas_on_events(self) -> dict[str, str]:
        return priors.LEMMAS | ratio.LEMMAS | event.further_lemmas(K, self.facts)

    def bound(self, measure: Node, value: Value, maximise: Maximise) -> Number:
        stated = [value(bound) for part, bound in self.limits if part == measure]
        if measure.op == "max":
            found = maximum(*(self.bound(part, value, maximise) for part in measure.args))
        elif measure in (RISE, FALL):
            found = self.log_ratio(measure, value, maximise)
        else:
            found = self._of_the_pair(on(INPUTS, measure), value, maximise)
        return minimum(found, *stated)

    def ratios(self, value: Value, maximise: Maximise) -> tuple[Fact, ...]:
        """At a point, the events' bounds on the two max divergences."""
        directions = () if is_symbolic(self.facts, value) else (RISE, FALL)
        found = ((measure, self.log_ratio(measure, value, maximise)) for measure in directions)
        return tuple(Fact(m, number(above(maximum(s, 0)))) for m, s in found if not is_infinite(s))

    def _of_the_pair(self, measure: Node, value: Value, maximise: Maximise) -> Number:
        facts, lengths = _apart(measure, self.pair_facts(self.ratios(value, maximise)))
        value, form = self.pair_value(value), affine(measure)
        bounds = {x: r.bound(x, facts, value, maximise) for x, r in rows.parts(measure, facts)}
        by_range = (ratio_range.bound(form, INPUTS, s, value) for s in lengths if form)
        return minimum(rows.joined(measure, bounds, value), *by_range)

    def lemmas(self, measure: Node) -> dict[str, str]:
        uses_events = "Dmax" in measure.text or not self.facts.parameters
        found = LEMMAS | (self._lemmas_on_events if uses_events else {})
        facts, lengths = _apart(measure := on(INPUTS, measure), self.pair_facts())
        return found | rows.lemmas_of(measure, facts) | (ratio_range.LEMMAS if lengths else {})


def _apart(measure: Node, facts: Facts) -> tuple[Facts, list[Node]]:
    """The ranges, which bound a smooth divergence sooner without the pair problem, and the rest."""
    is_smooth = measure.op in ("KL", "chi2", "H2", "JS", "Renyi")
    ranges = [fact for fact in facts.compound if is_smooth and fact.quantity == on(INPUTS, RANGE)]
    rest = tuple(fact for fact in facts.compound if fact not in ranges)
    return replace(facts, compound=rest), [length for _, length in ranges]


def posed(target: Node, facts: Facts) -> tuple[Node, Posteriors]:
    found = priors.measure_and_prior(target)
    assert found, "the reduction applies"
    return found[0], Posteriors(found[1], facts)


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    measure, posteriors = posed(target, facts)
    return posteriors.bound(measure, value, maximise)


def _lemmas(target: Node, facts: Facts) -> Mapping[str, str]:
    measure, posteriors = posed(target, facts)
    return posteriors.lemmas(measure)


POSTERIORS = Reduction(
    "posterior against prior",
    {},
    lambda target, facts: priors.measure_and_prior(target) is not None,
    _bound,
    further_lemmas=_lemmas,
)
REDUCTIONS = (POSTERIORS,)
