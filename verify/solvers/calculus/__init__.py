"""Find an argument for an inequality between elementary functions of a few reals."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache

from verify.checker.calculus import JSON, claim_of
from verify.checker.calculus.domain import SEEMS_FALSE
from verify.deadline import Deadline
from verify.errors import Undecidable
from verify.language.syntax import Node
from verify.solvers.calculus.leaves import in_other_bases
from verify.solvers.calculus.options import FAILURES
from verify.solvers.calculus.samples import samples, seems_false
from verify.solvers.calculus.search import ArgumentSearch


def find_argument(
    goal: Node, hypotheses: Iterable[Node], integers: Collection[str], seconds: float
) -> JSON | None:
    """An argument for `check_argument`, or None if none is found in this much processor time."""
    screening = SEEMS_FALSE.set(seems_false)
    try:
        with suppress(*FAILURES), Deadline(seconds):
            return deepcopy(_searched(goal, tuple(hypotheses), frozenset(integers)))
        return None
    finally:
        SEEMS_FALSE.reset(screening)
        for holding_arrays in (samples, in_other_bases):
            holding_arrays.cache_clear()


@lru_cache(maxsize=256)
def _searched(goal: Node, hypotheses: tuple[Node, ...], integers: frozenset[str]) -> JSON:
    """An argument is remembered, so a proof that ran out of time goes on from there."""
    if (argument := ArgumentSearch().run(claim_of(goal, hypotheses, integers))) is None:
        raise Undecidable("no argument was found")
    return argument
