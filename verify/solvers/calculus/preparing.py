"""The steps that involve no choice: use an equation, settle a sign, and drop known factors."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from verify.checker.calculus.domain import Domain, domain_of
from verify.checker.calculus.normal_form import Unsettled, computed
from verify.checker.calculus.steps import Claim
from verify.errors import Undecidable
from verify.language.building import monomial, negative
from verify.language.syntax import Node, apply, name
from verify.solvers.calculus.contacts import contacts
from verify.solvers.calculus.leaves import signs_by_algebra
from verify.solvers.calculus.plans import Plan, lemma, settling, split
from verify.solvers.calculus.ranges import stated
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import factors, functions, roots


def preparations(claim: Claim) -> list[Plan]:
    """Alternatives, of which one must come first. There are none once the claim is ready."""
    domain = claim.domain
    if plan := next(_by_equations(domain), None):
        return [plan]
    try:
        margin = domain.simplify(claim.margin)
    except Unsettled:
        return list(_by_signs(domain, claim.margin))
    for obstacle in domain.obstacles:
        return list(settling(domain, obstacle))
    return list(_by_factors(claim, margin)) or list(_without_lemmas(domain, margin))


def _without_lemmas(domain: Domain, margin: Node) -> Iterator[Plan]:
    """Drop a hypothesis that has served its purpose, if it seems to follow from the others."""
    for condition in (c for c in domain.conditions if len(functions(c.formula)) > 1):
        given = [stated(other) for other in domain.conditions if other != condition]
        wider = domain_of(given, domain.integers)
        with suppress(Undecidable):
            if samples(wider).signs(condition.formula) == {1} and not wider.obstacles:
                texts = {"margin": wider.simplify(margin).text, "given": [r.text for r in given]}
                yield {"by": "substitution", "let": {}, **texts}
                return


def _by_signs(domain: Domain, margin: Node) -> Iterator[Plan]:
    """Settle the simplest sign that is wanted. A maximum needs no case of its own for a tie."""
    wanted: dict[Node, Node] = {}
    for node in sorted(dict.fromkeys(margin.walk()), key=lambda node: node.size):
        try:
            domain.simplify(node)
        except Unsettled as error:
            wanted.setdefault(error.formula, node)
    formula = min(wanted, key=lambda formula: formula.size)
    if wanted[formula].op in ("min", "max", "abs"):
        unsure = [f for f, count in factors(formula) if count % 2 and {1, -1} <= domain.signs(f)]
        yield from _weak_sign(domain, unsure or [formula], strict=False)
    else:
        yield from settling(domain, formula)


def _by_equations(domain: Domain) -> Iterator[Plan]:
    """A domain with no point strictly inside lies on the boundary of one of its hypotheses."""
    if samples(domain).count and not domain.integers:
        return
    for formula, op in sorted(domain.conditions, key=lambda c: (c.op != "==", c.formula.size)):
        if op != ">" and domain.implies(formula, "=="):
            yield from _solving(domain, formula)


def _solving(domain: Domain, formula: Node) -> Iterator[Plan]:
    solutions = [(root, x) for x in formula.names for root in roots(formula, x)]
    wanted = []
    for root, x in sorted(solutions, key=lambda solution: solution[0].size):
        try:
            value = domain.simplify(root)
        except Undecidable as error:
            wanted += [error.formula] if isinstance(error, Unsettled) else []
            continue
        if domain.shows(apply("==", name(x), value)):
            yield _with_divisors(domain, value, {"by": "value", "variable": x, "value": value.text})
    unsure = [f for f, _ in factors(formula) if len(domain.signs(f)) > 1]
    yield from (split(domain, f) for f in unsure + wanted)


def _with_divisors(domain: Domain, value: Node, plan: Plan) -> Plan:
    """State the sign of each divisor first, as it may follow from the equation alone."""
    for divisor in (f for f, count in factors(value) if count < 0 and f.names):
        plan = lemma(divisor, ">" if domain.implies(divisor, ">") else "<") | {"then": [None, plan]}
    return plan


def _by_factors(claim: Claim, margin: Node) -> Iterator[Plan]:
    """Keep only the factors whose signs algebra does not give, and prove those one by one."""
    domain, known, unsure = claim.domain, [], []
    for factor, count in factors(margin):
        signs = signs_by_algebra(domain, factor) if count > 0 else domain.signs(factor)
        if count % 2 == 0 and not (claim.strict and 0 in signs):
            known.append((factor, count))
        elif {1, -1} <= signs or (claim.strict and 0 in signs):
            unsure.append((factor, count))
        else:
            known.append((negative(factor) if -1 in signs else factor, count))
    if len(unsure) > 1:
        yield from _weak_sign(domain, [factor for factor, _ in unsure], claim.strict)
    elif unsure and known:
        lead = computed(
            lambda form: form.formula(form.of(margin) / form.of(monomial(fmpq(1), known)))
        )
        scale = abs(computed(lambda form: form.factors(form.of(lead))[0]))
        quotient = domain.simplify(apply("/", lead, monomial(scale, [])))
        yield {"by": "factor", "factor": monomial(scale, known).text, "quotient": quotient.text}


def _weak_sign(domain: Domain, unsure: list[Node], strict: bool) -> Iterator[Plan]:
    """Prove the sign of the simplest of some factors, or take each sign in turn."""
    factor = min(unsure, key=lambda f: (len(functions(f)), f.size))
    if len(seen := samples(domain).signs(factor)) == 1 and functions(factor):
        yield lemma(factor, (">" if 1 in seen else "<") + ("" if strict else "="))
        return
    curves = contacts(domain, factor) if functions(factor) else []
    crossed = [curve for curve in curves if len(samples(domain).signs(curve)) == 2]
    yield split(domain, [*crossed, factor][0], closed=not strict)
