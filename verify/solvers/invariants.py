"""Guesses at a bound after some stages of a cascade or steps of a walk, for an induction."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flint import fmpq

from verify.checker import walks
from verify.checker.induction import MAX_START, cascade_target, stage_name
from verify.errors import InputError, Undecidable
from verify.language.parser import parse_expression
from verify.language.syntax import ONE, Node, apply, in_order, name, number
from verify.privacy.guarantee import BetweenAllRows
from verify.reductions.hockey_stick import objective_of
from verify.reductions.question import Question, Target

# The factor by which one stage can shrink E_gamma at the least, for a = e^eps.
_RATE = "max((a - gamma + delta*(gamma + 1))/(a + 1), delta)"
_RATE_FOR_TV = "(a - 1 + 2*delta)/(a + 1)"
_ALONG_A_WALK = (
    "a^stage*least + delta*(a^stage - 1)/(a - 1)",
    "a^stage*least + stage*a^(stage - 1)*delta",
)
_RECOGNISED_FROM = 5  # a smaller number of steps is too common a constant to stand for the stage


def inductions(question: Question) -> Iterator[dict[str, Any]]:
    """The starts of proofs: by the claim's own bound, and by geometric decay."""
    yield from _along_a_walk(question)
    if (target := cascade_target(question)) is None or question.larger is None:
        return
    stage, steps = name(stage_name(question)), target.facts.stages[0].times
    guesses = []
    with suppress(InputError):
        if question.smaller == target.formula:
            guesses.append(_in_stages(question.larger, steps, stage, question))
        limits = target.facts.stages[0].facts.of(BetweenAllRows)
        guesses += (_geometric(target, guarantee, stage) for guarantee in limits)
    for start in dict.fromkeys([1, _fewest_steps(question, steps)]):
        for guess in guesses:
            yield {"method": "induction", "invariant": guess.text, "start": start}


def _along_a_walk(question: Question) -> Iterator[dict[str, Any]]:
    """The claim itself at a shorter distance, and the sum of the steps."""
    if (walk := walks.walk_of(question)) is None or question.larger is None:
        return
    stage, least = map(name, walks.invariant_names(question))
    values = {"a": walk.guarantee.a, "delta": walk.guarantee.delta, "stage": stage, "least": least}
    guesses = [parse_expression(text).substitute(values) for text in _ALONG_A_WALK]
    is_own = question.smaller == walk.target.formula and question.smaller.op != "Dmax"
    if is_own and "inputs" in walk.steps.names:
        gamma = objective_of(walk.target.maximised).gamma
        own = apply("+", apply("*", gamma, least), question.larger)
        shorter = {walk.steps.text: stage, "inputs": apply("+", stage, ONE)}
        guesses.insert(0, own.substitute(shorter))
    orders = (pair for relation in question.filters for pair in in_order(relation))
    most = [n.value for size, n in orders if size.text == "inputs" and n.op == "number"]
    for length in [{}, *({"length": int(n.floor()) - k} for n in most[:1] for k in (1, 2))]:
        yield from ({"method": "walks", "invariant": guess.text, **length} for guess in guesses)


def _in_stages(bound: Node, steps: Node, stage: Node, question: Question) -> Node:
    """The bound with the stage in the place of the number of steps."""

    def replace(node: Node) -> Node | None:
        if node.text == steps.text and (steps.op == "name" or steps.value >= _RECOGNISED_FROM):
            return stage
        if node.op == "^" and node.args[1].op == steps.op == "number":
            multiple = (node.args[1].value / steps.value).round()
            shift = node.args[1].value - multiple * steps.value
            if multiple and abs(shift) <= 2 and steps.value >= _RECOGNISED_FROM:
                exponent = apply("+", apply("*", number(multiple), stage), number(shift))
                return apply("^", node.args[0], exponent)
        return node if node in question.levels else None

    return bound.rewrite(replace)


def _geometric(target: Target, guarantee: BetweenAllRows, stage: Node) -> Node:
    objective, (a, delta) = objective_of(target.maximised), guarantee
    limits = target.facts.limits if objective.own_limits is None else objective.own_limits
    first = next((limit.t for limit in limits if limit.gamma in (objective.gamma, ONE)), ONE)
    rate = parse_expression(_RATE_FOR_TV if objective.gamma == ONE else _RATE)
    rate = rate.substitute({"a": a, "delta": delta, "gamma": objective.gamma})
    return apply("*", apply("^", rate, stage), first).substitute(target.view.roles or {})


def _fewest_steps(question: Question, steps: Node) -> int:
    """The least number of steps that the hypotheses on it alone allow, up to MAX_START."""
    if steps.op == "number":
        return 1
    own = [f for f in question.filters if f.names == (steps.text,) and not f.objects]
    for count in range(1, MAX_START):
        with suppress(Undecidable):
            if all(map(question.statement.scope({steps.text: fmpq(count)}).satisfies, own)):
                return count
    return MAX_START
