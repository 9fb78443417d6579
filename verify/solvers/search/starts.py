"""Where to start: extreme mechanisms and inputs, at designed and at random parameters."""

import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from verify.errors import TooLarge
from verify.language.alphabets import Product, alphabet_names, size_of
from verify.language.statement import Point
from verify.language.syntax import SIZES, ZERO
from verify.privacy.guarantee import BetweenAllRows
from verify.solvers.search.sketch import (
    WHOLE,
    Key,
    Sketch,
    Weights,
    stage_weights,
)
from verify.solvers.search.space import Space

T = TypeVar("T")
MAX_OUTPUTS = 1024
_MOST_ROWS = 8  # a larger input alphabet is searched as a few groups of equal inputs
_MOST_COPIES = 1000
_LARGEST = 10**300  # of a parameter in floats
_SIZES = (2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6)
_RARE_SIZES = (7, 8, 12, 16)


class Starts:
    def __init__(self, space: Space, points: Sequence[Point], generator: random.Random) -> None:
        self.space, self.random = space, generator
        names = space.statement.parameters
        within = (x for x in points if all(-_LARGEST < x[name] < _LARGEST for name in names))
        self.points = [{name: float(point[name]) for name in names} for point in within]

    def draw(self, tame: bool) -> Sketch | None:
        """A tame start avoids corners of the parameters, where claims tend to hold trivially."""
        parameters, free = self._parameters(tame), self.space.free
        inputs, outputs = (self._size(which, parameters) for which in SIZES)
        counts = self._counts(inputs)
        is_rare = bool(free.mechanisms) and "outputs" in parameters and self.random.random() < 0.9
        if free.mechanisms and (outputs or 0) > (max(_RARE_SIZES) if is_rare else MAX_OUTPUTS):
            return None
        if len(counts) > MAX_OUTPUTS and not self.space.statement.alphabets.lengths:
            return None
        sizes = {"inputs": len(counts)} | ({"outputs": outputs} if outputs else {})
        weights: dict[Key, Weights] = {}
        with suppress(TooLarge):
            are_alike = bool(free.mechanisms[1:]) and self.random.random() < 0.3
            state = self.random.getstate() if are_alike else None
            for name in free.mechanisms:
                if state:  # a worst case often uses one mechanism twice
                    self.random.setstate(state)
                weights |= self._mechanism(name, sizes, parameters)
            for group in free.groups:
                weights |= self._group(group, self._letters(group[0], 0, sizes, parameters))
            return Sketch(parameters, weights, counts if max(counts) > 1 else None)
        return None

    def varied(self, sketch: Sketch, tame: bool) -> Sketch:
        """The sketch with one of its parts drawn afresh: a jump that no climb would make."""
        kind, weights, free = self.random.random(), sketch.weights, self.space.free
        if kind < 0.15 or not weights:
            counted = {name: sketch.parameters[name] for name in self.space.statement.integers}
            return replace(sketch, parameters=self._parameters(tame) | counted)
        if kind < 0.4 and free.groups:
            group = self._one_of(free.groups)
            fresh = self._group(group, len(weights[Key("end", group[0])]))
            return replace(sketch, weights={**weights, **fresh})
        if kind < 0.65 and free.mechanisms:
            name = self._one_of(free.mechanisms)
            others = {key: found for key, found in weights.items() if key.owner != name}
            return replace(sketch, weights=self._afresh(name, sketch) | others)
        key = self.random.choice(list(weights))
        return sketch.with_weights(key, self._distribution(len(weights[key])))

    def with_fewest_copies(self, sketch: Sketch) -> Sketch | None:
        """None if it has them already, or if the size of one of its objects depends on them."""
        if any(isinstance(axis, Product) for axes in self.space.axes.values() for axis in axes):
            return None
        statement = self.space.statement
        counts = (n for n in statement.copies if n.op == "name" and n not in statement.steps)
        fewest = {
            n.text: min((point[n.text] for point in self.points), default=1.0)
            for n in counts
            if n.text not in SIZES
        }
        parameters = {**sketch.parameters, **fewest}
        return None if parameters == sketch.parameters else replace(sketch, parameters=parameters)

    def _one_of(self, options: Sequence[T]) -> T:
        return self.random.choice(options) if options[1:] else options[0]

    def _afresh(self, name: str, sketch: Sketch) -> dict[Key, Weights]:
        """A mechanism that fits where the sketch's does."""
        last = sketch.rows("row", name, sketch.stages(name) - 1)
        height, width = len(sketch.rows("row", name, 0)), len(last[0])
        is_open = self._is_open_ended(name)
        return self._stages(name, height, None if is_open else width, sketch.parameters)

    def _is_open_ended(self, name: str) -> bool:
        """Whether nothing else depends on the number of the mechanism's outputs."""
        statement, outputs = self.space.statement, self.space.axes[name][1]
        uses = [axis for axes in self.space.axes.values() for axis in axes]
        is_shared = [found for axis in uses for found in alphabet_names(axis)].count(
            str(outputs)
        ) != 1
        return not (is_shared or statement.size_of(outputs))

    def _letters(
        self, name: str, axis: int, sizes: dict[str, int], parameters: Mapping[str, float]
    ) -> int:
        """The size of one of an object's alphabets. Those that it needs are drawn into `sizes`."""
        alphabet = self.space.axes[name][axis]
        if axis == 0 and self.space.statement.alphabets.may_merge_inputs:
            return sizes["inputs"]
        for unknown in alphabet_names(alphabet):
            sizes[unknown] = sizes.get(unknown) or self.random.choice(_SIZES[:9])
        size = size_of(
            alphabet, sizes, lambda times: int(parameters.get(times.text) or times.value)
        )
        if size > MAX_OUTPUTS and isinstance(alphabet, Product):
            raise TooLarge("a product of alphabets")
        return size

    def _parameters(self, tame: bool) -> dict[str, float]:
        choose, space = self.random, self.space
        pool = self.points[: len(self.points) // 4 + 1] if tame else self.points
        found = dict(choose.choice(pool)) if pool else dict.fromkeys(space.statement.integers, 2.0)
        for count in (n.text for n in space.statement.copies if n.op == "name"):
            if count not in SIZES and choose.random() < 0.3:
                found[count] = float(round(_MOST_COPIES ** choose.random()))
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
        statement = self.space.statement
        if inputs is None and not statement.alphabets.is_standard:
            return (1,) * self.random.choice(_SIZES[:10])
        if inputs is None:
            return (1,) * self.random.choice(_RARE_SIZES if self.random.random() < 0.04 else _SIZES)
        if statement.lists_inputs or inputs <= self.random.choice((4, _MOST_ROWS)):
            return (1,) * (inputs if statement.alphabets.lengths else min(inputs, MAX_OUTPUTS + 1))
        cuts = {1, 2, inputs // 2, inputs - 1, self.random.randrange(1, inputs)}
        marks = sorted(self.random.sample(sorted(cuts), self.random.randint(1, 3)))
        return tuple(high - low for low, high in zip([0, *marks], [*marks, inputs], strict=True))

    def _mechanism(
        self, name: str, sizes: dict[str, int], parameters: Mapping[str, float]
    ) -> dict[Key, Weights]:
        height = self._letters(name, 0, sizes, parameters)
        width = None if self._is_open_ended(name) else self._letters(name, 1, sizes, parameters)
        return self._stages(name, height, width, parameters)

    def _stages(
        self, name: str, rows: int, outputs: int | None, parameters: Mapping[str, float]
    ) -> dict[Key, Weights]:
        steps = self.space.steps(name)
        stages = 1 if steps is None else int(parameters.get(steps.text) or steps.value)
        width = outputs or self.random.choice((rows, *_SIZES[3:10]))
        inner = min(width, max(_SIZES))  # the letters between two stages
        found: dict[Key, Weights] = {}
        last_shape = None
        for stage in range(stages):
            shape = inner if stage else rows, inner if stage < stages - 1 else width
            if shape != last_shape or self.random.random() < 0.1:
                may_widen = outputs is None and stages == 1
                last_shape, pattern = shape, self._stage(name, *shape, may_widen)
            found |= {key._replace(stage=stage): weights for key, weights in pattern.items()}
        return found

    def _stage(self, name: str, height: int, width: int, may_widen: bool) -> dict[Key, Weights]:
        rows, choose = self._matrix(height, width), self.random
        classes = list(self.space.classes[name].values())
        only = classes[0] if len(classes) == 1 else None
        has_delta = isinstance(only, BetweenAllRows) and only.delta != ZERO
        leaks: list[Weights] = []
        if has_delta and choose.random() < 0.5:
            leaks = self._matrix(height, height if may_widen else width)
            if may_widen:  # what is revealed gets outputs of its own
                rows = [(*row, *[0.0] * height) for row in rows]
                leaks = [(*[0.0] * width, *leak) for leak in leaks]
        found = stage_weights(name, 0, rows)
        found |= {Key("leak", name, 0, index): leak for index, leak in enumerate(leaks)}
        if choose.random() < 0.4:
            anchor = Key("anchor", name)
            used = tuple(float(mass > 0) for mass in found[anchor])
            found[anchor] = choose.choice([used, rows[0], self._distribution(len(used))])
        if choose.random() < (0.15 if classes else 0.5):
            found[Key("strength", name)] = self._share()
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
        if kind < 0.6 and not self.space.statement.alphabets.is_standard:
            return [tuple(float(y != x % width) for y in range(width)) for x in range(height)]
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

    def _group(self, names: Sequence[str], size: int) -> dict[Key, Weights]:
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
        ends = [p, q, *(choose.choice([centre, self._distribution(size)]) for _ in names[2:])]
        ends = choose.sample(ends, len(ends)) if names[2:] else ends
        found = {Key("end", name): end for name, end in zip(names, ends, strict=False)}
        spread = WHOLE if choose.random() < 0.45 else self._share()
        return found | {Key("centre", names[0]): centre, Key("spread", names[0]): spread}


def _point_mass(letter: int, size: int) -> Weights:
    return tuple(float(index == letter) for index in range(size))
