"""Prove a bound m on a supremum by its definition: as a bound on each member, of a free order.

* zCDP is the supremum, over the orders above 1, of the Renyi divergence divided by its order.
* eta_KL is attained on two inputs. There it is the supremum, over their prior w, of chi2 from a row
  to the output, divided by chi2 from a point mass to the prior, which is (1 - w)/w.
* Rows have GDP <= m if no hockey stick between them, in either order, is above that of the Gaussian
  pair. Its best event at the slope exp(m t) is a half-line that starts t beyond the middle. For
  m <= 0, the member t = 0 says that TV <= 2 Phi(m/2) - 1, so m is 0 and the rows are equal. A
  member has no value at m = -inf, so m is first raised to -1.

A probit(x) in m, where 0 < x < 1 throughout, becomes a parameter z with Phi(z) = x.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from verify.checker.calculus.formulas import unused_name
from verify.checker.evidence import Evidence
from verify.checker.exact_text import expect
from verify.checker.proofs import Proof, Unproved
from verify.language.classes import template
from verify.language.statement import Statement
from verify.language.syntax import ONE, ZERO, K, Node, apply, number
from verify.language.vocabulary import quantities
from verify.reductions import coefficients
from verify.reductions.question import Question


class _Members(NamedTuple):
    """Each is a formula in A and B, or in the rows of K."""

    order: str
    smaller: str
    larger: str
    where: tuple[str, ...]


_RENYI = _Members("alpha", "Renyi(alpha, A, B)", "alpha*m", ("1 < alpha", "0 < alpha"))
_PRIORS = _Members(
    "w", "between_rows(chi2(A, w*A + (1 - w)*B), K)", "(1 - w)/w*m", ("0 < w", "w < 1")
)
_SLOPES = _Members("t", "eta(exp(m*t), K)", "Phi(m/2 - t) - exp(m*t)*Phi(-m/2 - t)", ("0 <= t",))


def at_every_order(question: Question) -> Evidence | None:
    """The same claim with a further parameter, if it bounds a supremum. It has no evidence yet."""
    statement, smaller, bound = question.statement, question.smaller, question.larger
    if bound is None or question.strict or not smaller.args:
        return None
    taken = {*statement.parameters, *statement.definitions, *statement.mentions}
    measure = smaller.args[0] if smaller.op == "between_rows" else smaller
    values = {K.text: smaller.args[-1]}
    given: list[Node] = []
    if measure.op == "zCDP":
        members, values = _RENYI, dict(zip("AB", measure.args, strict=True))
    elif smaller.op in coefficients.SMOOTH_COEFFICIENTS:
        members = _PRIORS
    elif smaller == template("between_rows(GDP(A, B), K)").substitute(values) and not bound.objects:
        bound, given = _without_probit(bound, statement, taken)
        members, bound = _SLOPES, apply("max", bound, number(-1))
    else:
        return None
    values |= {members.order: unused_name(members.order, taken), "m": bound}
    left, right, *where = (template(x).substitute(values) for x in (*members[1:3], *members.where))
    if members is _RENYI and measure != smaller:
        left = apply("between_rows", left, smaller.args[1])
    goal, hypotheses = apply("<=", left, right), (*statement.hypotheses, *given, *where)
    return Evidence(replace(statement, text=goal.text, goals=(goal,), hypotheses=hypotheses))


def _without_probit(bound: Node, statement: Statement, taken: set[str]) -> tuple[Node, list[Node]]:
    from verify.checker.calculus.domain import domain_of

    known = [h for h in statement.hypotheses if not (h.objects or quantities(h))]
    for probit in (node for node in bound.walk() if node.op == "probit"):
        x, z, domain = probit.args[0], unused_name("z", taken), domain_of(known, ())
        if domain.shows(apply("<", ZERO, x)) and domain.shows(apply("<", x, ONE)):
            return bound.substitute({probit.text: z}), [apply("==", apply("Phi", z), x)]
    return bound, []


def check(question: Question, document: Mapping[str, Any], **options: Any) -> Proof:
    if (evidence := at_every_order(question)) is None:
        raise Unproved("the claim is no bound on zCDP, on GDP or on eta_KL")
    evidence.prove(0, expect(document.get("proof"), dict, "the proof at every order"), **options)
    inner, lemmas = evidence.proofs[0], {}
    if question.smaller.op in coefficients.SMOOTH_COEFFICIENTS:
        lemmas = {"two-inputs": coefficients.LEMMAS["two-inputs"]}
    written = {"method": "orders", "proof": inner.document}
    return Proof(written, {**lemmas, **inner.lemmas}, inner.trusts, details=[evidence])
