"""Step sizes and noise levels that change from step to step."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import arb, fmpq

from verify.applications.arguments import positive
from verify.arithmetic import Number, power
from verify.arithmetic.balls import ball
from verify.channel.entries import parameter
from verify.errors import InputError
from verify.results.numbers import brief, decimal

MAX_POWER = "2"


@dataclass(frozen=True)
class PowerLaw:
    """first * t^exponent at step t = 1, 2, ..."""

    first: Number
    exponent: Number

    @property
    def is_constant(self) -> bool:
        return bool(self.exponent == 0)

    @property
    def never_grows(self) -> bool:
        return bool(self.exponent <= 0)

    def largest(self, steps: int) -> Number:
        return self.first if self.never_grows else self.first * power(fmpq(steps), self.exponent)

    def over(self, start: int, end: int) -> tuple[arb, arb]:
        """The least and the largest value from one step to another."""
        first, exponent = ball(self.first), ball(self.exponent)
        early, late = first * arb(start) ** exponent, first * arb(end) ** exponent
        return (late, early) if self.never_grows else (early, late)

    def __str__(self) -> str:
        first = decimal(self.first, 12)
        return first if self.is_constant else f"{first} * t^({brief(self.exponent)})"


@dataclass(frozen=True)
class Listed:
    """One value for each step. Floats keep their order as decimals, so few need converting."""

    name: str
    values: Sequence[Any]
    is_constant = False

    @property
    def never_grows(self) -> bool:
        return all(map(operator.ge, self.values, self.values[1:]))

    def largest(self, steps: int) -> Number:
        return positive(self.name, max(self.values))

    def over(self, start: int, end: int) -> tuple[arb, arb]:
        part = self.values[start - 1 : end]
        return ball(positive(self.name, min(part))), ball(positive(self.name, max(part)))

    def __str__(self) -> str:
        return "as listed"


Schedule: TypeAlias = PowerLaw | Listed


def read_exponent(name: str, value: Any) -> Number:
    return parameter(name, value, f"-{MAX_POWER}", MAX_POWER)


def read_schedule(name: str, value: Any, exponent: Number, steps: int) -> Schedule:
    if isinstance(value, str | bytes | Mapping | set) or not isinstance(value, Iterable):
        return PowerLaw(positive(name, value), exponent)
    values = value.tolist() if hasattr(value, "tolist") else list(value)
    if not isinstance(values, list):
        return PowerLaw(positive(name, values), exponent)
    if len(values) != steps or exponent != 0:
        raise InputError(
            f"{name} lists {len(values)} values. A list needs one for each of the {steps} steps, "
            "and takes no decay or growth. Give such a list, or one number."
        )
    plain = all(type(x) is float and x > 0 for x in values)
    return Listed(name, values if plain else [positive(name, x) for x in values])
