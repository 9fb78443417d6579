"""What a route makes of a solver's choice, and how a choice is read."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from verify.checker.calculus.reduced import RealStatement
from verify.checker.calculus.steps import JSON, formula
from verify.checker.exact_text import expect
from verify.checker.pairs.written import Written, WrittenLimit
from verify.errors import Rejected
from verify.language.syntax import ZERO, Node, apply

CONTRADICTION = apply("<", ZERO, ZERO)  # the goal of a case that must be shown to be empty


class PairStep(NamedTuple):
    """Once the premises are proved, `left` implies the statement. With None, nothing is left."""

    premises: Sequence[RealStatement]
    left: RealStatement | None
    shown: Mapping[str, Any]


def formulas(
    choice: JSON, key: str, names: Collection[str], bound: Collection[str]
) -> dict[str, Node]:
    """A table of a choice, whose formulas are free of the `bound` variables."""
    listed = expect(choice.get(key, {}), dict, f"the {key}")
    found = {name: formula(text) for name, text in listed.items()}
    if unknown := [name for name in found if name not in names]:
        raise Rejected(f"the pair problem has nothing named '{unknown[0][:80]}'")
    if any(x in bound for node in found.values() for x in node.names):
        raise Rejected(f"its {key} depend on the letter")
    return found


def with_members(
    problem: Written, choice: JSON, bound: Collection[str]
) -> tuple[dict[str, WrittenLimit], dict[str, Node]]:
    """The limits with one member of some families, and its orders, which must be at least 1."""
    names = [name for name, family in problem.families.items() if family.held.family.renyi]
    orders = formulas(choice, "orders", names, bound)
    members = {name: problem.families[name].member(order) for name, order in orders.items()}
    return {**problem.limits, **members}, orders


def under(statement: RealStatement, *hypotheses: Node) -> RealStatement:
    return statement._replace(hypotheses=tuple(dict.fromkeys((*statement.hypotheses, *hypotheses))))


def apart_from(statement: RealStatement, names: Collection[str], goal: Node) -> RealStatement:
    """Another goal, under the hypotheses that have none of these names."""
    kept = tuple(h for h in statement.hypotheses if not any(x in names for x in h.names))
    return statement._replace(goal=goal, hypotheses=kept)
