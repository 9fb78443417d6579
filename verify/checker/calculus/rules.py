"""The steps that need no derivative. Each turns a claim into the claims from which it follows."""

from verify.checker.calculus.domain import domain_of
from verify.checker.calculus.formulas import SIGNS, SignCondition
from verify.checker.calculus.steps import (
    JSON,
    Claim,
    Inference,
    formula,
    relations,
    require,
    variable,
)
from verify.checker.exact_text import expect
from verify.errors import Rejected
from verify.language.building import minus
from verify.language.syntax import ONE, ZERO, apply


def algebra(claim: Claim, step: JSON) -> Inference:
    """z3 derives the claim from the hypotheses, or finds that they contradict each other."""
    tangents = step.get("tangents") is True
    require(claim.domain, claim.relation, tangents)
    return Inference(shown={"tangents": tangents})


def cases(claim: Claim, step: JSON) -> Inference:
    """A formula that is defined throughout has a sign at each point, and a case covers each."""
    tested = claim.domain.simplify(formula(step.get("sign of")))
    ops = [expect(op, str, "a case") for op in expect(step.get("cases"), list, "the cases")]
    if not set(ops) <= SIGNS.keys():
        raise Rejected(f"a case must be one of: {', '.join(SIGNS)}")
    covered = frozenset().union(*map(SIGNS.__getitem__, ops))
    if len(covered) < 3 and not claim.domain.signs(tested) <= covered:
        raise Rejected(f"its cases do not cover every sign of {tested.text[:80]}")
    listed = [apply(op, tested, ZERO) for op in ops]
    premises = [claim._replace(domain=claim.domain.where(case)) for case in listed]
    return Inference(premises, {"cases": listed})


def lemma(claim: Claim, step: JSON) -> Inference:
    """What is proved on the whole domain may join the hypotheses."""
    stated = relations([step.get("claim")])[0]
    margin, op = SignCondition.of(stated)
    if op == "==":
        raise Rejected("a lemma must be an inequality")
    first = Claim(claim.domain, margin, op == ">")
    return Inference([first, claim._replace(domain=claim.domain.where(stated))], {"lemma": stated})


def bound(claim: Claim, step: JSON) -> Inference:
    """The margin is at least a formula, such as one with a tangent for a logarithm."""
    lower = formula(step.get("lower"))
    excess = Claim(claim.domain, minus(claim.margin, lower), strict=False)
    return Inference([excess, claim._replace(margin=lower)])


def factor(claim: Claim, step: JSON) -> Inference:
    """The margin is a factor times a quotient, and the factor has the sign that is claimed."""
    multiplier, quotient = formula(step.get("factor")), formula(step.get("quotient"))
    require(claim.domain, apply("==", claim.margin, apply("*", multiplier, quotient)))
    require(claim.domain, apply(claim.op, multiplier, ZERO))
    return Inference([claim._replace(margin=quotient)], {"factor": multiplier})


def logarithm(claim: Claim, step: JSON) -> Inference:
    """The margin is a - b. If log a - log b is defined, then it has the same sign."""
    larger = formula(step.get("of"))
    smaller = claim.domain.simplify(minus(larger, claim.margin))
    margin = minus(apply("log", larger), apply("log", smaller))
    return Inference([claim._replace(margin=margin)], {"larger": larger, "smaller": smaller})


def exponential(claim: Claim, step: JSON) -> Inference:
    """exp(x) - 1 has the sign of x."""
    return Inference([claim._replace(margin=minus(apply("exp", claim.margin), ONE))])


def value(claim: Claim, step: JSON) -> Inference:
    """A variable that equals a formula throughout the domain may be replaced by it."""
    x, equal = variable(step.get("variable")), claim.domain.simplify(formula(step.get("value")))
    require(claim.domain, apply("==", x, equal))
    replacement = {x.text: equal}
    hypotheses = (relation.substitute(replacement) for relation in claim.domain.hypotheses)
    domain = domain_of(hypotheses, claim.domain.integers)
    premise = Claim(domain, claim.margin.substitute(replacement), claim.strict)
    return Inference([premise], {"variable": x, "value": equal})


def substitution(claim: Claim, step: JSON) -> Inference:
    """The claim is an instance of another, which is then proved wherever its own hypotheses hold.

    At each point of the domain, the formulas of `let` give a point at which those hypotheses hold
    and at which the new margin equals the old one.
    """
    listed = expect(step.get("let"), dict, "a substitution").items()
    let = {variable(key).text: claim.domain.simplify(formula(text)) for key, text in listed}
    margin, given = formula(step.get("margin")), relations(step.get("given"))
    for relation in given:
        require(claim.domain, relation.substitute(let))
    require(claim.domain, apply("==", claim.margin, margin.substitute(let)))
    domain = domain_of(given, claim.domain.integers - let.keys())
    return Inference([Claim(domain, margin, claim.strict)], {"let": let})
