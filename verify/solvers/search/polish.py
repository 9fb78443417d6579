"""Polish with SciPy's SLSQP, which can slide along several constraints at once.

It works on the entries themselves. A constraint on a largest or a least value is written as all
of its smooth pieces, so that the solver sees each corner of the feasible set.
"""

import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from scipy.optimize import minimize

from verify.language.evaluate import Scope
from verify.language.syntax import MECHANISM, Node
from verify.model.instance import Instance
from verify.privacy.guarantee import HockeyStickBetweenRows, RatioInColumns
from verify.reductions.facts import Fact, as_guarantee, as_hockey_stick
from verify.solvers.search.precision import FLOAT
from verify.solvers.search.scoring import FAILURES, Scored, Scorer
from verify.solvers.search.sketch import Sketch, sketch_of
from verify.solvers.search.space import excess

_MOST_ENTRIES = 48
_MOST_LETTERS = 6  # to list every event
_ITERATIONS = 40
_DUST = (1e-12, 1e-7)  # entries below these are tried as zeros
_ROOM = 4e-15  # kept from each constraint, for rounding


def polished(scorer: Scorer, start: Scored) -> Iterator[Sketch]:
    """Sketches of the local optimum next to a trial in floats."""
    if start.scope is None or scorer.space.statement.steps:
        return
    problem = _Problem(scorer, start.sketch, start.scope.instance)
    if 0 < len(problem.start) <= _MOST_ENTRIES:
        with warnings.catch_warnings(action="ignore"):
            solution = problem.solve()
        for dust in _DUST if np.isfinite(solution).all() else ():
            cleaned = np.where(np.abs(solution) < dust, 0.0, solution)
            yield sketch_of(problem.instance(cleaned), scorer.space.free)


class _Spent(Exception):
    """Ends SLSQP, with its last point. Only recent SciPy lets a callback stop it otherwise."""


class _Problem:
    def __init__(self, scorer: Scorer, sketch: Sketch, instance: Instance) -> None:
        self.scorer, self.sketch, self.model = scorer, sketch, instance
        space = scorer.space
        self.names = [free.name for free in (*space.early, *space.late)]
        rows = [row for name in space.free.mechanisms for row in instance[name]]
        vectors = [*rows, *map(instance.masses, space.free.distributions)]
        self.cuts = np.cumsum([len(self.names), *map(len, vectors)])
        self.start = np.concatenate([[instance.parameters[n] for n in self.names], *vectors])
        self.measure = lru_cache(maxsize=2 * _MOST_ENTRIES)(self._measure)
        self.fallback: tuple[Any, ...] = ()

    def instance(self, x: Any) -> Instance:
        values, *vectors = np.split(x, self.cuts[:-1])
        vectors = [vector / vector.sum() for vector in vectors]
        parameters = {
            **self.model.parameters,
            **dict(zip(self.names, values.tolist(), strict=True)),
        }
        space, remaining = self.scorer.space, iter(vectors)
        objects = dict(space.statement.scope(parameters, float).instance.objects)
        for name in space.free.mechanisms:
            objects[name] = [next(remaining).tolist() for _ in self.model[name]]
        for name in space.free.distributions:
            objects[name] = (next(remaining) / self.model.multiplicities(name)).tolist()
        return Instance(objects, parameters, self.model.counts)

    def _measure(self, raw: bytes) -> tuple[Any, ...]:
        """What to minimise, what must not be negative, and what must be 0."""
        x, relations = np.frombuffer(raw), self.scorer.space.relations
        self.scorer.charge(self.sketch, FLOAT)
        try:
            instance = self.instance(x)
            scope = Scope(instance.parameters, instance, float)
            rooms = [
                -_pieces(r, scope) - _ROOM * bool(r.objects) for r in relations if r.op != "=="
            ]
            equations = [excess(r, scope, FLOAT) for r in relations if r.op == "=="]
            equations += [vector.sum() - 1 for vector in np.split(x, self.cuts[:-1])[1:]]
            found = (
                -self.scorer.value(scope, FLOAT),
                np.concatenate([[1.0], *rooms]),
                np.array(equations),
            )
        except FAILURES:
            return self.fallback
        return tuple(
            np.nan_to_num(np.asarray(part), nan=1e6, posinf=1e6, neginf=-1e6) for part in found
        )

    def solve(self) -> Any:
        if not (first := self.measure(self.start.tobytes())):
            return self.start
        self.fallback = (first[0] + 1e6, *first[1:])
        scale = 1.0 if self.scorer.space.question.larger else abs(float(first[0])) or 1.0
        constraints = [
            {"type": kind, "fun": lambda x, part=part: self.measure(x.tobytes())[part]}
            for part, kind in ((1, "ineq"), (2, "eq"))
            if len(first[part])
        ]
        free = len(self.names)
        try:
            return minimize(
                lambda x: self.measure(x.tobytes())[0] / scale,
                self.start,
                method="SLSQP",
                bounds=[(None, None)] * free + [(0, 1)] * (len(self.start) - free),
                constraints=constraints,
                options={"maxiter": _ITERATIONS, "ftol": 1e-15},
                callback=self._stop_if_spent,
            ).x
        except _Spent as stop:
            return stop.args[0]

    def _stop_if_spent(self, x: Any) -> None:
        if self.scorer.is_spent:
            raise _Spent(x)


def _pieces(relation: Node, scope: Scope) -> Any:
    """Smooth amounts that are all at most 0 exactly when an inequality holds."""
    smaller, larger = relation.args if relation.op[0] == "<" else relation.args[::-1]
    if larger.op == "minp":
        return scope(smaller) - np.array(scope.argument("letters", larger.args[0]))
    mechanism = next((arg for arg in smaller.args if arg.kind == MECHANISM), None)
    if mechanism and (guarantee := as_guarantee(Fact(smaller, larger), "<=", mechanism)):
        numbers, (rows, counts) = (
            guarantee.at(scope),
            scope.argument("counted mechanism", mechanism),
        )
        if isinstance(numbers, HockeyStickBetweenRows):
            return _events(_gaps(numbers, np.array(rows)), larger, scope)
        if isinstance(numbers, RatioInColumns):
            return _ratios(float(numbers.a), np.array(numbers.floors(counts)), np.array(rows))
    if parts := as_hockey_stick(smaller):
        gamma_value, first, second = (np.array(scope(part)) for part in parts)
        return _events((first - gamma_value * second)[None], larger, scope)
    return np.array([excess(relation, scope, FLOAT)])


def _gaps(guarantee: HockeyStickBetweenRows, rows: Any) -> Any:
    pairs = np.array(list(guarantee.pairs(len(rows))), dtype=int).reshape(-1, 2)
    return (rows[pairs] - guarantee.a * rows[pairs[:, ::-1]]).reshape(-1, rows.shape[1])


def _ratios(a: float, floors: Any, rows: Any) -> Any:
    """Each entry against its output's mass, under each prior that has its spare mass on one row."""
    masses = floors @ rows + (1 - floors.sum()) * rows
    possible = np.ones(len(rows)) if floors.all() or not floors.any() else floors > 0
    return ((rows * possible[:, None])[:, None] - a * masses).ravel()


def _events(gaps: Any, bound: Node, scope: Scope) -> Any:
    """For each row of gaps, that no event's sum of them is above the bound."""
    if bound.text == "0":
        return gaps.ravel()
    if gaps.shape[1] > _MOST_LETTERS:
        return np.maximum(gaps, 0).sum(axis=1) - scope(bound)
    events = np.array(list(product((0, 1), repeat=gaps.shape[1]))[1:])
    return (gaps @ events.T).ravel() - scope(bound)
