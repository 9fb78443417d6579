"""Refuse inf - inf, inf/inf and 0*inf where the zeros of a given list bring them about on a range.

A divergence is infinite on a boundary if its objects are free. It is so on a range if it still
is when every free object has full support.
"""

from collections.abc import Iterator
from dataclasses import replace

from verify.arithmetic import is_infinite
from verify.engine.effort import Effort
from verify.errors import InputError, Undecidable, Undefined
from verify.language.classes import template
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.syntax import (
    DISTRIBUTION,
    INFINITY,
    MECHANISM,
    ZERO,
    Node,
    apply,
    named_object,
    short,
)
from verify.language.vocabulary import natural_range, quantities


def refuse_infinite_ranges(statement: Statement, effort: Effort) -> None:
    nodes = dict.fromkeys(node for goal in statement.goals for node in goal.walk())
    for node in nodes:
        if parts := _parts_that_may_clash(node, statement):
            from verify.engine.goals import probed

            sizes = [apply("abs", part) for part in parts]
            finite = apply("<", apply("min", *sizes) if sizes[1:] else sizes[0], INFINITY)
            hypotheses = (*statement.hypotheses, *_full_support(statement))
            claim = replace(
                statement, goals=(finite,), hypotheses=hypotheses, restrictions={}, is_claim=True
            )
            if (found := probed(claim, effort).counterexample) and _has_no_value(node, found):
                raise InputError(
                    f"'{short(node)}' has no value on a whole range of what the hypotheses allow, "
                    f"as a zero in a list makes '{short(parts[0])}' infinite. Correct the formula, "
                    f"or add the hypothesis '{short(parts[0])} < inf'."
                )


def _parts_that_may_clash(node: Node, statement: Statement) -> list[Node]:
    """The operands that leave the operation with no value if all of them are infinite."""
    if node.op not in ("+", "-", "/", "*") or node.kind:
        return []
    fixed = [statement.objects[name] for name in node.objects if name in statement.objects]
    if any(x.names for x in (*fixed, *(part for part in node.walk() if part.kind))):
        return []  # a zero that depends on a parameter is on a boundary
    unbounded = [arg for arg in node.args if _may_be_infinite(arg)]
    if node.op == "*":
        others = [arg for arg in node.args if not (arg.names or statement.unknowns(arg))]
        is_nonzero = all(arg.op == "number" and arg != ZERO for arg in others)
        return [] if is_nonzero else [arg for arg in unbounded if arg not in others]
    is_plain_sum = node.op == "+" and all(quantities(arg) == [arg] for arg in node.args)
    return unbounded if unbounded[1:] and not is_plain_sum else []


def _may_be_infinite(formula: Node) -> bool:
    return any(is_infinite(natural_range(quantity)[1]) for quantity in quantities(formula))


def _full_support(statement: Statement) -> Iterator[Node]:
    for name in sorted(statement.mentions - statement.objects.keys()):
        is_mechanism = len(statement.alphabets.axes[name]) == 2
        free = named_object(name, MECHANISM if is_mechanism else DISTRIBUTION)
        text = "between_rows(Dmax(A, B), K) < inf" if is_mechanism else "0 < minp(P)"
        yield template(text).substitute({"K" if is_mechanism else "P": free})


def _has_no_value(node: Node, scope: Scope) -> bool:
    try:
        scope(node)
    except Undecidable:
        return False
    except Undefined:
        return True
    return False
