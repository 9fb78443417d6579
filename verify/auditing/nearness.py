"""How near one mechanism comes to each bound of the catalogue that applies to it.

Each entry is read as it stands and evaluated in floats, at the mechanism's own least eps. A bound
on output divergences is evaluated for the two inputs that are farthest apart, as point masses.
This describes the mechanism, and no verdict rests on it.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from verify.arithmetic import Number
from verify.channel.measures.measure import Measure
from verify.channel.mechanism import Mechanism
from verify.engine.settings import as_settings
from verify.errors import Undecidable
from verify.language.evaluate import Scope
from verify.language.reader import read_claim
from verify.language.statement import Statement
from verify.language.syntax import K, Node, P, Q
from verify.model.instance import Instance
from verify.theorems.catalogue import THEOREMS, Theorem

# The eps, and the other parameter, at which a mechanism is in each class.
Levels = Mapping[str, Mapping[str, float]]
PURE, APPROXIMATE, PML = "ldp(eps,0)", "ldp(eps,delta)", "pml(eps,c)"
_SPELLINGS = {"ldp(eps)": PURE, PURE: PURE, APPROXIMATE: APPROXIMATE, PML: PML}
_CLASS_QUANTITIES = ("eta(exp(eps), K)", "PML(c, K)")
_FREE = {"eps", "delta", "c", "inputs", "outputs", "gamma", "t"}


@dataclass(frozen=True)
class Nearness:
    """`share` is the lesser side over the greater: 1 where the mechanism attains the bound."""

    id: str
    quantity: str
    value: float
    relation: str
    bound: float
    at: Mapping[str, float]

    @property
    def share(self) -> float:
        return self.value / self.bound if self.relation[0] == "<" else self.bound / self.value


def nearness(mechanism: Mechanism, levels: Levels, known: Mapping[str, Measure]) -> list[Nearness]:
    """`known` holds measures that are already computed, by the name of their quantity."""
    reader, found = _Reader(mechanism, known), []
    for theorem in THEOREMS:
        level = levels.get(_class_of(theorem))
        if level and level["eps"] < 300 and (statement := _statement(theorem.id)):
            rows = list(reader.evaluations(theorem.id, statement, level))
            found += [max(rows, key=lambda row: row.share)] if rows else []
    return sorted(found, key=lambda row: -round(row.share, 9))


def _class_of(theorem: Theorem) -> str:
    texts = (text.replace(" ", "") for text in theorem.given)
    classes = [text for text in texts if text.startswith(("ldp(", "pml("))]
    is_true = theorem.expected.verdict in ("proved", "supported") and not theorem.check
    return _SPELLINGS.get(classes[0], "") if is_true and len(classes) == 1 else ""


@cache
def _statement(name: str) -> Statement | None:
    theorem = next(theorem for theorem in THEOREMS if theorem.id == name)
    statement = read_claim(theorem.claim, theorem.given, as_settings(theorem.settings))
    is_bound = len(statement.goals) == 1 and statement.goals[0].op != "=="
    is_bound &= all(side.args for side in statement.goals[0].args)  # else it restates the class
    is_general = not statement.objects and set(statement.parameters) <= _FREE
    return statement if is_bound and is_general and K.text in statement.goals[0].objects else None


class _Reader:
    """Gives each quantity of a statement its value for one mechanism, once."""

    def __init__(self, mechanism: Mechanism, known: Mapping[str, Measure]) -> None:
        self.mechanism, self.values = mechanism, dict[tuple[object, ...], float]()
        rows = [mechanism.table.floats[i].tolist() for i in known["eta_TV"].peak.rows]
        self.instances = [
            Instance({K.text: pair, P.text: (1.0, 0.0), Q.text: (0.0, 1.0)})
            for pair in (rows, rows[::-1])
        ]
        self.measures: dict[str, Callable[..., Measure]] = {
            **{name: lambda measure=measure: measure for name, measure in known.items()},
            "eta": mechanism.contraction,
            "F": mechanism.curve,
            "PML": mechanism.pml,
        }

    def evaluations(
        self, name: str, statement: Statement, level: Mapping[str, float]
    ) -> Iterator[Nearness]:
        inputs, outputs = self.mechanism.shape
        sizes = {"inputs": float(inputs), "outputs": float(outputs)}
        fixed = ((statement.definitions.get(key), size) for key, size in sizes.items())
        if any(node and float(node.value) != size for node, size in fixed):
            return
        # gamma and t are the theorem's to range over; one point inside their range is shown.
        point = {**sizes, "gamma": math.exp(level["eps"] / 2), "t": 0.5, "c": 0.5 / inputs, **level}
        if any(key in statement.definitions for key in level):
            return
        for instance in self.instances:
            with suppress(ArithmeticError, LookupError, Undecidable):
                yield from self._evaluate(name, statement, point, instance)

    def _evaluate(
        self, name: str, statement: Statement, point: Mapping[str, float], instance: Instance
    ) -> Iterator[Nearness]:
        goal = statement.goals[0]
        granted = [h for h in statement.hypotheses if h.args[0].text in _CLASS_QUANTITIES]
        others = [h for h in statement.hypotheses if h not in granted]
        needed = {node for formula in (goal, *others) for node in formula.walk()}
        wanted = [q for q in statement.quantities if q in needed]
        values = {q.text: self._value(q, point, instance) for q in wanted}
        scope = Scope({**point, **values}, instance, float)
        if all(map(scope.satisfies, others)):
            value, bound = (float(scope(side)) for side in goal.args)
            at = {
                key: point[key] for key in statement.parameters if key not in ("inputs", "outputs")
            }
            if (
                1e-12 < (bound if goal.op[0] == "<" else value) < math.inf
                and min(value, bound) >= 0
            ):
                yield Nearness(name, goal.args[0].text, value, goal.op, bound, at)

    def _value(self, quantity: Node, point: Mapping[str, float], instance: Instance) -> Number:
        scope = Scope(point, instance, float)
        of_inputs = quantity.objects != {K.text}
        if of_inputs and any(arg.text == K.text for arg in quantity.args):
            raise LookupError("it needs a prior")
        key = (quantity.text, of_inputs and id(instance), *(point[n] for n in quantity.names))
        if key not in self.values:
            if of_inputs:
                self.values[key] = float(scope(quantity))
            else:
                measure = self.measures[quantity.op]
                self.values[key] = float(measure(*map(scope, quantity.args[:-1])))
        return self.values[key]
