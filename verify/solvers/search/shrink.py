"""Make a witness fit in a paper: take simpler instances for as long as they are accepted."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from operator import methodcaller

from verify.arithmetic import rational
from verify.language.syntax import SIZES
from verify.model.instance import Instance
from verify.solvers.search import simpler
from verify.solvers.search.building import build
from verify.solvers.search.precision import EXACT, shortened
from verify.solvers.search.ranges import Range
from verify.solvers.search.scoring import FAILURES
from verify.solvers.search.simpler import complexity
from verify.solvers.search.sketch import Key, Sketch, Weights, sketch_of
from verify.solvers.search.space import Space

MAX_NUMBERS = 600  # a larger witness is left as it is
_WORK = 16_000  # numbers in all the candidates that are put to the test
_SHORT = 4  # characters
_PLAIN = (0.5, 1.0, 2.0, 0.25, 0.1, 1.5, 3.0, 0.0, 0.01)
_PLAIN_EXPONENTS = tuple(map(math.log, (2, 3, 4, 1.5, 10, 20, 100)))
_DIGITS = (1, 2, 3, 5, 8)


def shrunk(space: Space, instance: Instance, accepts: Callable[[Instance], bool]) -> Instance:
    """The simplest accepted instance that was found. `accepts` holds for the one given."""
    if len(simpler.numbers(instance)) > MAX_NUMBERS:
        return instance
    shrinker = _Shrinker(space, accepts, _unsized(instance))
    alphabets, before = space.statement.alphabets, None
    while before != (before := complexity(shrinker.best)):
        while shrinker.take_first(simpler.with_fewer_letters(alphabets, shrinker.best), refit=True):
            pass
        shrinker.lower_the_copies()
        start = shrinker.best
        if simpler.longest(start) > _SHORT:
            shrinker.best = shrinker.rebuilt()
            shrinker.round_entries()
        if complexity(shrinker.best) >= complexity(start):
            shrinker.best = start
            shrinker.round_entries()
    return shrinker.best


def refitted(space: Space, instance: Instance) -> Iterator[Instance]:
    """The instance, and the same drawn back inside the hypotheses if that can be done."""
    yield instance
    with suppress(*FAILURES):
        sketch = _sketch(space, instance)
        for late in space.late:
            sketch = sketch.with_parameter(late.name, late.tightest)
        yield build(space, sketch, EXACT).instance
        for early in space.early:  # fewer inputs leave room for a higher floor on the prior
            if any(end.formula.text == "1/inputs" for end in early.ends):
                yield build(space, sketch.with_parameter(early.name, math.inf), EXACT).instance


def _unsized(instance: Instance) -> Instance:
    """The sizes are read from the objects, and must be free to change with them."""
    parameters = {name: value for name, value in instance.parameters.items() if name not in SIZES}
    return instance.with_parameters(parameters)


def _sketch(space: Space, instance: Instance) -> Sketch:
    inputs, outputs = space.shape(instance)
    sketch = sketch_of(instance, space.free)
    return sketch.with_parameter("inputs", inputs).with_parameter("outputs", outputs)


class _Shrinker:
    def __init__(self, space: Space, accepts: Callable[[Instance], bool], best: Instance) -> None:
        self.space, self.accepts, self.best, self.work = space, accepts, best, 0
        self.tested: dict[str, bool] = {}

    def _passes(self, candidate: Instance) -> bool:
        numbers = simpler.numbers(candidate)
        self.work += len(numbers)
        key = repr([candidate.multiplicities(), *map(EXACT.near, numbers)])
        if key not in self.tested and self.work <= _WORK:
            self.tested[key] = self.accepts(_unsized(candidate))
        return self.tested.get(key, False)

    def take_first(self, candidates: Iterable[Instance], refit: bool = False) -> bool:
        now = complexity(self.best)
        for candidate in takewhile(lambda _: self.work <= _WORK, candidates):
            for version in refitted(self.space, candidate) if refit else [candidate]:
                if complexity(version := _unsized(version)) < now and self._passes(version):
                    self.best = version
                    return True
        return False

    def lower_the_copies(self) -> None:
        """By bisection, as a claim that fails for some copies tends to fail for more."""
        for name in (n.text for n in self.space.statement.copies if n.text in self.best.parameters):
            too_few = 0
            while (n := (too_few + int(self.best.parameters[name])) // 2) > too_few:
                fewer = self.best.with_parameters({**self.best.parameters, name: rational(n)})
                if self._passes(fewer):
                    self.best = fewer
                else:
                    too_few = n

    def round_entries(self) -> None:
        if simpler.longest(self.best) < _SHORT:
            return
        for name in self.space.free.mechanisms:
            self.take_first(simpler.with_rounded_mechanism(self.best, name))
        for group in self.space.free.groups:
            for names in dict.fromkeys([tuple(group), *((name,) for name in group)]):
                self.take_first(simpler.with_rounded_distributions(self.best, names))
        for free in (*self.space.early, *self.space.late):
            values = map(EXACT.exponent if free.is_exponent else EXACT.number, self._values(free))
            changed = ({**self.best.parameters, free.name: value} for value in values)
            self.take_first(map(self.best.with_parameters, changed))

    def rebuilt(self) -> Instance:
        """A simpler sketch is built onto the boundary again, which a narrow violation needs."""
        found = self.best
        try:
            sketch = _sketch(self.space, found)
        except FAILURES:
            return found
        for options in self._changes(sketch):
            for change in takewhile(lambda _: self.work <= _WORK, options):
                with suppress(*FAILURES):
                    built = build(self.space, option := change(sketch), EXACT).instance
                    if self._passes(built):
                        sketch, found = option, _unsized(built)
                        break
        return found

    def _changes(self, sketch: Sketch) -> Iterator[list[Callable[[Sketch], Sketch]]]:
        """For each part of a sketch in turn, the simpler things that it could be."""
        for late in self.space.late:
            yield [methodcaller("with_parameter", late.name, late.tightest)]
        for key in sorted(sketch.weights, key=lambda key: key.role != "strength"):
            options = _simpler_weights(key, sketch.weights[key])
            yield [methodcaller("with_weights", key, weights) for weights in options]
        for free in self.space.early:
            yield [methodcaller("with_parameter", free.name, v) for v in self._values(free)]

    def _values(self, free: Range) -> list[float]:
        """Plain values, and then ever finer roundings, for a parameter that is not short."""
        if simpler.length(exact := self.best.parameters[free.name]) <= _SHORT:
            return []
        value = float(exact)
        finer = [_rounded(value, digits) for digits in _DIGITS]
        if free.is_exponent and 0.05 < value < 10:
            finer = [math.log(_rounded(math.exp(value), digits)) for digits in _DIGITS]
        plain = (*_PLAIN_EXPONENTS, 1.0) if free.is_exponent else _PLAIN
        return list(dict.fromkeys([*plain, _decade(value), *finer]))


def _rounded(value: float, digits: int) -> float:
    return float(shortened(rational(value), digits))


def _decade(value: float) -> float:
    """The power of ten just below a value in size."""
    return math.copysign(float(f"1e{math.floor(math.log10(abs(value) or 1))}"), value)


def _simpler_weights(key: Key, weights: Weights) -> Iterator[Weights]:
    if key.role in ("strength", "spread"):
        weight = weights[0] / sum(weights)
        for plain in dict.fromkeys([1.0, 0.5, 0.1, _decade(weight), _decade(weight / 10)]):
            if plain > 1e-300:  # so that a float holds its reciprocal
                yield 1.0, round(1 / plain) - 1.0
    scaled = tuple(weight / max(weights) for weight in weights)
    options = [tuple(float(round(weight * grid)) for weight in scaled) for grid in (1, 2, 3, 4, 9)]
    options += [tuple(_rounded(weight, digits) for weight in scaled) for digits in _DIGITS]
    for option in dict.fromkeys(options):
        if all(math.isclose(x / max(option), y) for x, y in zip(option, scaled, strict=True)):
            return
        yield option
