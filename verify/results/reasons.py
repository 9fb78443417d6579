"""Why a bound holds, where a reduction reaches it with no linear program.

Each argument in closed form is worked out again, and the one that gives the bound is told.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from verify.arithmetic import INF, Number, is_infinite, minimum
from verify.checker.regions import Region
from verify.language.building import minus, times
from verify.language.syntax import ONE, ROWS, ZERO, K, Node, apply, name
from verify.model.divergences import Matrix, summed
from verify.privacy.guarantee import Dominated
from verify.reductions import (
    coefficients,
    f_divergence,
    input_divergence,
    mixed_rows,
    posteriors,
    renyi_orders,
)
from verify.reductions.contracted import shrunk
from verify.reductions.facts import Facts
from verify.reductions.pair_problem import with_inherited
from verify.reductions.pair_problem.conditions import families
from verify.reductions.pair_problem.families import at, on
from verify.reductions.priors import measure_and_prior
from verify.reductions.question import Target
from verify.reductions.reduction import Value
from verify.reductions.rows import measure_of
from verify.reductions.terms import (
    INPUTS,
    OUTPUTS,
    from_sum,
    is_whole_divergence,
    letter_term,
    on_inputs,
)
from verify.results.deciding import throughout
from verify.results.document import Line, joined

Write = Callable[[Number], Node]
_GIVEN = "It is among the bounds that are given or shown above. "
_DEFINED = "The definition gives the divergence of those two. "
_AT_THE_MAXIMA = (
    "Information is at most the largest KL from a row to the column maxima over their sum, and no "
    "likelihood ratio there is above that sum, which is exp(leakage). "
)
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
    opening, found = _arguments(target, region, write)
    for chosen in (*([argument] for argument in found), found) if found else ():
        if throughout(region, partial(_gives, chosen, bound)):
            lines = dict.fromkeys(tuple(argument.words) for argument in chosen)
            return [*opening, *(word for line in lines for word in line), "So "]
    names = ", ".join(region.question.lemmas)
    return [f"By the lemmas above ({names}), " if names else "By the definitions, "]


def _gives(arguments: list[_Argument], bound: Number) -> bool:
    return bool(minimum(INF, *(argument.bound for argument in arguments)) == bound)


def _arguments(target: Target, region: Region, write: Write) -> tuple[Line, list[_Argument]]:
    value, formula, facts = target.view.value(region.scope), target.maximised, target.facts
    found = [_Argument(value(b), [_GIVEN]) for quantity, b in facts.upper if quantity == formula]
    roles, opening = dict(target.view.roles or {}), []
    if measure := measure_of(formula):
        formula, facts = measure, facts.on_mechanism
    elif measure_and_prior(formula):
        measure, known = posteriors.posed(formula, facts)
        limits = ([apply("<=", *x)] for x in dict.fromkeys(known.limits) if x.quantity.op != "max")
        opening = [*joined(limits, " and ")]
        opening = ["The posterior A and the prior B have ", *opening, ". "] * bool(opening)
        formula, facts, value = on(INPUTS, measure), known.pair_facts(), known.pair_value(value)
        roles |= dict(zip("PQ", ROWS, strict=True))
    for source in (_by_members, _by_orders, _by_totals, _by_coefficients, _by_pairs):
        found += throughout(region, partial(list, source(formula, facts, value, write))) or ()

    def named(line: Line) -> Line:
        return [word.substitute(roles) if isinstance(word, Node) else word for word in line]

    return opening, [_Argument(bound, named(line)) for bound, line in found]


def _by_members(formula: Node, facts: Facts, value: Value, write: Write) -> Iterator[_Argument]:
    for quantity, level in with_inherited(facts).upper:
        yield from [_Argument(value(level), [_GIVEN])] if quantity == formula else ()
    if formula.op not in ("KL", "Renyi"):
        return
    order = formula.args[0] if formula.op == "Renyi" else ONE
    for one in (x for x in families((formula.args[-2], formula.args[-1]), facts) if x.family.renyi):
        words: Line = [f"The definition of {one.family.label} bounds every order. "]
        if shift := one.family.shift:
            z, f = name("z"), partial(apply, "f")
            exponent = times(minus(order, ONE), write(value(one.renyi(order))))
            words = [
                "The pair is a post-processing of the densities ", f(apply("+", z, one.level)),
                " and ", f(z), ", where the logarithm of f is a constant plus ",
                at(shift.log_density), ". Completing the square, their Renyi integrand is ",
                apply("exp", exponent), " times the density ",
                f(apply("+", z, times(order, one.level))), ", whose integral is 1. ",
            ]  # fmt: skip
        yield _Argument(value(one.renyi(apply("max", order, ONE))), words)


def _by_totals(formula: Node, facts: Facts, value: Value, write: Write) -> Iterator[_Argument]:
    leakages = (bound for q, bound in facts.upper if q == apply("leakage", K))
    yield from (_Argument(value(x), [_AT_THE_MAXIMA]) for x in leakages if formula.op == "MI")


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
    if formula.op in ("KL", "chi2", "H2", "JS"):
        before, eta = on_inputs(formula), apply("eta_KL", K)
        for level in (b for q, b in facts.upper if q == before != formula):
            for factor, words in _by_coefficients(eta, facts, value, write):
                rule: Line = [apply("<=", formula, apply("*", eta, before)), " by definition. "]
                yield _Argument(shrunk(value(level), factor, 0), [*rule, *words])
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
    if mixed_rows.MIXED_ROWS.applies(formula, facts):
        found = zip(facts.of(Dominated), mixed_rows.bounds(formula, facts, value), strict=False)
        for guarantee, bound in found:
            words = _of_rows(guarantee.at(value).dominating_rows(), write)
            yield _Argument(bound, [*words, "The same goes for their mixtures. ", _DEFINED])
    for sides in (sides for sides in (INPUTS, OUTPUTS) if is_whole_divergence(formula, sides)):
        term = letter_term(formula, value, sides)
        for guarantee in facts.of(Dominated) if sides == OUTPUTS else ():
            rows = guarantee.at(value).dominating_rows()
            words = [*_of_rows(rows, write), _DEFINED]
            yield _Argument(from_sum(formula, value, summed(term, *rows)), words)
        known = facts if sides == OUTPUTS else input_divergence.with_least_ratios(facts, value)
        for p, q, _ in (x[0] for x in f_divergence.unprocessed(known, value) if len(x) == 1):
            words = ["The pair is a post-processing of ", *_both((p, q), write), ". ", _DEFINED]
            yield _Argument(from_sum(formula, value, summed(term, p, q)), words)


def _both(pair: Matrix, write: Write) -> Line:
    letters = [x for x in zip(*(map(write, row) for row in pair), strict=True) if x != (ZERO, ZERO)]
    return joined(([apply("list", *masses)] for masses in zip(*letters, strict=True)), " and ")


def _of_rows(rows: Matrix, write: Write) -> Line:
    return ["Any two rows, or outputs, are a post-processing of ", *_both(rows, write), ". "]
