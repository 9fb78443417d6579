"""Why a function was not traced."""

from typing import Any

from verify.errors import InputError


class Untraceable(InputError):
    """The function may still be audited by sampling it."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"The sampler cannot be traced: {reason}. Change it, or audit it by sampling "
            "(trace=False, or --no-trace), which can refute a claim and cannot prove one."
        )
        self.reason = reason

    def __reduce__(self) -> Any:
        return Untraceable, (self.reason,)
