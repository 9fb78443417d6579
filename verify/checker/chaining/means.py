"""The mean of a rule, when one of its distributions is a point mass drawn from another.

Let X be the point mass at x, and draw x from Y. By definition the mean of KL(X, Y) is entropy(Y),
and that of KL(X @ M, Y @ M) is MI(Y, M). Both divergences are finite, as Y has mass at x. So a
relation that is affine in them, with finite factors, holds of their means. Nothing else in the
rule may speak of X.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

from verify.checker.proofs import Unproved
from verify.language.statement import Statement
from verify.language.syntax import Node, apply, compares_objects


def averaged(rule: Statement, point: str, prior: str) -> tuple[Statement, list[Node]]:
    """The rule about the means, and the factors that must be finite."""
    axes, others = rule.alphabets.axes, (*rule.hypotheses, *rule.definitions.values())
    if point == prior or any(point in x.objects for x in others):
        raise Unproved(f"'{rule.text[:80]}' does not hold for every point mass")
    if not all(point in goal.objects and not compares_objects(goal) for goal in rule.goals):
        raise Unproved(f"'{rule.text[:80]}' does not speak of '{point[:40]}'")
    factors = [x for goal in rule.goals for side in goal.args for x in _factors(side, point)]

    def mean(node: Node) -> Node | None:
        return _mean(node, point, prior) if node.op == "KL" and point in node.objects else None

    alphabets = replace(rule.alphabets, axes={x: axes[x] for x in axes if x != point})
    goals = tuple(goal.rewrite(mean) for goal in rule.goals)
    return replace(rule, goals=goals, alphabets=alphabets), factors


def _factors(formula: Node, point: str) -> Iterator[Node]:
    """Raises unless the formula is affine in the KL divergences that have the point."""
    if point not in formula.objects or formula.op == "KL":
        return
    fixed = [arg for arg in formula.args if point not in arg.objects]
    if (formula.op == "*" and fixed) or (formula.op == "/" and fixed == [formula.args[1]]):
        yield from fixed
    elif formula.op not in ("+", "-", "neg"):
        raise Unproved(f"'{formula.text[:80]}' is not linear in KL")
    for arg in formula.args:
        yield from _factors(arg, point)


def _mean(divergence: Node, point: str, prior: str) -> Node:
    (first, second), stages = divergence.args, list[Node]()
    while first.op == second.op == "@" and first.args[1] == second.args[1]:
        first, second, stages = first.args[0], second.args[0], [first.args[1], *stages]
    is_named = first.op == second.op == "object" and (first.text, second.text) == (point, prior)
    if not is_named or any(point in stage.objects for stage in stages):
        raise Unproved(f"'{divergence.text[:80]}' does not compare the point mass with the prior")
    if not stages:
        return apply("entropy", second)
    return apply("MI", second, reduce(partial(apply, "@"), stages))
