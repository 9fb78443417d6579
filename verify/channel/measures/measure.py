"""A certified value, with the inputs and the event at which it is reached."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from verify.arithmetic import Real, above, below, is_infinite, to_text
from verify.channel.composite import Structure
from verify.channel.labels import Labels
from verify.channel.outputs import MOST_LISTED, RatioEvent
from verify.model.matrices.peak import Peak
from verify.results.displayed import Result
from verify.results.numbers import (
    Exact,
    decimal,
    json_lower,
    json_upper,
    lower_to_python,
    upper_to_python,
    with_decimal,
)

_SHOWN = 8  # outputs of an event
_CLOSE = fmpq(1, 10**9)


@dataclass(frozen=True, eq=False, repr=False)
class Measure(Result):
    """`lower` and `upper` are Fractions or infinite floats. `pair` and `event` hold labels."""

    name: str
    peak: Peak
    inputs: Labels
    structure: Structure

    @property
    def lower(self) -> Exact | float:
        return lower_to_python(self.peak.low) or Exact(0)

    @property
    def upper(self) -> Exact | float:
        return upper_to_python(self.peak.high) or Exact(0)

    def __float__(self) -> float:
        """The nearest float to an exact value, and otherwise the middle of the enclosure."""
        return float((self.lower + self.upper) / 2)

    def __lt__(self, level: float) -> bool:
        """Comparisons are those of the float, as for a sampled audit's measures."""
        return float(self) < level

    def __le__(self, level: float) -> bool:
        return float(self) <= level

    def __gt__(self, level: float) -> bool:
        return float(self) > level

    def __ge__(self, level: float) -> bool:
        return float(self) >= level

    def __format__(self, specification: str) -> str:
        return format(float(self), specification) if specification else repr(self)

    @property
    def exact(self) -> str | None:
        """The value as a formula, when it is known exactly."""
        value = self.peak.low
        short = not isinstance(value, Real) or len(value.steps()) < 30
        return to_text(value) if self.peak.is_exact and short else None

    @property
    def pair(self) -> Labels:
        """The worst inputs. The event is likelier under the first. PML has only one."""
        return tuple(self.inputs[i] for i in self.peak.rows)

    @cached_property
    def event(self) -> Labels | RatioEvent:
        """For a mechanism that is too large to list, an object that takes `in`."""
        if self.peak.test is None:
            return tuple(map(self.structure.label, self.peak.event.tolist()))
        event = RatioEvent(self.structure, self.peak.rows, self.peak.test)
        return tuple(event) if len(self.inputs) * self.structure.size <= MOST_LISTED else event

    def event_text(self) -> str:
        if self.peak.test is not None:
            return repr(RatioEvent(self.structure, self.peak.rows, self.peak.test))
        size = len(self.peak.event)
        first = [shown(self.structure.label(y)) for y in self.peak.event[:_SHOWN].tolist()]
        if size == 1:
            return f"output {first[0]}"
        more = f", ... ({size} in all)" if size > _SHOWN else ""
        return "outputs {" + ", ".join(first) + more + "}" if size else ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "lower": json_lower(self.peak.low),
            "upper": json_upper(self.peak.high),
            "exact": self.exact,
            "pair": list(map(json_label, self.pair)),
            "event": json_label(self.event),
        }

    def value_text(self) -> str:
        low, high = self.peak.low, self.peak.high
        if self.peak.is_exact:
            return with_decimal(low)
        if not is_infinite(high) and above(high) - below(low) <= _CLOSE * above(high):
            return f"~{decimal((below(low) + above(high)) / 2)}"
        return f"between {decimal(low)} and {decimal(high)}"

    def place_text(self) -> str:
        if not self.pair or self.peak.high == 0:
            return ""
        inputs = " against ".join(map(shown, self.pair))
        return ", on ".join(filter(None, [f"input {inputs}", self.event_text()]))

    def text(self, condition: str = "") -> str:
        return "; ".join(filter(None, [self.value_text() + condition, self.place_text()]))

    def __repr__(self) -> str:
        return f"{self.name} = {self.text()}"


def shown(label: Hashable) -> str:
    return text if (text := str(label)).isprintable() and type(label) is not str else repr(text)


def json_label(label: Hashable) -> Any:
    if isinstance(label, tuple):
        return list(map(json_label, label))
    plain = isinstance(label, str | int | None) or (isinstance(label, float) and np.isfinite(label))
    return label if plain else str(label)
