"""Sums of continuous draws, taken as real numbers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from verify.arithmetic import rational
from verify.auditing.samplers.tracing.symbolic.curves import Curve, CurveStep, standard
from verify.auditing.samplers.tracing.symbolic.walk import Interval

_ANY_FLOAT = standard("float")
_HUGE, _HOPELESS = fmpq(2**900), 2**46  # noise may overflow; rounding may explain any comparison


class Variable(NamedTuple):
    """A standard normal, Laplace, exponential or uniform variable."""

    # Its number within the call, or the variables that it is made from, each with its share.
    # A share is text, since a fraction takes ten times as long to hash.
    draw: Any
    family: str


@dataclass(eq=False)
class Noise:
    """offset + the sum of coefficient * variable."""

    terms: dict[Variable, fmpq]
    offset: fmpq = field(default_factory=fmpq)
    floats: Curve = field(default_factory=lambda: _ANY_FLOAT)  # all that a real run might give
    kind: type = float
    largest: float = 0.0  # of the constants that were added, relative to the noise
    code: int = 0

    @property
    def size(self) -> fmpq:
        return max(map(abs, self.terms.values()))

    def scaled(self, factor: fmpq, shift: Any = 0) -> "Noise":
        terms = {variable: factor * c for variable, c in self.terms.items() if factor}
        offset = factor * self.offset + shift
        size = abs(factor) * self.size if terms else None
        ratio = 0.0 if size is None else float(min(abs(offset) / size, _HOPELESS))
        ratio = ratio if size is None or 1 / _HUGE < size < _HUGE else float(_HOPELESS)
        return Noise(terms, offset, self.floats, self.kind, max(self.largest, ratio))

    def plus(self, other: "Noise") -> "Noise":
        terms = dict(self.terms)
        for variable, coefficient in other.terms.items():
            terms[variable] = terms.get(variable, 0) + coefficient
        kind = float if self.kind is other.kind is float else np.float64
        left = {variable: c for variable, c in terms.items() if c}
        largest = self.largest + other.largest
        if left and len(terms) < len(self.terms) + len(other.terms):  # large terms may cancel
            own, others, kept = (x.size for x in (self, other, Noise(left)))
            largest = (1 + largest) * max(float(max(own, others) / kept), 1)
        return Noise(left, self.offset + other.offset, _ANY_FLOAT, kind, largest)

    def then(self, step: CurveStep) -> "Noise | None":
        """After an operation with constants, if that is affine."""
        if (line := affine(step)) is None:
            return None
        kind = type(step(self.kind(1.0)))
        if kind not in (float, np.float64):
            return None
        return replace(self.scaled(*line), floats=self.floats.then(step), kind=kind)


def real(number: Any) -> fmpq:
    return rational(int(number) if isinstance(number, bool | np.bool_) else number)


def affine(step: CurveStep) -> tuple[fmpq, fmpq] | None:
    """The slope and the intercept of a step."""
    constants, one, zero = step.constants, fmpq(1), fmpq(0)
    if not constants:
        return {"same": (one, zero), "neg": (-one, zero)}.get(step.name)
    if step.name not in ("add", "sub", "mul", "div") or not math.isfinite(constants[0]):
        return None
    c = real(constants[0])
    if step.name == "div":
        return (1 / c, zero) if step.after and c else None
    difference = (one, -c) if step.after else (-one, c)
    return {"add": (one, c), "mul": (c, zero), "sub": difference}[step.name]


def line_of(steps: Iterable[CurveStep]) -> tuple[fmpq, fmpq] | None:
    slope, intercept = fmpq(1), fmpq(0)
    for step in steps:
        if (line := affine(step)) is None:
            return None
        slope, intercept = line[0] * slope, line[0] * intercept + line[1]
    return slope, intercept


def noise_of(curve: Curve, draw: int, interval: Interval) -> Noise | None:
    """The curve as a real variable, given that its draw is in the interval.

    A uniform draw stays uniform on any interval, and the logarithm of one on (0, 1) is minus an
    exponential. That is how Laplace noise is usually written by hand.
    """
    low, high = (fmpq(end) / curve.size for end in interval)
    if curve.family == "integer" or (curve.family != "uniform" and high - low != 1):
        return None
    noise: Noise | None = Noise({Variable(draw, curve.family): high - low}, low)
    for step in curve.steps:
        if noise is None or not noise.terms:
            return None
        is_log = step.name in ("log", "log1p") and not step.after
        noise = _logarithm(noise, step) if is_log else noise.then(step)
    return noise


def _logarithm(noise: Noise, step: CurveStep) -> Noise | None:
    [(variable, width)] = noise.terms.items()
    start = noise.offset + int(step.name == "log1p")
    low, high = sorted([start, start + width])
    if variable.family != "uniform" or max(abs(low), abs(high - 1)) > fmpq(1, 2**50):
        return None
    kind = type(step(0.5))
    return Noise({Variable(((variable, str(width)),), "exponential"): fmpq(-1)}, kind=kind)


def as_one_variable(noise: Noise) -> Noise | None:
    """A sum of normals is normal, and a difference of like exponentials is Laplace."""
    if len(noise.terms) < 2:
        return noise
    variables = sorted(noise.terms, key=str)
    lead, families = noise.terms[variables[0]], {variable.family for variable in variables}
    shares = [noise.terms[variable] / lead for variable in variables]
    parts = tuple(zip(variables, map(str, shares), strict=True))
    if families == {"normal"}:
        deviation = rational(math.hypot(*map(float, shares)))
        return replace(noise, terms={Variable(parts, "normal"): lead * deviation})
    if families == {"exponential"} and shares == [1, -1]:
        return replace(noise, terms={Variable(parts, "laplace"): lead})
    return None


def draws_of(variable: Variable) -> list[int]:
    if isinstance(variable.draw, int):
        return [variable.draw]
    return [draw for part, _ in variable.draw for draw in draws_of(part)]
