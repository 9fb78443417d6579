"""Propose the choices of a proof on a pair: those that floating-point samples do not break."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

import numpy as np

from verify.checker.calculus import JSON
from verify.checker.calculus.domain import domain_of
from verify.checker.calculus.formulas import SignCondition
from verify.checker.calculus.reduced import RealStatement
from verify.checker.pairs.event import EventBound
from verify.checker.pairs.routes import Route
from verify.language.syntax import Node
from verify.solvers.calculus.options import FAILURES
from verify.solvers.calculus.samples import samples
from verify.solvers.pair_proofs.events import event_choices
from verify.solvers.pair_proofs.multipliers import dual_choices


def propose(route: Route, statement: RealStatement, known: Sequence[JSON]) -> Iterator[JSON]:
    statement, tried = _focused(statement, route.value), []
    new = (
        event_choices(route, statement)
        if isinstance(route, EventBound)
        else dual_choices(route, statement, partial(_may_do, route, statement))
    )
    for choice in chain(list(known), new):
        if choice not in tried and _may_do(route, statement, choice):
            yield choice
        tried.append(choice)


def _focused(statement: RealStatement, value: Node | None) -> RealStatement:
    """With only this target's part of a maximum on the smaller side."""
    smaller = statement.goal.args[0]
    if value and smaller.op == "max":
        for part in (part for part in smaller.args if value.text in part.names):
            return statement._replace(goal=statement.goal.substitute({smaller.text: part}))
    return statement


def _may_do(route: Route, statement: RealStatement, choice: JSON) -> bool:
    with suppress(*FAILURES):
        premises, left, _ = route.step(statement, choice)
        return all(map(_seems_true, [*premises, *filter(None, [left])]))
    return False


def _seems_true(statement: RealStatement) -> bool:
    points = samples(domain_of(statement.hypotheses, statement.integers))
    if not points.count:
        return True
    met = (
        points(SignCondition.of(relation).formula).sign >= 0 for relation in statement.hypotheses
    )
    points = points.where(np.all([np.ones(points.count, bool), *met], axis=0))
    margin, op = SignCondition.of(statement.goal)
    is_false = op == ">" and not points.signs(margin) and points.count > 0
    is_defined = np.isfinite(points(margin).value).sum() >= points.count / 3
    return bool(is_defined and not is_false and -1 not in points.signs(margin))
