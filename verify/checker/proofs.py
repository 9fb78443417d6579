"""Proofs for all parameters. Each method is one module with a function `check`."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from verify.arithmetic import INF, Number
from verify.errors import Rejected, Undecidable
from verify.language.statement import Point
from verify.language.syntax import ZERO
from verify.language.vocabulary import QUANTITIES, natural_range
from verify.model.instance import Instance
from verify.reductions.question import Question

SECONDS = 120.0  # for checking one proof
# Loaded on use, so that checking a witness or a single point needs no z3.
METHODS = {
    "regions": "verify.checker.regions",
    "direct": "verify.checker.direct",
    "induction": "verify.checker.induction",
    "walks": "verify.checker.walks",
    "orders": "verify.checker.orders",
    "boxes": "verify.checker.boxes.programs",
    "chaining": "verify.checker.chaining",
    "calculus": "verify.checker.calculus.method",
    "pairs": "verify.checker.pairs",
    "ceiling": "verify.checker.ceiling",
}


@dataclass(frozen=True)
class Proof:
    """A proof that was accepted."""

    document: Mapping[str, Any]  # what a certificate holds: "method", and that method's data
    lemmas: Mapping[str, str]
    trusts: tuple[str, ...] = ()  # tools besides exact and ball arithmetic
    tight: bool = False  # the bound is attained everywhere
    slack_at: Sequence[Point] = ()  # where it seems not to be
    details: Sequence[Any] = field(default=(), repr=False)  # for a readable account
    ceiling: Number = INF  # what it shows of an objective


class Unproved(Rejected):
    """A proof failed, and suggests where to look for a counterexample."""

    def __init__(
        self, reason: str, points: Sequence[Point] = (), instances: Sequence[Instance] = ()
    ) -> None:
        super().__init__(reason)
        self.points, self.instances = points, instances


def check_proof(question: Question, document: Mapping[str, Any], **options: Any) -> Proof:
    """`options` are a time limit in `seconds`, and hooks through which a solver may add data."""
    method = document.get("method")
    if not isinstance(method, str) or method not in METHODS:
        raise Rejected(f"the method of proof must be one of: {', '.join(METHODS)}")
    try:
        proof: Proof = importlib.import_module(METHODS[method]).check(question, document, **options)
    except (Undecidable, ArithmeticError) as error:
        raise Unproved(f"the proof by {method} could not be completed: {error}") from error
    return replace(proof, tight=True) if _bound_is_least_value(question) else proof


def _bound_is_least_value(question: Question) -> bool:
    """A divergence that is at most 0 equals 0."""
    smaller = question.smaller
    return question.larger == ZERO and smaller.op in QUANTITIES and natural_range(smaller)[0] == 0
