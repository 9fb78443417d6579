"""The ways in which a question can fail to have an answer."""

from verify.terminal import visible


class InputError(ValueError):
    """Bad input. The message gives the value, the rule and the fix."""

    def __str__(self) -> str:
        return visible(super().__str__())


class Undefined(ArithmeticError):
    """A formula has no value here, as with 1/0 or log(-1)."""


class Undecidable(Exception):
    """Rigorous arithmetic cannot settle a comparison. This is never read as true or false."""


class TooLarge(Undecidable):
    """A number is past the stated limits on exponents."""


class OutOfTime(Undecidable):
    """A block of work reached its deadline."""


class WorkerLost(RuntimeError):
    """A worker process died before it answered."""


class Rejected(Exception):
    """Evidence does not establish what it was offered for."""
