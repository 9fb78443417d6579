"""The mean of a rule, when one of its distributions is a point mass drawn from another.

Let X be the point mass at x, and draw x from Y. By the definitions, these are the means:

* KL(X, Y) has entropy(Y), and KL(X @ M, Y @ M) has MI(Y, M).
* entropy(X @ M) has entropy(Y @ M) - MI(Y, M).
* chi2(X, Y) is 1/Y(x) - 1, so its mean counts the letters with mass: it is at most inputs - 1.

Each is finite, as Y has mass at x. So a relation that is affine in them, with finite factors, holds
of their means. Nothing else in the rule may speak of X. A rule without a Y lends it the name of X.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

from verify.checker.proofs import Unproved
from verify.language.statement import Statement
from verify.language.syntax import (
    DISTRIBUTION,
    ONE,
    ZERO,
    Node,
    apply,
    compares_objects,
    name,
    named_object,
)

_AVERAGED = ("KL", "entropy", "chi2")


def averaged(rule: Statement, point: str, prior: str) -> tuple[Statement, list[Node]]:
    """The rule about the means, and the factors that must be finite."""
    axes, others = rule.alphabets.axes, (*rule.hypotheses, *rule.definitions.values())
    is_free = not any(point in x.objects for x in others)
    if not (is_free and len(axes.get(point, ())) == 1 and axes[point] == axes.get(prior)):
        raise Unproved(f"'{rule.text[:80]}' does not hold for every point mass")
    if not all(point in goal.objects and not compares_objects(goal) for goal in rule.goals):
        raise Unproved(f"'{rule.text[:80]}' does not speak of '{point[:40]}'")
    terms = [
        (g.op, side, *x) for g in rule.goals for side in (0, 1) for x in _terms(g.args[side], point)
    ]
    counted = [(op, side, factor) for op, side, factor, term in terms if term.op == "chi2"]
    is_sized = "inputs" in rule.parameters and axes[point] == (rule.alphabets.sizes["inputs"],)
    if not all(is_sized and (op, side) == ("<=", 1) for op, side, _ in counted):
        raise Unproved("the mean of chi2 is only bounded from above, by the number of inputs")
    pair = [named_object(x, DISTRIBUTION) for x in (point, prior)]
    means = {term.text: _mean(term, *pair) for *_, term in terms}
    mean = replace(
        rule,
        goals=tuple(goal.substitute(means) for goal in rule.goals),
        hypotheses=(*rule.hypotheses, *(apply("<=", ZERO, factor) for *_, factor in counted)),
        alphabets=replace(
            rule.alphabets, axes={x: axes[x] for x in axes if x != point or x == prior}
        ),
    )
    return mean, [factor for _, _, factor, _ in terms]


def _terms(formula: Node, point: str, factor: Node = ONE) -> Iterator[tuple[Node, Node]]:
    """The quantities that have the point, with their factors. It must be affine in them."""
    op, args = formula.op, formula.args
    fixed = [arg for arg in args if point not in arg.objects]
    if point not in formula.objects:
        return
    if op in _AVERAGED:
        yield factor, formula
    elif (op == "*" and fixed) or (op == "/" and fixed == [args[1]]):
        yield from (x for arg in args for x in _terms(arg, point, apply(op, factor, fixed[0])))
    elif op in ("+", "-", "neg"):
        yield from _terms(args[0], point, factor) if op != "neg" else ()
        yield from _terms(args[-1], point, factor if op == "+" else apply("neg", factor))
    else:
        raise Unproved(f"'{formula.text[:80]}' is not linear in quantities that have a mean")


def _mean(term: Node, point: Node, prior: Node) -> Node:
    source, stages = term.args[0], list[Node]()
    while source.op == "@":
        source, stages = source.args[0], [source.args[1], *stages]
    output = reduce(partial(apply, "@"), stages, prior)
    is_compared = term.op == "entropy" or (term.args[1] == output and point != prior)
    if source == point and is_compared and not any(point.text in x.objects for x in stages):
        if stages and term.op != "chi2":
            information = apply("MI", prior, reduce(partial(apply, "@"), stages))
            return (
                information
                if term.op == "KL"
                else apply("-", apply("entropy", output), information)
            )
        if not stages and term.op != "entropy":
            return apply("entropy", prior) if term.op == "KL" else apply("-", name("inputs"), ONE)
    raise Unproved(f"'{term.text[:80]}' has no known mean")
