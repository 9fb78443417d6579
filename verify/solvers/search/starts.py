"""Where to start: extreme mechanisms and inputs, at designed and at random parameters."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

from verify.language.statement import Point
from verify.solvers.search.sketch import (
    CENTRE,
    SPREAD,
    WHOLE,
    Key,
    P,
    Q,
    Sketch,
    Weights,
    stage_weights,
)
from verify.solvers.search.space import Space

MAX_OUTPUTS = 1024
_MOST_ROWS = 8  # a larger input alphabet is searched as a few groups of equal inputs
_SIZES = (2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6)
_RARE_SIZES = (7, 8, 12, 16)


class Starts:
    def __init__(self, space: Space, points: Sequence[Point], generator: random.Random) -> None:
        self.space, self.random = space, generator
        names = space.statement.parameters
        self.points = [{name: float(point[name]) for name in names} for point in points]

    def draw(self, tame: bool) -> Sketch | None:
        """A tame start avoids corners of the parameters, where claims tend to hold trivially."""
        parameters = self._parameters(tame)
        inputs, outputs = (self._size(which, parameters) for which in ("inputs", "outputs"))
        counts = self._counts(inputs)
        weights: dict[Key, Weights] = {}
        if "K" in self.space.free:
            is_rare = "outputs" in parameters and self.random.random() < 0.9
            if (outputs or 0) > (max(_RARE_SIZES) if is_rare else MAX_OUTPUTS):
                return None
            weights |= self._mechanism(len(counts), outputs, parameters)
        if self.space.free & {"P", "Q"}:
            weights |= self._inputs(len(counts))
        return Sketch(parameters, weights, counts)

    def varied(self, sketch: Sketch, tame: bool) -> Sketch:
        """The sketch with one of its parts drawn afresh: a jump that no climb would make."""
        kind, weights = self.random.random(), sketch.weights
        if kind < 0.15 or not weights:
            counted = {name: sketch.parameters[name] for name in self.space.statement.integers}
            return replace(sketch, parameters=self._parameters(tame) | counted)
        if kind < 0.4 and SPREAD in weights:
            return replace(sketch, weights={**weights, **self._inputs(len(sketch.counts))})
        if kind < 0.65 and sketch.stages:
            outputs = self._size("outputs", sketch.parameters)
            inputs = {key: weights[key] for key in (P, Q, CENTRE, SPREAD) if key in weights}
            mechanism = self._mechanism(len(sketch.counts), outputs, sketch.parameters)
            return replace(sketch, weights=mechanism | inputs)
        key = self.random.choice(list(weights))
        return sketch.with_weights(key, self._distribution(len(weights[key])))

    def _parameters(self, tame: bool) -> dict[str, float]:
        choose, space = self.random, self.space
        pool = self.points[: len(self.points) // 4 + 1] if tame else self.points
        found = dict(choose.choice(pool)) if pool else dict.fromkeys(space.statement.integers, 2.0)
        for early in space.early:
            if early.name not in found or choose.random() < 0.4:
                wide = choose.choice([choose.random(), 10 ** choose.uniform(-2, 1)])
                found[early.name] = wide if tame else 10 ** choose.uniform(-5, 1.5)
        for late in space.late:
            if late.name not in found or choose.random() < 0.8:
                found[late.name] = late.tightest
        return found

    def _size(self, which: str, parameters: Mapping[str, float]) -> int | None:
        size = self.space.statement.size(which)
        return None if size is None else int(parameters.get(size.text) or size.value)

    def _counts(self, inputs: int | None) -> tuple[int, ...]:
        if inputs is None:
            return (1,) * self.random.choice(_RARE_SIZES if self.random.random() < 0.04 else _SIZES)
        if self.space.statement.lists_inputs or inputs <= self.random.choice((4, _MOST_ROWS)):
            return (1,) * inputs
        cuts = {1, 2, inputs // 2, inputs - 1, self.random.randrange(1, inputs)}
        marks = sorted(self.random.sample(sorted(cuts), self.random.randint(1, 3)))
        return tuple(high - low for low, high in zip([0, *marks], [*marks, inputs], strict=True))

    def _mechanism(
        self, rows: int, outputs: int | None, parameters: Mapping[str, float]
    ) -> dict[Key, Weights]:
        steps = next((level.steps for level in self.space.cascades), None)
        stages = 1 if steps is None else int(parameters.get(steps.text) or steps.value)
        width = outputs or self.random.choice((rows, *_SIZES[3:10]))
        inner = min(width, max(_SIZES))  # the letters between two stages
        found: dict[Key, Weights] = {}
        last_shape = None
        for stage in range(stages):
            shape = inner if stage else rows, inner if stage < stages - 1 else width
            if shape != last_shape or self.random.random() < 0.1:
                last_shape, pattern = shape, self._stage(*shape, outputs is None and stages == 1)
            found |= {(role, stage, row): w for (role, _, row), w in pattern.items()}
        return found

    def _stage(self, height: int, width: int, may_widen: bool) -> dict[Key, Weights]:
        rows, choose = self._matrix(height, width), self.random
        levels = self.space.cascades or self.space.ldp
        leaks: list[Weights] = []
        if (
            len(levels) == 1
            and levels[0].delta.text != "0"
            and not (self.space.pml or self.space.other_classes)
            and choose.random() < 0.5
        ):
            leaks = self._matrix(height, height if may_widen else width)
            if may_widen:  # what is revealed gets outputs of its own
                rows = [(*row, *[0.0] * height) for row in rows]
                leaks = [(*[0.0] * width, *leak) for leak in leaks]
        found = stage_weights(0, rows) | {("leak", 0, i): leak for i, leak in enumerate(leaks)}
        if choose.random() < 0.4:
            used = tuple(float(mass > 0) for mass in found["anchor", 0, 0])
            found["anchor", 0, 0] = choose.choice([used, rows[0], self._distribution(len(used))])
        if choose.random() < (0.15 if levels or self.space.pml else 0.5):
            found["strength", 0, 0] = self._share()
        return found

    def _matrix(self, height: int, width: int) -> list[Weights]:
        """Drawn towards a constant row, a matrix of 0s and 1s has the extreme column shapes."""
        kind = self.random.random()
        if kind < 0.3:
            return [_point_mass(row % width, width) for row in range(height)]
        if kind < 0.5:
            return [_point_mass(self.random.randrange(width), width) for _ in range(height)]
        if kind < 0.55:
            decay, stride = 10 ** -self.random.uniform(0, 1.5), (height - 1) / (width - 1)
            return [
                tuple(decay ** abs(x - y * stride) for y in range(width)) for x in range(height)
            ]
        if kind < 0.67:
            first = self._distribution(width)
            return [first[row % width :] + first[: row % width] for row in range(height)]
        return [self._distribution(width) for _ in range(height)]

    def _distribution(self, size: int) -> Weights:
        choose = self.random
        kind = choose.random()
        if kind < 0.3:
            return _point_mass(choose.randrange(size), size)
        if kind < 0.4:
            return (1.0,) * size
        if kind < 0.55:
            weights = [float(choose.random() < 0.5) for _ in range(size)]
        elif kind < 0.8:
            weights = [float(choose.randrange(10)) for _ in range(size)]
        else:
            weights = [10.0 ** -choose.choice((0, 1, 2, 3, 4, 6, 9)) for _ in range(size)]
        weights[choose.randrange(size)] += max(weights) < 1
        return tuple(weights)

    def _share(self) -> Weights:
        small = 10.0 ** -self.random.choice((1, 2, 3))
        return self.random.choice([(small, 1.0), (small, 1.0), (1.0, 1.0), (1.0, small**2)])

    def _inputs(self, size: int) -> dict[Key, Weights]:
        choose = self.random
        p, q = self._distribution(size), self._distribution(size)
        if p == q or choose.random() < 0.3:
            p, q = (_point_mass(letter, size) for letter in choose.sample(range(size), 2))
        middle = tuple(x / sum(p) + y / sum(q) for x, y in zip(p, q, strict=True))
        centre = choose.choice(
            [p, q, middle, middle, self._distribution(size), self._distribution(size)]
        )
        if size > 2 and choose.random() < 0.2:  # the most distinguishable pair at a given TV
            p, q, centre = (_point_mass(letter, size) for letter in choose.sample(range(size), 3))
        free = {key: weights for key, weights in ((P, p), (Q, q)) if key[0] in self.space.free}
        return free | {CENTRE: centre, SPREAD: WHOLE if choose.random() < 0.45 else self._share()}


def _point_mass(letter: int, size: int) -> Weights:
    return tuple(float(index == letter) for index in range(size))
