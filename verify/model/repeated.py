"""A stage of a cascade that is applied many times in a row, in closed form."""

from typing import Any, Self

from verify.arithmetic import absolute, log, power
from verify.errors import TooLarge, Undecidable
from verify.model.divergences import Matrix, Vector

_MOST_DECAY = 12_000  # nats; beyond this no precision tells the rows of the power apart


class Repeated(tuple[Vector, ...]):
    """The rows of one stage, which stands for `times` equal ones."""

    times: int

    def __new__(cls, rows: Matrix, times: int) -> Self:
        stage = super().__new__(cls, rows)
        stage.times = times
        return stage

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self), self.times


def times_of(stage: Matrix) -> int:
    return stage.times if isinstance(stage, Repeated) else 1


def multiplied_out(stage: Matrix) -> Matrix:
    """A chain on two states, with flips a and b, nears its limit by 1 - a - b at each step."""
    if (times := times_of(stage)) == 1:
        return stage
    if len(stage) != 2 or len(stage[0]) != 2:
        raise Undecidable("a repeated stage that is not 2 by 2")
    a, b = stage[0][1], stage[1][0]
    if (rate := 1 - a - b) == 1:
        return stage
    if rate != 0 and times * log(absolute(rate)) < -_MOST_DECAY:
        raise TooLarge("a cascade that forgets its input past the limits of the arithmetic")
    weight = (1 - power(rate, times)) / (a + b)
    return (1 - a * weight, a * weight), (b * weight, 1 - b * weight)
