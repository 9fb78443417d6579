"""Ball arithmetic for special functions, whose values may lie far outside the range of floats."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from flint import arb

from verify.arithmetic.precision import working_precision
from verify.errors import InputError, Undecidable

PRECISIONS = (128, 512, 2048, 8192)
_ACCURATE_BITS = 60

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def precise(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Run a public function at the working precision, whatever the caller's is."""

    @wraps(function)
    def wrapped(*args: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        try:
            with working_precision(PRECISIONS[0]):
                return function(*args, **keywords)
        except Undecidable as error:
            raise InputError(f"The values are past the limits: {error}. Simplify them.") from error

    return wrapped


def refined(compute: Callable[[], arb]) -> arb:
    """Compute at ever higher precision, until cancellation leaves more digits than a float has."""
    for precision in PRECISIONS:
        with working_precision(precision):
            value = compute()
        if value.is_finite() and value.rel_accuracy_bits() >= _ACCURATE_BITS:
            break
    if not value.is_finite():
        raise Undecidable("a number that no precision encloses")
    return value


def at_least_once(chance: arb, trials: int) -> arb:
    """1 - (1 - chance)^trials, accurate for a tiny chance too."""
    if chance < 0.5:
        return -(trials * (-chance).log1p()).expm1()
    miss = (1 - chance).nonnegative_part()
    return 1 - (miss.lower().max(0) ** trials).union(miss.upper() ** trials)
