"""Distributions and mechanisms that are made of others. A mechanism is treated row by row."""

from collections.abc import Callable, Sequence
from functools import reduce
from math import prod
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, maximum
from verify.errors import TooLarge, Undecidable, Undefined
from verify.model.channels import dot
from verify.model.divergences import Matrix, Vector
from verify.model.instance import is_matrix
from verify.model.repeated import times_of

MAX_ENTRIES = 1 << 16  # of a product that is written out


def mixture(*weights_and_parts: Any) -> Any:
    weights, parts = weights_and_parts[::2], weights_and_parts[1::2]

    def mixed(*vectors: Vector) -> Vector:
        return tuple(dot(weights, masses) for masses in zip(*vectors, strict=True))

    return tuple(map(mixed, *parts)) if is_matrix(parts[0]) else mixed(*parts)


def _independent(first: Vector, second: Vector) -> Vector:
    return tuple(p * q for p in first for q in second)


def product(*parts: Any) -> Any:
    """Independent draws, or each mechanism on an input of its own. The last letter runs fastest."""
    if not is_matrix(parts[0]):
        _require_few(prod(map(len, parts)))
        return reduce(_independent, parts)
    _require_few(prod(len(part) * len(part[0]) for part in parts))
    return reduce(lambda a, b: tuple(_independent(p, q) for p in a for q in b), parts)


def joint(*parts: Matrix) -> Matrix:
    """Every mechanism on the same input."""
    _require_few(len(parts[0]) * prod(len(part[0]) for part in parts))
    return tuple(reduce(_independent, rows) for rows in zip(*parts, strict=True))


def over_stages(
    measure: Callable[[Matrix], Number], steps: Number, stages: Sequence[Matrix]
) -> Number:
    if steps != sum(map(times_of, stages)):
        raise Undefined("a cascade with another number of stages")
    return maximum(*map(measure, {id(stage): stage for stage in stages}.values()))


def copies(times: Number) -> int:
    if not isinstance(times, fmpq | float | int):
        raise Undecidable("a number of copies that is not given")
    return int(times)


def _of_copies(combine: Callable[..., Any]) -> Callable[[Any, Number], Any]:
    def written_out(part: Sequence[Any], times: Number) -> Any:
        _require_few(2 ** min(copies(times), 64))
        return combine(*[part] * copies(times))

    return written_out


def _require_few(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise TooLarge(f"a product is written out up to {MAX_ENTRIES:,} entries")


product_of_copies, joint_of_copies = _of_copies(product), _of_copies(joint)
