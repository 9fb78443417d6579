"""How hard to try."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from verify.deadline import Deadline
from verify.errors import InputError

_WORK_A_SECOND = 1_600  # well below what a laptop does, so that time is only a backstop
_FACTOR, _GRACE = 3, 2  # a whole question takes at most 3 * seconds + 2


@dataclass(frozen=True)
class Effort:
    seconds: float = 10.0  # for each proof attempt, and for the search
    seed: int = 0
    points: int = 160  # designed points, where there is no proof
    shrinks: bool = True  # whether a worst case's witness is made simple enough to read
    using: Sequence[Mapping[str, Any]] = ()  # certificates whose statements a proof may apply

    @property
    def work(self) -> float:
        """Float evaluations for the search: a count, so that every machine finds the same."""
        return _WORK_A_SECOND * self.seconds

    def deadline(self) -> Deadline:
        """For all the work on one question, from now."""
        return Deadline(_FACTOR * self.seconds + _GRACE)

    @property
    def out_of_time(self) -> str:
        return f"the time ran out; raise --seconds above {self.seconds:g} to go on for longer"

    def __post_init__(self) -> None:
        if not isinstance(self.seconds, numbers.Real) or not 0 < float(self.seconds) <= 86_400:
            raise InputError(
                f"seconds = {self.seconds!r} must be a number above 0 and at most 86400. Change it."
            )
        if not isinstance(self.seed, numbers.Integral) or self.seed < 0:
            raise InputError(f"seed = {self.seed!r} must be a whole number, at least 0. Change it.")
        vars(self).update(seconds=float(self.seconds), seed=int(self.seed))  # from NumPy's types
