"""Find an argument for an inequality between elementary functions of a few reals."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from verify.checker.calculus import JSON, claim_of
from verify.deadline import Deadline
from verify.errors import Undecidable
from verify.language.syntax import Node
from verify.solvers.calculus.search import Search


def find_argument(
    goal: Node, hypotheses: Iterable[Node], integers: Collection[str], seconds: float
) -> JSON | None:
    """An argument for `check_argument`, or None if none is found in this much processor time."""
    with suppress(Undecidable), Deadline(seconds):
        return Search().run(claim_of(goal, hypotheses, integers))
    return None
