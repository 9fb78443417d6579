"""Build instances from sketches, so that they meet the hypotheses by construction where possible.

The mechanism is drawn towards a constant one until it is in its class, the inputs towards each
other until they are close enough, and both towards uniform until they clear their floors. So an
extreme sketch lands on the boundary, where worst cases are, and does so exactly.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from verify.arithmetic import Number
from verify.language.evaluate import Scope
from verify.language.syntax import Node, apply
from verify.model.channels import cascade, mix
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Instance
from verify.model.known_inputs import column_ends, edges
from verify.reductions.facts import Fact
from verify.solvers.search import boundaries
from verify.solvers.search.precision import Precision
from verify.solvers.search.sketch import CENTRE, SPREAD, P, Q, Sketch, Weights
from verify.solvers.search.space import Space, excess


def build(space: Space, sketch: Sketch, precision: Precision) -> Scope:
    """Raises Undefined where a formula that shapes the instance has no value."""
    values = {name: precision.number(sketch.parameters[name]) for name in space.statement.integers}
    for early in space.early:
        scope = Scope(values, lift=precision.lift)
        values[early.name] = early.clip(sketch.parameters[early.name], scope, precision)
    instance = _Builder(space, sketch, precision, values).instance()
    for late in space.late:
        scope = Scope(values, instance, precision.lift)
        values[late.name] = late.clip(sketch.parameters[late.name], scope, precision)
    return Scope(values, replace(instance, parameters=values), precision.lift)


class _Builder:
    def __init__(
        self, space: Space, sketch: Sketch, precision: Precision, values: Mapping[str, Number]
    ) -> None:
        self.space, self.sketch, self.precision = space, sketch, precision
        self.scope = space.statement.scope(values, precision.lift)

    def instance(self) -> Instance:
        counts = self.sketch.counts
        instance = replace(self.scope.instance, counts=counts if set(counts) - {1} else None)
        if stages := [self._stage(index) for index in range(self.sketch.stages)]:
            instance = replace(
                instance, K=cascade(stages), stages=stages if self.space.cascades else ()
            )
        if SPREAD in self.sketch.weights:
            instance = self._with_inputs(instance)
        for which, floor in self.space.floors:
            if which in ("KP", "KQ") and len(stages) == 1:
                least = min(instance.letters(which))
                rows = tuple(
                    self._floored(row, floor, least, len(row)) for row in instance.require("K")
                )
                instance = replace(instance, K=rows, stages=instance.stages and (rows,))
        return instance

    def _normalised(self, weights: Weights) -> Vector:
        numbers = list(map(self.precision.number, weights))
        whole = sum(numbers)
        return tuple(number / whole for number in numbers)

    def _stage(self, index: int) -> Matrix:
        space, sketch = self.space, self.sketch
        rows, leaks, (anchor,), ((share, _),) = (
            list(map(self._normalised, sketch.rows(role, index)))
            for role in ("row", "leak", "anchor", "strength")
        )
        delta = 0
        for level in space.cascades or space.ldp:
            a, delta = self._down(level.a), self._down(level.delta)
            share = boundaries.ldp_share(a, 0 if leaks else delta, rows, anchor, share)
        for a, c in () if space.cascades else space.pml:
            share = boundaries.pml_share(
                self._down(a), self._down(c), sketch.counts, rows, anchor, share
            )
        for fact in () if space.cascades else space.other_classes:
            share = self._share_within(fact, rows, anchor, share)
        rows = [mix(share, row, anchor) for row in rows]
        pairs = zip(leaks, rows, strict=True)
        return tuple(mix(min(delta, 1), *pair) for pair in pairs) if leaks else tuple(rows)

    def _share_within(self, fact: Fact, rows: Matrix, anchor: Vector, share: Number) -> Number:
        """For privacy between neighbours, and for PML under one prior."""
        first, _, *graph = fact.quantity.args
        if fact.quantity.op == "prior_PML":
            ends = column_ends(self.scope(first), rows)
            return boundaries.cone_share(self._down(apply("exp", fact.bound)), ends, anchor, share)
        a, delta = self._down(first), self._down(fact.bound)
        for x, z in edges(len(rows), *map(self.scope, graph)):
            share = boundaries.ldp_share(a, delta, (rows[x], rows[z]), anchor, share)
        return share

    def _down(self, formula: Node) -> Number:
        return self.precision.down(self.scope(formula))

    def _floored(self, masses: Vector, floor: Node, least: Number, letters: int) -> Vector:
        uniform = self.precision.number(1.0) / letters
        share = boundaries.floor_share(
            self.precision.up(self.scope(floor)), self.precision.down(least), uniform
        )
        return masses if share == 1 else mix(share, masses, [uniform] * len(masses))

    def _letters(self, weights: Weights, roles: Sequence[str]) -> Vector:
        counts = self.sketch.counts
        masses: Vector = [m / n for m, n in zip(self._normalised(weights), counts, strict=True)]
        for which, floor in self.space.floors:
            if which in roles:
                masses = self._floored(masses, floor, min(masses), sum(counts))
        return masses

    def _with_inputs(self, instance: Instance) -> Instance:
        weights, precision = self.sketch.weights, self.precision
        ends = {key[0]: self._letters(weights[key], key[0]) for key in (P, Q) if key in weights}
        centre = instance.P or instance.Q or self._letters(weights[CENTRE], ("P", "Q"))

        def spread(share: Number) -> Instance:
            p, q = (
                mix(share, ends[w], centre) if w in ends else getattr(instance, w) for w in "PQ"
            )
            return Instance(instance.parameters, instance.K, p, q, instance.counts, instance.stages)

        share = self._normalised(weights[SPREAD])[0]
        for relation in self.space.closeness:

            def too_far(share: Number, relation: Node = relation) -> Number:
                scope = Scope(self.scope.values, spread(share), precision.lift)
                return excess(relation, scope, precision)

            share = boundaries.crossing(too_far, share, precision)
        return spread(share)
