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
        "merged-outputs": "Merging outputs raises no leakage, and the mechanism that reports only "
        "whether B happened has exp(leakage(K)) = M + (1 - m)."
    }

    a: Level

    def excess_on(self, event: Event, inputs: Number) -> Any:
        """The column maxima sum to at least M over the event, and to at least 1 - m outside it."""
        return None if is_infinite(self.a) else event.top + (1 - event.bottom) - self.a
