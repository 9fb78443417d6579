"""Follow an argument for an inequality between elementary functions of a few reals.

An argument is a tree of steps. A step names its rule under "by", and lists under "then" one
argument for each claim that the rule leaves to prove. The checker makes no choices of its own.

    by            data                          leaves to prove
    algebra       perhaps tangents              nothing
    boxes         range, steps                  nothing
    cases         sign of, cases                the claim under each sign
    lemma         claim                         the lemma, and the claim under it
    bound         lower                         margin >= lower, and the claim for lower
    factor        factor, quotient              the claim for the quotient
    logarithm     of                            the claim between the logarithms of the sides
    exponential                                 the claim between their exponentials
    value         variable, value               the claim with an equation used up
    substitution  let, margin, given            a claim of which this one is an instance
    derivative    variable, from or to, on      the sign at that end, and the derivative's
                  from and to, weight           the sign at both, and that weight * f' falls

A limit at an end is expanded to `order` terms. With `strictly`, the derivative's sign is strict.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from verify.checker.calculus import rules
from verify.checker.calculus.derivative import derivative
from verify.checker.calculus.domain import domain_of, forget_domains
from verify.checker.calculus.formulas import SignCondition
from verify.checker.calculus.slack import boxes
from verify.checker.calculus.steps import JSON, Claim, Inference, Rule
from verify.checker.exact_text import expect
from verify.checker.proofs import SECONDS, Unproved
from verify.deadline import Deadline
from verify.errors import Rejected, Undecidable
from verify.language.building import negative
from verify.language.syntax import Node, apply

__all__ = ["JSON", "Account", "check_argument"]

MAX_STEPS = 2_000
MAX_DEPTH = 100
RULES: dict[str, Rule] = {
    "algebra": rules.algebra,
    "cases": rules.cases,
    "lemma": rules.lemma,
    "bound": rules.bound,
    "factor": rules.factor,
    "logarithm": rules.logarithm,
    "exponential": rules.exponential,
    "value": rules.value,
    "substitution": rules.substitution,
    "derivative": derivative,
    "boxes": boxes,
}


class Account(NamedTuple):
    """An accepted argument, with what each step found, for printing."""

    claim: Claim
    rule: str
    shown: Mapping[str, Any]
    premises: Sequence["Account"]


def check_argument(
    goal: Node,
    hypotheses: Iterable[Node],
    integers: Collection[str],
    argument: JSON,
    seconds: float = SECONDS,
) -> Account:
    """Show that the goal holds at all reals that meet the hypotheses, or raise Unproved.

    Both sides of the goal are shown to be defined and finite there, so the hypotheses must keep
    each divisor from 0 and each argument of a logarithm above 0. Names in `integers` are whole.
    """
    forget_domains()  # so that nothing which a solver did has a part in the verdict
    try:
        with Deadline(seconds):
            return _followed(claim_of(goal, hypotheses, integers), argument, count(), 0)
    except (Rejected, Undecidable, ArithmeticError, RecursionError) as error:
        raise Unproved(f"its argument fails: {error}") from error


def claim_of(goal: Node, hypotheses: Iterable[Node], integers: Collection[str]) -> Claim:
    margin, op = SignCondition.of(goal)
    margin = negative(apply("abs", margin)) if op == "==" else margin
    return Claim(domain_of(hypotheses, integers), margin, op == ">")


def infer(claim: Claim, step: JSON) -> Inference:
    """Check one step. Raises Rejected or Undecidable if it does not apply."""
    if (rule := expect(step.get("by"), str, "the rule of a step")) not in RULES:
        raise Rejected(f"the rule of a step must be one of: {', '.join(RULES)}")
    return RULES[rule](claim, step)


def _followed(claim: Claim, step: Any, steps: Iterator[int], depth: int) -> Account:
    if next(steps) == MAX_STEPS or depth == MAX_DEPTH:
        raise Rejected(f"an argument may have {MAX_STEPS} steps, nested {MAX_DEPTH} deep")
    premises, shown = infer(claim, expect(step, dict, "a step of an argument"))
    arguments = expect(step.get("then", []), list, "the steps that follow a step")
    if len(arguments) != len(premises):
        raise Rejected(f"a step by {step['by']} leaves {len(premises)} claims to prove")
    pairs = zip(premises, arguments, strict=True)
    return Account(claim, step["by"], shown, [_followed(*pair, steps, depth + 1) for pair in pairs])
