"""Steps with gaps. A plan is a step whose "then" may be missing, or may hold further plans."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from verify.checker.calculus import infer
from verify.checker.calculus.domain import Domain
from verify.checker.calculus.formulas import ANY_SIGN, SIGNS
from verify.checker.calculus.normal_form import computed
from verify.checker.calculus.steps import JSON, Claim
from verify.language.parser import parse_expression
from verify.language.syntax import ONE, ZERO, Node, apply
from verify.solvers.calculus.contacts import contacts
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import factors, functions

Plan: TypeAlias = dict[str, Any]
_OPS = {signs: op for op, signs in SIGNS.items()}


class Idea(NamedTuple):
    """How much of the search's allowance it uses, and its plans, which are made only if need be."""

    cost: float
    plans: Iterable[Plan]


def difficulty(formula: Node) -> float:
    """How far its hardest factor is from being polynomial."""
    hard = (f for f, count in factors(formula) if count % 2 and count > 0 and functions(f))
    return max((len(functions(f)) + f.size**0.5 / 4 for f in hard), default=0.0)


def cost_of(before: Node, after: Node) -> float:
    """Little for a step that makes the margin simpler."""
    old, new = difficulty(before), difficulty(after)
    return 0.3 + 0.7 * new / old if new < old else 1.1 + min(new - old, 2.0)


def gaps(claim: Claim, plan: Plan | None) -> list[Claim]:
    """The claims that a plan leaves to prove. The checker's rules find them."""
    if plan is None:
        return [claim]
    premises = infer(claim, plan).premises
    plan.setdefault("then", [None] * len(premises))
    return [gap for pair in zip(premises, plan["then"], strict=True) for gap in gaps(*pair)]


def filled(plan: Plan | None, arguments: Iterator[JSON]) -> JSON:
    if plan is None:
        return next(arguments)
    following = [filled(part, arguments) for part in plan["then"]]
    step = {key: value for key, value in plan.items() if key != "then"}
    if step["by"] == "factor" == following[0]["by"]:  # two factors are dropped as one
        both = apply("*", *(parse_expression(s["factor"]) for s in (step, following[0])))
        factor = computed(lambda form: form.formula(form.of(both)))
        return following[0]["then"][0] if factor == ONE else {**following[0], "factor": factor.text}
    return {**step, "then": following} if following else step


def split(domain: Domain, formula: Node, closed: bool = False) -> Plan:
    """Cases on a sign, with the value 0 apart unless `closed`."""
    formula = formula.args[0] if formula.op == "neg" else formula
    possible = domain.signs(formula)
    if closed and possible == ANY_SIGN:
        return {"by": "cases", "sign of": formula.text, "cases": [">=", "<="]}
    cases = [_OPS[frozenset({sign})] for sign in (0, 1, -1) if sign in possible]
    return {"by": "cases", "sign of": formula.text, "cases": cases}


def halving(domain: Domain, formula: Node) -> Iterator[Plan]:
    yield split(domain, domain.simplify(formula), closed=True)


def lemma(formula: Node, op: str) -> Plan:
    return {"by": "lemma", "claim": apply(op, formula, ZERO).text}


def divided(domain: Domain, margin: Node, factor: Node, then: Plan) -> Plan:
    if factor == ONE:
        return then
    quotient = domain.simplify(apply("/", margin, factor))
    return {"by": "factor", "factor": factor.text, "quotient": quotient.text, "then": [then]}


def settling(domain: Domain, formula: Node) -> Iterator[Plan]:
    """Ways to come to know the sign of a formula: prove it, or take each sign in turn."""
    formula = domain.simplify(formula)
    unsure = [f for f, _ in factors(formula) if len(domain.signs(f)) > 1]
    formula = min(unsure, key=lambda f: f.size, default=formula)
    seen, possible = samples(domain).signs(formula), domain.signs(formula)
    if functions(formula) and (curves := contacts(domain, formula)):
        yield split(domain, curves[0])
    elif len(seen) == 1 and functions(formula):
        yield lemma(formula, ">" if 1 in seen else "<")
    elif len(possible) > 1:
        yield split(domain, formula)
