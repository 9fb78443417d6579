"""Maximal leakage, Doeblin's coefficient and mutual information, over a class of mechanisms.

Let `top` and `bottom` be the sums, over the columns, of the largest and of the least entry. They
are exp(leakage) and Doeblin's coefficient. With N inputs all the entries sum to N, and adding up
one inequality for each column gives:

* top + (N - 1) bottom <= N <= (N - 1) top + bottom, for every mechanism.
* What each privacy class adds, which its own module proves.

A square matrix with one value on its diagonal and another off it attains each optimum. With no N
given only delta = 0 says anything: top <= a bottom. Mutual information is at most the leakage,
the largest KL divergence between two rows, and eta_KL times the entropy log N.
"""

from collections.abc import Iterator

from flint import fmpq

from verify.arithmetic import INF, Number, log, minimum
from verify.language.syntax import KP, KQ, K, Node, apply
from verify.privacy.guarantee import LinearOnTotals
from verify.reductions import coefficients
from verify.reductions.f_divergence import F_DIVERGENCE
from verify.reductions.facts import Facts, numbered
from verify.reductions.program import Constraint, Linear, Program
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic

LEMMAS = {
    "column-totals": "Each class bounds linearly the sums over the columns of the largest entry "
    "(top, which is e^leakage) and of the least entry (bottom, which is Doeblin's coefficient)."
}
_LEAKAGE, _LESS_DOEBLIN = apply("leakage", K), apply("neg", apply("doeblin", K))
_TOP, _BOTTOM = map(Linear.variable, ("top", "bottom"))


def _sized(facts: Facts, value: Value, n: Number) -> Iterator[Constraint]:
    yield Constraint("the entries are at least bottom", _TOP + _BOTTOM * (n - 1) - n)
    yield Constraint("the entries are at most top", n - _TOP * (n - 1) - _BOTTOM)
    for label, guarantee in numbered(facts.of(LinearOnTotals)):
        for ending, excess in guarantee.at(value).excesses_on_totals(_TOP, _BOTTOM, n).items():
            yield Constraint(label + ending, excess)


def _largest_ratios(facts: Facts, value: Value) -> list[Number]:
    ratios = (guarantee.at(value).largest_ratio() for guarantee in facts.of(LinearOnTotals))
    return [ratio for ratio in ratios if ratio is not None]


def _extreme(objective: Linear, facts: Facts, value: Value, maximise: Maximise) -> Number | None:
    if facts.inputs:
        ceiling = value(facts.inputs)
        constraints = list(_sized(facts, value, ceiling))
    elif pure := _largest_ratios(facts, value):
        ceiling = minimum(*pure)
        constraints = [Constraint("LDP", _TOP - _BOTTOM * ceiling)]
    else:
        return None
    ranges = [
        Constraint("top is at least 1", 1 - _TOP),
        Constraint("bottom is at most 1", _BOTTOM - 1),
    ]
    return maximise(Program(objective, constraints + ranges, {"top": ceiling, "bottom": fmpq(1)}))


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    if target == _LESS_DOEBLIN:
        found = _extreme(-_BOTTOM, facts, value, maximise)
        return fmpq(0) if found is None else found
    found = _extreme(_TOP, facts, value, maximise)
    return INF if found is None else log(found)


def _information_bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    bounds = [_bound(_LEAKAGE, facts, value, maximise)]
    bounds += [value(bound) for quantity, bound in facts.upper if quantity == _LEAKAGE]
    if facts.inputs:
        bounds.append(coefficients.largest(True, facts, value, maximise) * log(value(facts.inputs)))
    if not is_symbolic(facts, value):
        bounds.append(F_DIVERGENCE.bound(apply("KL", KP, KQ), facts.on_mechanism, value, maximise))
    return minimum(*bounds)


def _is_exact(target: Node, facts: Facts) -> bool:
    alone = len(facts.upper) == len(facts.of(LinearOnTotals)) <= 1 and facts.only_budgets
    unsized = not (facts.objects or facts.outputs or facts.cascades)
    return alone and unsized and bool(facts.inputs) and not facts.overlaps


COLUMN_TOTALS = Reduction(
    "column totals",
    LEMMAS,
    lambda target, facts: target in (_LEAKAGE, _LESS_DOEBLIN),
    _bound,
    _is_exact,
)
INFORMATION = Reduction(
    "mutual information",
    {**LEMMAS, **F_DIVERGENCE.lemmas, **coefficients.LEMMAS},
    lambda target, facts: target.op == "MI" and target.args[1] == K,
    _information_bound,
)
REDUCTIONS = (COLUMN_TOTALS, INFORMATION)
