"""The largest quotient n/d in a finite set, from an oracle for linear functions on that set."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from flint import fmpq

from verify.errors import Undecidable
from verify.hints import dinkelbach

# It starts with n and d. Either d > 0, or d = 0 >= n.
Member = TypeVar("Member", bound=tuple[Any, ...])


def largest_quotient(best: Callable[[fmpq], Member], start: fmpq) -> tuple[fmpq, Member | None]:
    """The quotient and its member, or `start` alone if none is larger.

    best(r) is a member with the largest n - r d. A hint only picks the member to try: no other has
    a larger quotient r if the largest n - r d is at most 0.
    """
    best = cache(best)
    member = best(max(dinkelbach.level(best, start), start))
    is_larger = member[0] > start * member[1]
    ratio = member[0] / member[1] if is_larger else start
    if (rival := best(ratio))[0] > ratio * rival[1]:
        raise Undecidable("a largest quotient that was not found")
    return ratio, member if is_larger else None
