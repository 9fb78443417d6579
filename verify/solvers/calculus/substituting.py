"""Change a variable, so that one drops out or so that a derivative goes in a better direction."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from verify.checker.calculus.domain import Domain, domain_of
from verify.checker.calculus.formulas import unused_name
from verify.checker.calculus.steps import Claim
from verify.errors import Undecidable
from verify.language.building import minus
from verify.language.syntax import ZERO, Node, apply, name
from verify.solvers.calculus.plans import Idea, difficulty
from verify.solvers.calculus.ranges import stated
from verify.solvers.calculus.shapes import factors, functions, is_root, roots


def ratios(claim: Claim) -> Iterator[Idea]:
    """A claim that is homogeneous in two variables depends on their ratio alone."""
    for x, y in combinations(claim.margin.names, 2):
        with suppress(Undecidable):
            ideas = _substituted(claim, x, apply("/", name(x), name(y)))
            yield from (idea for idea in ideas if idea.cost == 0)


def arguments(claim: Claim) -> Iterator[Idea]:
    """Take the argument of a function as a variable in the place of another."""
    inner = [f.args[0] for f in functions(claim.margin) if len(f.names) > 1]
    for formula in (formula for formula in dict.fromkeys(inner) if not functions(formula)):
        for x in formula.names:
            with suppress(Undecidable):
                yield from _substituted(claim, x, formula)


def inner_roots(claim: Claim) -> Iterator[Idea]:
    """Take a root inside an exponent as the variable of which it is a function."""
    exponents = (f.args[0] for f in functions(claim.margin) if f.op == "exp")
    inner = dict.fromkeys(f for exponent in exponents for f in functions(exponent))
    for root in [f for f in inner if is_root(f) and len(f.names) == 1][:1]:
        with suppress(Undecidable):
            yield from (Idea(0.0, idea.plans) for idea in _substituted(claim, root.names[0], root))


def _substituted(claim: Claim, x: str, formula: Node) -> Iterator[Idea]:
    formula, new = claim.domain.simplify(formula), unused_name("u", claim.names)
    if len(solutions := roots(minus(formula, new), x)) != 1:
        return
    target = domain_of(_given(claim.domain, x, new, formula, solutions[0]), ())
    margin = target.simplify(claim.margin.substitute({x: solutions[0]}))
    hard = {y for f, count in factors(margin) if count > 0 and functions(f) for y in f.names}
    is_simpler = difficulty(margin) < difficulty(claim.margin)
    cost = 0.0 if len(hard) < len(claim.margin.names) else 1.3 if is_simpler else 2.0
    given = [stated(condition).text for condition in target.conditions]
    step = {"let": {new.text: formula.text}, "margin": margin.text, "given": given}
    yield Idea(cost, [{"by": "substitution", **step}])


def _given(domain: Domain, x: str, new: Node, formula: Node, solution: Node) -> list[Node]:
    given = [stated(condition).substitute({x: solution}) for condition in domain.conditions]
    for y, equal in [(new, formula), *((name(y), name(y)) for y in formula.names if y != x)]:
        given += [apply(op, y, ZERO) for op in (">", "<", ">=", "<=") if domain.implies(equal, op)][
            :1
        ]
    return given
