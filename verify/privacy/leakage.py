"""The mechanisms whose maximal leakage is at most log a. The class has no word."""

from dataclasses import dataclass
from typing import Any, ClassVar

from verify.arithmetic import Number, is_infinite
from verify.privacy.guarantee import Event, Level, LinearOnEvents


@dataclass(frozen=True)
class WithinLeakage(LinearOnEvents):
    forms: ClassVar = {"leakage(K) <= s": ("exp(s)",)}
    label, preposition = "leakage", "on"
    lemmas: ClassVar = {
        "envelope": "By its definition, exp(leakage(K)) times one distribution is above every row: "
        "that of the column maxima, scaled. The variable envelope is its mass of B."
    }

    a: Level

    def excess_on(self, event: Event, inputs: Number) -> Any:
        return None if is_infinite(self.a) else event.top - self.a * event.envelope
