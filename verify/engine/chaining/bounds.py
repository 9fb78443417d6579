"""The bounds on one quantity that a single rule gives."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from verify.checker.chaining.holder import TARGETS
from verify.checker.chaining.steps import instance_of
from verify.engine.chaining.matching import Values, matches, solved
from verify.engine.chaining.rules import Application, Bound, Rule, lemma_rule
from verify.errors import InputError, Rejected
from verify.language.statement import Statement
from verify.language.syntax import ONE, SIZES, Node, apply, in_order, name
from verify.language.vocabulary import QUANTITIES, quantities
from verify.reductions.structure import STRUCTURAL_LEMMAS

_SLOPED = ("E", "eta")
_CLOSING_DEPTH = 2  # rules in a row, to bound a premise's quantity by the parameters


class Bounds:
    def __init__(self, statement: Statement, rules: Sequence[Rule]) -> None:
        self.statement, self.rules = statement, rules
        nodes = [node for formula in statement.formulas for node in formula.walk()]
        self.objects = list(dict.fromkeys(node for node in nodes if node.kind and node.objects))
        self._known: dict[tuple[Node, bool, int], list[Bound]] = {}

    def of(self, quantity: Node, above: bool, depth: int = _CLOSING_DEPTH) -> list[Bound]:
        """From above or from below. `depth` limits the rules that may serve the premises."""
        if (key := (quantity, above, depth)) not in self._known:
            word = {"TV": ("TV(", "E("), "eta_TV": ("eta_TV(", "eta(", "between_rows(")}
            words = word.get(quantity.op) or (
                f"{quantity.op}(",
                *["between_rows("] * (quantity.op == "eta"),
            )
            rules = (rule for rule in self.rules if any(word in rule.text for word in words))
            self._known[key] = [b for rule in rules for b in self._by(rule, quantity, above, depth)]
            if quantity.op in TARGETS and above:
                from verify.engine.chaining.holder import by_holder

                self._known[key] += by_holder(quantity, self.statement)
        return self._known[key]

    def premises_for(self, relation: Node) -> Iterator[Bound]:
        """The same relation in the terms of an inverse quantity."""
        for rule in (lemma_rule("inverses", form) for form in STRUCTURAL_LEMMAS["inverses"].forms):
            for values in matches(rule.statement.goals[0], relation, {}):
                with suppress(Rejected, InputError):
                    found = self.application(rule, values)
                    yield Bound(found.step.premises[0], [found])

    def _by(self, rule: Rule, quantity: Node, above: bool, depth: int) -> Iterator[Bound]:
        for pattern, bound in _solved_forms(rule.statement, above):
            for values, is_exact in self._aimed(_matches(pattern, quantity), bound):
                for complete, earlier in self._completed(rule.statement, values, depth):
                    with suppress(Rejected, InputError):
                        if self._has_a_new_product(bound.substitute(complete)):
                            continue
                        found = [*self._supporting(rule.statement, values, depth), *earlier]
                        found.append(self.application(rule, complete))
                        found += [] if is_exact else [self._by_slope(quantity, pattern, complete)]
                        if (formula := bound.substitute(self._sized(complete, found))) != quantity:
                            yield Bound(formula, found)

    def _aimed(
        self, found: Iterable[tuple[Values, bool]], bound: Node
    ) -> Iterator[tuple[Values, bool]]:
        """A bound that is one free name of the rule is set to the claim's own."""
        sides = (larger for goal in self.statement.goals for _, larger in in_order(goal))
        wanted = [side for side in sides if not quantities(side)]
        for values, is_exact in found:
            if not is_exact and bound.op == "name" and bound.text not in values:
                others = (side for side in wanted if side != bound)
                yield from (({**values, bound.text: side}, False) for side in others)
            yield values, is_exact

    def _has_a_new_product(self, formula: Node) -> bool:
        products = (node for node in formula.walk() if node.op.startswith(("joint", "product")))
        return any(node not in self.objects for node in products)

    def application(self, rule: Rule, values: Values) -> Application:
        return Application(rule, values, instance_of(rule.statement, values, self.statement))

    def _sized(self, values: Values, found: Sequence[Application]) -> Values:
        """With the rule's sizes, which the checker works out."""
        return next(a for a in reversed(found) if a.values is values).step.values

    def _by_slope(self, quantity: Node, pattern: Node, values: Values) -> Application:
        """The rule has another slope, which z3 may show to be the lower, best by its exponent."""
        for form in reversed(STRUCTURAL_LEMMAS["slopes"].forms):
            rule = lemma_rule("slopes", form)
            ((smaller, larger),) = in_order(rule.statement.goals[0])
            for found in matches(smaller, quantity, {}):
                for both in matches(larger, pattern.substitute(values), found):
                    return self.application(rule, both)
        raise Rejected

    def _completed(
        self, rule: Statement, values: Values, depth: int
    ) -> Iterator[tuple[Values, Sequence[Application]]]:
        """Values for the rule's other names: from its premises, and else from the statement."""
        missing = {*rule.mentions, *rule.parameters} - values.keys() - set(SIZES)
        premises = (
            h for h in rule.hypotheses if quantities(h) and missing & {*h.names, *h.objects}
        )
        if premise := next(premises, None):
            for extended, earlier in self._meeting(premise, values, depth):
                for complete, later in self._completed(rule, extended, depth):
                    yield complete, [*earlier, *later]
            return
        choices = [self._candidates(rule, unknown) for unknown in sorted(missing)]
        for chosen in product(*choices):
            yield {**values, **dict(zip(sorted(missing), chosen, strict=True))}, ()

    def _supporting(self, rule: Statement, values: Values, depth: int) -> Iterator[Application]:
        """What bounds the quantity of each premise that the match alone settles."""
        for quantity, level in (pair for h in rule.hypotheses for pair in in_order(h)[:1]):
            names = {*quantity.names, *quantity.objects, *level.names}
            if quantity.op in QUANTITIES and names <= values.keys() and depth:
                found = list(self.closed(quantity.substitute(values), depth))
                exact = [bound for bound in found if bound.formula == level.substitute(values)]
                yield from (a for bound in exact[:1] or found[:1] for a in bound.applications)

    def _candidates(self, rule: Statement, unknown: str) -> Sequence[Node]:
        if unknown in rule.parameters:
            own = self.statement.definitions.get(unknown, name(unknown))
            return [own] if set(own.names) <= set(self.statement.parameters) else []
        axes = len(rule.alphabets.axes[unknown])
        return [x for x in self.objects if len(self.statement.alphabets.of(x)) == axes]

    def _meeting(
        self, premise: Node, values: Values, depth: int
    ) -> Iterator[tuple[Values, Sequence[Application]]]:
        """By a hypothesis of the same form, or with a bound on its quantity for its level."""
        stated = [found for h in self.statement.hypotheses for found in matches(premise, h, values)]
        yield from ((found, ()) for found in stated)
        for quantity, level in () if stated else in_order(premise)[:1]:
            is_known = {*quantity.names, *quantity.objects} <= values.keys()
            if is_known and quantity.op in QUANTITIES and level.op == "name" and depth:
                measured = quantity.substitute(values)
                for formula, applications in [*self.closed(measured, depth), Bound(measured, ())]:
                    yield {**values, level.text: formula}, applications

    def closed(self, formula: Node, depth: int = 1) -> Iterator[Bound]:
        """Upper bounds in the parameters alone, on a formula that rises with its quantities."""
        if not (found := quantities(formula)):
            yield Bound(formula, ())
            return
        orders = (pair for h in self.statement.hypotheses for pair in in_order(h))
        options = [Bound(larger, ()) for smaller, larger in orders if smaller == found[0]]
        for bound, applications in options or (self.of(found[0], True, 0) if depth else ()):
            rest = self.closed(formula.substitute({found[0].text: bound}), depth - (not options))
            if not options or not quantities(bound):
                yield from (Bound(closed, [*applications, *later]) for closed, later in rest)


def _solved_forms(rule: Statement, above: bool) -> Iterator[tuple[Node, Node]]:
    for smaller, larger in (pair for goal in rule.goals for pair in in_order(goal)):
        for side, other, is_smaller in ((smaller, larger, True), (larger, smaller, False)):
            # A bound on a factor in terms of the product is true, and never of use.
            if len(quantities(side)) == 1:
                yield from ((q, x) for q, x, up in solved(side, other, is_smaller) if up == above)


def _matches(pattern: Node, quantity: Node) -> Iterator[tuple[Values, bool]]:
    """And whether each is exact. Otherwise the two are the same but for their slopes."""
    if exact := list(matches(pattern, quantity, {})):
        yield from ((values, True) for values in exact)
    elif pattern.op in _SLOPED and pattern.args[0].size > 2 and pattern.args[0] != ONE:
        loose = apply(pattern.op, name("any slope"), *pattern.args[1:])
        for values in matches(loose, quantity, {}):
            yield {key: value for key, value in values.items() if key != "any slope"}, False
