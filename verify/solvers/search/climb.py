"""Improve a sketch one number at a time, by factors that grow while they help.

A weight that should vanish loses twice as many digits at each step, so a supremum that is only
approached in a limit is reached to any accuracy in a few steps, if the arithmetic is exact.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from verify.solvers.search.precision import Precision
from verify.solvers.search.scoring import HUGE, Score, Scored, Scorer
from verify.solvers.search.sketch import Key, Sketch

_SMALLEST, _LARGEST = 1e-150, 1e150
_FINEST_STEP, _WIDEST_STEP = 1e-15, 100.0
_PATIENCE = 3  # sweeps that gain little


class Axis(NamedTuple):
    """One number of a sketch: a parameter, or one of a key's weights."""

    key: Key | str
    position: int = 0

    def read(self, trial: Scored) -> float:
        if isinstance(self.key, str):  # as it was clipped
            return float(trial.scope.values[self.key]) if trial.scope else 1.0
        return trial.sketch.weights[self.key][self.position]

    def moved(self, sketch: Sketch, value: float) -> Sketch:
        if isinstance(self.key, str):
            return sketch.with_parameter(self.key, value)
        weights = list(sketch.weights[self.key])
        weights[self.position] = value
        return sketch.with_weights(self.key, weights)


class Climb:
    def __init__(
        self, scorer: Scorer, start: Scored, precision: Precision, step: float = 0.7
    ) -> None:
        self.scorer, self.best, self.precision = scorer, start, precision
        space = scorer.space
        axes = [Axis(key, i) for key, w in start.sketch.weights.items() for i in range(len(w))]
        axes += [Axis(free.name) for free in (*space.early, *space.late)]
        self.steps = dict.fromkeys(reversed(axes), step)

    def run(self, sweeps: int, least_gain: float) -> Scored:
        """Stop at a counterexample, or when sweeps gain less than a fraction of the value."""
        idle = 0
        for sweep in range(sweeps):
            before = self.best
            for axis in list(self.steps):
                if self.scorer.is_spent or self._has_won():
                    return self.best
                if sweep % 4 == 0:
                    self._jump(axis)
                self._step(axis)
            self._extrapolate(before)
            idle = 0 if _has_gained(before.score, self.best.score, least_gain) else idle + 1
            if idle == _PATIENCE:
                break
        return self.best

    def _has_won(self) -> bool:
        fit, value = self.best.score
        is_claim = self.scorer.space.question.larger is not None
        return fit == 0 and float(value) >= (self.precision.clear_margin if is_claim else HUGE)

    def _try(self, sketch: Sketch) -> Score:
        trial = self.scorer(sketch, self.precision)
        if trial.score > self.best.score:
            self.best = trial
        return trial.score

    def _jump(self, axis: Axis) -> None:
        for value in self._landmarks(axis):
            self._try(axis.moved(self.best.sketch, value))

    def _landmarks(self, axis: Axis) -> Iterator[float]:
        """The ends of a parameter's range; for a weight, nothing, something, or its neighbour."""
        value = axis.read(self.best)
        if isinstance(axis.key, str):
            yield from (-math.inf, math.inf, -value or 0.1)
            return
        weights = self.best.sketch.weights[axis.key]
        if value == 0:
            yield max(weights) / 8
        elif value < sum(weights):
            yield 0.0
            yield from {w for w in weights if 0 < abs(w - value) < value / 3}

    def _step(self, axis: Axis) -> None:
        start, step = self.best, self.steps[axis]
        value = axis.read(start)
        is_alone = not isinstance(axis.key, str) and value == sum(start.sketch.weights[axis.key])
        if value == 0 or is_alone or abs(step) < _FINEST_STEP:
            return
        scores = []
        for signed in (step, -step):
            scores.append(self._try(axis.moved(start.sketch, _scaled(value, signed))))
            if self.best is not start:
                self._run_on(axis, signed)
                return
        if scores[0] == scores[1] == start.score:
            self.steps[axis] = step if isinstance(axis.key, str) else 0.0
            return
        if vertex := _vertex(scores[1], start.score, scores[0]):
            self._try(axis.moved(start.sketch, _scaled(value, vertex * step)))
        self.steps[axis] = step / 6

    def _run_on(self, axis: Axis, step: float) -> None:
        """Double a step that helped, for as long as that helps."""
        start = None
        while self.best is not start and abs(step) < _WIDEST_STEP and not self._has_won():
            start, self.steps[axis], step = self.best, step, 2 * step
            self._try(axis.moved(start.sketch, _scaled(axis.read(start), step)))

    def _extrapolate(self, before: Scored) -> None:
        """Repeat a whole sweep's move, to follow a ridge that no single axis follows."""
        for _ in range(8):
            start, sketch = self.best, self.best.sketch
            for axis in self.steps:
                old, new = axis.read(before), axis.read(start)
                is_pinned = isinstance(axis.key, str) and math.isinf(sketch.parameters[axis.key])
                if old * new > 0 and old != new and not is_pinned:
                    sketch = axis.moved(sketch, _scaled(new, math.log(new / old)))
            if sketch is start.sketch or self._has_won() or self._try(sketch) <= start.score:
                return


def _scaled(value: float, step: float) -> float:
    return math.copysign(min(max(abs(value) * math.exp(step), _SMALLEST), _LARGEST), value)


def _vertex(left: Score, middle: Score, right: Score) -> float:
    """Where the parabola through three scores at -1, 0 and 1 peaks."""
    if left.fit or middle.fit or right.fit:
        return 0.0
    fall, rise = float(middle.value - left.value), float(middle.value - right.value)
    return (fall - rise) / (2 * (fall + rise)) if 0 < fall + rise < math.inf else 0.0


def _has_gained(before: Score, after: Score, relative_gain: float) -> bool:
    if before.fit:
        return after.fit > before.fit * (1 - relative_gain)
    return float(after.value - before.value) > relative_gain * abs(float(before.value))
