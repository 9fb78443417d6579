"""Contraction coefficients over a class, for smooth divergences.

A coefficient is attained on two rows. Two rows of an (eps, delta)-LDP mechanism have
E_a <= delta both ways, so they are a post-processing of the dominant pair for those limits: the
quaternary mechanism. Processing cannot raise a coefficient, so that mechanism is the worst. The
coefficients of a cascade multiply. Under PML, two rows at squared Hellinger distance h have
eta_KL <= h - h^2/4, and column shapes bound h. Every convex f has eta_f <= eta_TV.
"""

from collections.abc import Iterator
from math import prod

from flint import fmpq

from verify.arithmetic import Interval, Number, Symbolic, minimum, power, total
from verify.errors import Undecidable
from verify.language.syntax import KP, KQ, ONE, K, Node, apply
from verify.language.vocabulary import natural_range
from verify.model import smooth
from verify.model.channels import contraction
from verify.model.generator import Generator, is_convex, is_operator_convex
from verify.privacy.guarantee import BetweenAllRows, Dominated
from verify.reductions import columns, families
from verify.reductions.facts import Facts, Stage
from verify.reductions.hockey_stick import HOCKEY_STICK
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic
from verify.reductions.terms import generator, on_inputs, summands

LEMMAS = {
    "two-inputs": "A contraction coefficient is attained on two inputs. It is at most eta_TV, and "
    "equals eta_KL for chi2, H2, JS and every other operator convex f.",
    "quaternary": "Any two rows of an (eps, delta)-LDP mechanism are a post-processing of "
    "(delta, a*s, s, 0) and its reverse, where a = e^eps and s = (1 - delta)/(a + 1).",
}
SMOOTH_COEFFICIENTS = ("eta_KL", "eta_chi2", "eta_H2")


def is_smooth(node: Node, value: Value) -> bool:
    """Whether a divergence or a coefficient is one of those that contract as KL does."""
    if node.op not in ("Df", "eta_f"):
        return node.op in ("KL", "chi2", "H2", "JS", *SMOOTH_COEFFICIENTS)
    return is_operator_convex(_convex_generator(node, value))


def _convex_generator(node: Node, value: Value) -> Generator:
    if not is_convex(f := generator(node.args[0], value)):
        raise Undecidable(f"{node.args[0].text[:80]} is not certainly convex")
    return f


def of_stage(guarantee: Dominated, is_smooth: bool) -> Number:
    """The largest eta_KL, or eta_TV, of one stage."""
    p, q = guarantee.dominating_rows()
    if is_smooth:
        return _upper(smooth.pair_kl_contraction(p, q))
    return total(p[: len(p) // 2]) - total(q[: len(p) // 2])


def _upper(value: Number) -> Number:
    return value.high if isinstance(value, Interval) else value


def of_stages(stage: Stage, is_smooth: bool, value: Value, skipped: int = 0) -> Number:
    """The same of consecutive stages, of which there is certainly one, less some."""
    count, own = value(stage.times), _by_dominating_pairs(stage.facts, is_smooth, value)
    own += map(value, given_bounds(stage.facts)) if is_smooth else ()
    count = count if isinstance(count, fmpq | Symbolic) else fmpq(1)
    return power(minimum(*own), count - skipped) if own else fmpq(1)


def _by_dominating_pairs(facts: Facts, is_smooth: bool, value: Value) -> list[Number]:
    own = [of_stage(g.at(value), is_smooth) for g in facts.guarantees if isinstance(g, Dominated)]
    known = [stage for stage in facts.stages if stage.facts.upper or stage.facts.guarantees]
    return [*own, prod(of_stages(stage, is_smooth, value) for stage in known)] if known else own


def largest(is_smooth: bool, facts: Facts, value: Value, maximise: Maximise) -> Number:
    """An upper bound on eta_KL, or on eta_TV."""
    if K.text in facts.objects:
        rows = facts.matrix(value)
        return _upper(smooth.kl_contraction(rows) if is_smooth else contraction(1, rows))
    bounds = _by_dominating_pairs(facts, is_smooth, value)
    if families.symmetric_classes(facts):
        bounds.append(HOCKEY_STICK.bound(apply("eta_TV", K), facts, value, maximise))
    if is_smooth:
        bounds += [*map(value, given_bounds(facts)), *_by_hellinger(facts, value, maximise)]
    return minimum(*bounds) if bounds else fmpq(1)


def given_bounds(facts: Facts) -> list[Node]:
    """The facts' own bounds on eta_KL."""
    return [b for q, b in facts.upper if q.op in SMOOTH_COEFFICIENTS and q.args[0] == K]


def _by_hellinger(facts: Facts, value: Value, maximise: Maximise) -> Iterator[Number]:
    for group in () if is_symbolic(facts, value) else families.symmetric(facts.on_mechanism, value):
        gain = columns.gain_of(apply("H2", KP, KQ), value)
        h = minimum(columns.largest_sum(group, gain, maximise), 2)
        yield h - h * h / 4


def _measure(target: Node) -> Node | None:
    """The coefficient itself, or D for the quotient D(KP, KQ) / D(P, Q)."""
    if target.op != "/":
        is_coefficient = target.op in (*SMOOTH_COEFFICIENTS, "eta_f") and target.args[-1] == K
        return target if is_coefficient else None
    above, below = target.args
    is_single = [divergence for _, divergence in summands(above)] == [above]
    return (
        above if is_single and on_inputs(above) == below and natural_range(below)[0] == 0 else None
    )


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    measure = _measure(target)
    assert measure, "the reduction applies"
    if measure.op == "Df" and _convex_generator(measure, value)(fmpq(1)) != 0:
        return fmpq(1)  # by data processing
    if measure.op in ("TV", "E") and K.text not in facts.objects and not facts.cascade:
        gamma = measure.args[0] if measure.op == "E" else ONE
        return HOCKEY_STICK.bound(apply("eta", gamma, K), facts, value, maximise)
    return largest(is_smooth(measure, value), facts, value, maximise)


def _is_exact(target: Node, facts: Facts) -> bool:
    alone = len(facts.upper) == len(facts.of(BetweenAllRows)) == 1 and not facts.outputs
    return target.op in SMOOTH_COEFFICIENTS and alone and facts.only_budgets


COEFFICIENT = Reduction(
    "contraction coefficient",
    LEMMAS,
    lambda target, facts: _measure(target) is not None,
    _bound,
    _is_exact,
)
REDUCTIONS = (COEFFICIENT,)
