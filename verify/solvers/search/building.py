"""Build instances from sketches, so that they meet the hypotheses by construction where possible.

The mechanism is drawn towards a constant one until it is in its class, the inputs towards each
other until they are close enough, and both towards uniform until they clear their floors. So an
extreme sketch lands on the boundary, where worst cases are, and does so exactly.
"""

from collections.abc import Mapping, Sequence
from itertools import product

from verify.arithmetic import Number
from verify.language.evaluate import Scope
from verify.language.syntax import Node
from verify.model.channels import mix
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Cascade, Instance, stages_of, with_stages
from verify.privacy.guarantee import HockeyStickBetweenRows, RatioInColumns
from verify.solvers.search import boundaries
from verify.solvers.search.precision import Precision
from verify.solvers.search.sketch import Key, Sketch, Weights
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
    return Scope(values, instance.with_parameters(values), precision.lift)


class _Builder:
    def __init__(
        self, space: Space, sketch: Sketch, precision: Precision, values: Mapping[str, Number]
    ) -> None:
        self.space, self.sketch, self.precision = space, sketch, precision
        self.scope = space.statement.scope(values, precision.lift)

    def instance(self) -> Instance:
        space, fixed = self.space, self.scope.instance
        mechanisms = {name: self._mechanism(name) for name in space.free.mechanisms}
        instance = Instance({**fixed.objects, **mechanisms}, fixed.parameters, self.sketch.counts)
        if space.free.groups:
            instance = self._with_distributions(instance)
        for relation in space.under_priors:
            instance = self._following_its_prior(relation, instance)
        for output, floor in space.floors:
            name = output.args[1].text if output.op == "@" else ""
            if name in mechanisms and len(stages_of(instance[name])) == 1:
                least = min(Scope(self.scope.values, instance, self.precision.lift).array(output))
                rows = tuple(self._floored(row, floor, least, len(row)) for row in instance[name])
                instance = instance.with_objects({name: with_stages(instance[name], [rows])})
        return instance

    def _mechanism(self, name: str) -> Matrix:
        stages = [self._stage(name, index) for index in range(self.sketch.stages(name))]
        return Cascade(stages) if self.space.steps(name) else stages[0]

    def _normalised(self, weights: Weights) -> Vector:
        numbers = list(map(self.precision.number, weights))
        whole = sum(numbers)
        return tuple(number / whole for number in numbers)

    def _stage(self, name: str, index: int) -> Matrix:
        rows, leaks, (anchor,), ((weight, _),) = (
            list(map(self._normalised, self.sketch.rows(role, name, index)))
            for role in ("row", "leak", "anchor", "strength")
        )
        delta: Number = 0
        for relation, guarantee in self.space.classes[name].items():
            numbers = guarantee and guarantee.at(self._down)
            if isinstance(numbers, HockeyStickBetweenRows):
                delta = numbers.delta
                weight = _weight_between_rows(numbers, 0 if leaks else delta, rows, anchor, weight)
            elif isinstance(numbers, RatioInColumns):
                floors = numbers.floors(self.sketch.counts or [1] * len(rows))
                ends = boundaries.column_ends(floors, rows)
                weight = boundaries.cone_weight(numbers.a, ends, anchor, weight)
            else:
                weight = self._weight_within(relation, name, rows, anchor, weight)
        rows = [mix(weight, row, anchor) for row in rows]
        pairs = zip(leaks, rows, strict=True)
        return tuple(mix(min(delta, 1), *pair) for pair in pairs) if leaks else tuple(rows)

    def _weight_within(
        self, relation: Node, name: str, rows: Matrix, anchor: Vector, weight: Number
    ) -> Number:
        """For any class, from its definition alone."""

        def too_far(weight: Number) -> Number:
            instance = Instance({name: [mix(weight, row, anchor) for row in rows]})
            scope = Scope(self.scope.values, instance, self.precision.lift)
            return excess(relation, scope, self.precision)

        return boundaries.crossing(too_far, weight, self.precision)

    def _following_its_prior(self, relation: Node, instance: Instance) -> Instance:
        """The mechanism is drawn further towards its constant one, now that the prior is known."""
        name = relation.args[0].args[-1].text
        (anchor,) = map(self._normalised, self.sketch.rows("anchor", name, 0))

        def drawn(weight: Number) -> Instance:
            rows = tuple(mix(weight, row, anchor) for row in instance[name])
            return instance.with_objects({name: rows})

        def too_far(weight: Number) -> Number:
            scope = Scope(self.scope.values, drawn(weight), self.precision.lift)
            return excess(relation, scope, self.precision)

        return drawn(boundaries.crossing(too_far, self.precision.number(1.0), self.precision))

    def _down(self, formula: Node) -> Number:
        return self.scope(formula) if formula.kind else self.precision.down(self.scope(formula))

    def _floored(self, masses: Vector, floor: Node, least: Number, letters: int) -> Vector:
        uniform = self.precision.number(1.0) / letters
        weight = boundaries.floor_weight(
            self.precision.up(self.scope(floor)), self.precision.down(least), uniform
        )
        return masses if weight == 1 else mix(weight, masses, [uniform] * len(masses))

    def _letters(self, key: Key, names: Sequence[str]) -> Vector:
        masses = self._normalised(self.sketch.weights[key])
        counts = self.sketch.counts or [1] * len(masses)
        masses = [mass / count for mass, count in zip(masses, counts, strict=True)]
        for distribution, floor in self.space.floors:
            if distribution.text in names:
                masses = self._floored(masses, floor, min(masses), sum(counts))
        return masses

    def _centre(self, group: Sequence[str]) -> Vector:
        """A given distribution on the group's alphabet, if there is one."""
        axes, fixed = self.space.axes, self.scope.instance.objects
        given = (fixed[name] for name in axes if name in fixed and axes[name] == axes[group[0]])
        return next(given, None) or self._letters(Key("centre", group[0]), group)

    def _with_distributions(self, instance: Instance) -> Instance:
        groups, weights, precision = self.space.free.groups, self.sketch.weights, self.precision
        ends = {name: self._letters(Key("end", name), [name]) for g in groups for name in g}
        centres = list(map(self._centre, groups))
        spreads = [self._normalised(weights[Key("spread", group[0])])[0] for group in groups]

        def spread(index: int, weight: Number) -> Instance:
            spreads[index] = weight
            parts = zip(groups, spreads, centres, strict=True)
            return instance.with_objects({n: mix(w, ends[n], c) for g, w, c in parts for n in g})

        for relation, (index, group) in product(self.space.closeness, enumerate(groups)):

            def too_far(weight: Number, relation: Node = relation, index: int = index) -> Number:
                scope = Scope(self.scope.values, spread(index, weight), precision.lift)
                return excess(relation, scope, precision)

            if relation.objects.intersection(group):
                spreads[index] = boundaries.crossing(too_far, spreads[index], precision)
        return spread(0, spreads[0])


def _weight_between_rows(
    guarantee: HockeyStickBetweenRows, delta: Number, rows: Matrix, anchor: Vector, weight: Number
) -> Number:
    pairs = list(guarantee.pairs(len(rows)))
    is_complete = 2 * len(pairs) == len(rows) * (len(rows) - 1)
    for related in [rows] if is_complete else [(rows[x], rows[z]) for x, z in pairs]:
        weight = boundaries.ldp_weight(guarantee.a, delta, related, anchor, weight)
    return weight
