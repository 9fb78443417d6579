"""Why a bound holds, where a reduction reaches it with no linear program.

Each argument in closed form is worked out again, and the one that gives the bound is told.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from verify.arithmetic import INF, Number, is_infinite, log, minimum
from verify.checker.regions import Region
from verify.language.syntax import ONE, ZERO, K, Node, apply
from verify.model.divergences import Matrix, summed
from verify.privacy.guarantee import Dominated
from verify.reductions import coefficients, f_divergence, input_divergence, renyi_orders
from verify.reductions.facts import Facts
from verify.reductions.question import Target
from verify.reductions.reduction import Value
from verify.reductions.rows import measure_of
from verify.reductions.terms import INPUTS, OUTPUTS, from_sum, is_whole_divergence, letter_term
from verify.results.deciding import throughout
from verify.results.document import Line, joined

Write = Callable[[Number], Node]
_ORDERS = {"H2": "1/2", "KL": "1", "chi2": "2", "Dmax": "infinity"}


class _Argument(NamedTuple):
    bound: Number
    words: Line


def reason(target: Target, region: Region, write: Write) -> Line:
    """The start of a sentence that ends in the bound."""
    bound = region.bounds[target.formula.text]
    if is_infinite(bound):
        return ["There is nothing to bound: "]
    if target.reduction and target.reduction.name == "composition":
        return ["On that product, "]
    if target.formula.op == "against_prior" and (limits := _on_posteriors(target)):
        return [
            "After every output, the posterior A and the prior B have ", *joined(limits, " and "),
            ". No divergence between them exceeds its value at the dominant pair, whose likelihood "
            "ratios are the most extreme that these limits allow, or one of a higher Renyi order. "
            "So ",
        ]  # fmt: skip
    is_mixed = target.formula.op == "between_rows" and any(
        node.op == "mixture" for node in target.formula.args[0].walk()
    )
    if is_mixed and target.facts.of(Dominated):
        return [
            "The same post-processing leads from mixtures of the quaternary pair to those of any "
            "two rows. So the divergence is largest at that pair, where its definition gives "
        ]
    found = _arguments(target, region, write)
    for chosen in (*([argument] for argument in found), found) if found else ():
        if throughout(region, partial(_gives, chosen, bound)):
            return [*(word for argument in chosen for word in argument.words), "So "]
    names = ", ".join(region.question.lemmas)
    return [f"By the lemmas above ({names}), " if names else "By the definitions, "]


def _gives(arguments: list[_Argument], bound: Number) -> bool:
    return bool(minimum(INF, *(argument.bound for argument in arguments)) == bound)


def _arguments(target: Target, region: Region, write: Write) -> list[_Argument]:
    value = target.view.value(region.scope)
    found: list[_Argument] = []
    measure = measure_of(target.maximised)
    formula, facts = (
        (measure, target.facts.on_mechanism) if measure else (target.maximised, target.facts)
    )
    found += (
        _Argument(value(level), ["It is among the bounds that are given or shown above. "])
        for quantity, level in target.facts.upper
        if quantity == target.maximised
    )
    if formula.op == "leakage" and facts.outputs:
        words: Line = ["No entry is above 1, so top is at most the number of outputs. "]
        found.append(_Argument(log(value(facts.outputs)), words))
    for source in (_by_orders, _by_coefficients, _by_pairs):
        found += throughout(region, partial(list, source(formula, facts, value, write))) or ()
    roles = target.view.roles or {}
    return [
        _Argument(bound, [w.substitute(roles) if isinstance(w, Node) else w for w in line])
        for bound, line in found
    ]


def _by_orders(formula: Node, facts: Facts, value: Value, write: Write) -> Iterator[_Argument]:
    def order(divergence: Node) -> Node | str:
        return _ORDERS.get(divergence.op) or divergence.args[0]

    for fact in facts.upper:
        for bound in renyi_orders.bounds(formula, replace(facts, upper=(fact,)), value):
            words: Line = [
                "A Renyi divergence rises with its order. ", formula, " is a rising function of "
                "that of order ", order(formula), ", and ", fact.quantity, " of that of order ",
                order(fact.quantity), ". ",
            ]  # fmt: skip
            yield _Argument(bound, words)


def _by_coefficients(
    formula: Node, facts: Facts, value: Value, write: Write
) -> Iterator[_Argument]:
    if formula.op not in coefficients.SMOOTH_COEFFICIENTS:
        return
    for guarantee in (found.at(value) for found in facts.of(Dominated)):
        yield _Argument(
            coefficients.of_stage(guarantee, is_smooth=True),
            [
                *_of_rows(guarantee.dominating_rows(), write), "The coefficient of two rows p and "
                "q is the largest sum of w*(1 - w)*(p - q)^2/(w*p + (1 - w)*q) over 0 < w < 1. ",
            ],
        )  # fmt: skip
    for level in (b for q, b in facts.upper if q in (apply("eta_TV", K), apply("eta", ONE, K))):
        yield _Argument(value(level), ["No contraction coefficient is above eta_TV. "])
    yield _Argument(value(ONE), ["Processing raises no divergence. "])


def _by_pairs(formula: Node, facts: Facts, value: Value, write: Write) -> Iterator[_Argument]:
    for sides in (sides for sides in (INPUTS, OUTPUTS) if is_whole_divergence(formula, sides)):
        term = letter_term(formula, value, sides)
        for guarantee in facts.of(Dominated) if sides == OUTPUTS else ():
            rows = guarantee.at(value).dominating_rows()
            words = [*_of_rows(rows, write), "The definition gives the divergence of those two. "]
            yield _Argument(from_sum(formula, value, summed(term, *rows)), words)
        known = facts if sides == OUTPUTS else input_divergence.with_least_ratios(facts, value)
        found = f_divergence.unprocessed(known, value)
        for p, q, _ in (pairs[0] for pairs in found if len(pairs) == 1):
            words = ["The pair is a post-processing of ", *_both((p, q), write)]
            words.append(", for which the definition gives the divergence. ")
            yield _Argument(from_sum(formula, value, summed(term, p, q)), words)


def _both(pair: Matrix, write: Write) -> Line:
    letters = [x for x in zip(*(map(write, row) for row in pair), strict=True) if x != (ZERO, ZERO)]
    return joined(([apply("list", *masses)] for masses in zip(*letters, strict=True)), " and ")


def _of_rows(rows: Matrix, write: Write) -> Line:
    return ["Any two rows, or outputs, are a post-processing of ", *_both(rows, write), ". "]


def _on_posteriors(target: Target) -> list[Line]:
    from verify.reductions.posteriors import posed

    _, posteriors = posed(target.maximised, target.facts)
    limits = (apply("<=", *fact) for fact in dict.fromkeys(posteriors.limits))
    return [[limit.substitute(target.view.roles or {})] for limit in limits]
