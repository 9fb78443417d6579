"""A uniform draw that has no value, only an interval that comparisons narrow down."""

import math
import numbers
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import numpy as np
from flint import fmpq

from verify.arithmetic import rational
from verify.auditing.samplers.tracing.paths import STATEFUL, Walk

_NUMBERS: Any = (numbers.Real, Decimal, np.bool_)
_ULPS = 4  # the error allowed to a float that a short formula computed
_AS_NUMBER = "it uses a uniform draw as a number, where it may only be compared with thresholds"


class Threshold(NamedTuple):
    value: fmpq
    error: float  # absolute; 0 unless it came from a float


@lru_cache(maxsize=4096, typed=True)
def threshold(number: Any) -> Threshold:
    if not isinstance(number, float | np.floating):
        return Threshold(rational(int(number) if isinstance(number, np.bool_) else number), 0.0)
    return Threshold(rational(float(number)), _ULPS * abs(float(np.spacing(number))))


class Uniform:
    """Uniform between two thresholds. It is continuous, so < and <= agree."""

    __slots__ = ("_high", "_is_numpy", "_low", "_run", "_walk")

    def __init__(self, walk: Walk, low: Threshold, high: Threshold, is_numpy: bool) -> None:
        self._walk, self._run, self._is_numpy = walk, walk.run, is_numpy
        self._low, self._high = low, high

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """What isinstance and np.isscalar see, so that the function takes its real branch."""
        return np.float64 if self._is_numpy else float

    def _is_below(self, cut: Threshold) -> bool:
        low, high = self._low, self._high
        if not low.value < cut.value < high.value:
            return bool(cut.value >= high.value)
        chance = (cut.value - low.value) / (high.value - low.value)
        is_below = self._walk.fork((chance, 1 - chance)) == 0
        before = self._rounding()
        self._low, self._high = (low, cut) if is_below else (cut, high)
        self._walk.rounding += self._rounding() - before
        return is_below

    def _rounding(self) -> float:
        error = self._low.error + self._high.error
        return error and error / max(float(self._high.value - self._low.value), error)

    def _compare(self, other: Any, wants_below: bool) -> Any:
        if self._run != self._walk.run:
            self._walk.refuse(STATEFUL)
        if isinstance(other, np.ndarray):
            return NotImplemented  # NumPy then compares with each entry
        if not isinstance(other, _NUMBERS):
            self._escape()
        if not math.isfinite(other):
            self._walk.refuse(f"it compares a uniform draw with {other}")
        answer = self._is_below(threshold(other)) == wants_below
        return np.bool_(answer) if self._is_numpy or isinstance(other, np.generic) else answer

    def __lt__(self, other: Any) -> Any:
        return other is not self and self._compare(other, True)

    def __gt__(self, other: Any) -> Any:
        return other is not self and self._compare(other, False)

    def __le__(self, other: Any) -> Any:
        return other is self or self._compare(other, True)

    def __ge__(self, other: Any) -> Any:
        return other is self or self._compare(other, False)

    def _escape(self, *_: Any) -> NoReturn:
        self._walk.refuse(_AS_NUMBER)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):  # NumPy asks after its protocols
            raise AttributeError(name)
        self._escape()


_BINARY = "add sub mul truediv floordiv mod divmod pow"
_OTHERS = "eq ne hash bool float int index complex round trunc floor ceil neg pos abs"
_COPIES = "repr str format reduce reduce_ex"
for _name in [*f"{_BINARY} {_OTHERS} {_COPIES}".split(), *("r" + n for n in _BINARY.split())]:
    setattr(Uniform, f"__{_name}__", Uniform._escape)
