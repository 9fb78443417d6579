"""Maximal leakage, Doeblin's coefficient and mutual information, over a class of mechanisms.

Let `top` and `bottom` be the sums, over the columns, of the largest and of the least entry. They
are exp(leakage) and Doeblin's coefficient. With N inputs all the entries sum to N, and adding up
one inequality for each column gives:

* top + (N - 1) bottom <= N <= (N - 1) top + bottom, for every mechanism.
* Under LDP, the excesses of all N (N - 1) ordered pairs of rows sum to at most N (N - 1) delta.
  They include those of the largest entry over the others, and of the others over the least.
* Under PML, top <= a (c N + (1 - c N) bottom).

A square matrix with one value on its diagonal and another off it attains each optimum. With no N
given only delta = 0 says anything: top <= a bottom. Mutual information is at most the leakage,
the largest KL divergence between two rows, and eta_KL times the entropy log N.
"""

from collections.abc import Iterator, Sequence

from flint import fmpq

from verify.arithmetic import INF, Number, is_infinite, log, minimum
from verify.language.syntax import KP, KQ, K, Node, apply
from verify.model.instance import Instance
from verify.reductions import coefficients, event, input_pairs
from verify.reductions.f_divergence import F_DIVERGENCE
from verify.reductions.facts import Facts
from verify.reductions.program import Constraint, Linear, Program, Solution
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic

LEMMAS = {
    "column-totals": "Each class bounds linearly the sums over the columns of the largest entry "
    "(top, which is e^leakage) and of the least entry (bottom, which is Doeblin's coefficient)."
}
MAX_WITNESS = 40  # inputs
_LEAKAGE, _LESS_DOEBLIN = apply("leakage", K), apply("neg", apply("doeblin", K))
_TOP, _BOTTOM = map(Linear.variable, ("top", "bottom"))


def _sized(facts: Facts, value: Value, n: Number) -> Iterator[Constraint]:
    yield Constraint("the entries are at least bottom", _TOP + _BOTTOM * (n - 1) - n)
    yield Constraint("the entries are at most top", n - _TOP * (n - 1) - _BOTTOM)
    for index, fact in enumerate(facts.ldp + facts.cascades):
        a, label = value(fact.a), event.numbered("LDP", index)
        budget = n * (n - 1) * value(fact.delta)
        yield Constraint(f"{label} of the largest entries", _TOP * (n - 1 + a) - a * n - budget)
        yield Constraint(f"{label} of the least entries", n - _BOTTOM * (1 + a * (n - 1)) - budget)
    for index, (a, c) in enumerate(map(value, fact) for fact in facts.pml):
        if not is_infinite(a):
            least = _BOTTOM * (1 - c * n) + c * n
            yield Constraint(event.numbered("PML", index), _TOP - least * a)


def _extreme(objective: Linear, facts: Facts, value: Value, maximise: Maximise) -> Number | None:
    if facts.inputs:
        ceiling = value(facts.inputs)
        constraints = list(_sized(facts, value, ceiling))
    elif pure := [value(a) for a, delta, _ in facts.ldp + facts.cascades if value(delta) == 0]:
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


def _witnesses(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    n = input_pairs.known_inputs(facts, value)
    if n and n <= MAX_WITNESS:
        diagonal = solutions[0].values.get("bottom" if target == _LESS_DOEBLIN else "top", 0)
        on, off = fmpq(diagonal) / n, (1 - fmpq(diagonal) / n) / (n - 1)
        yield Instance(K=tuple(tuple(on if x == y else off for y in range(n)) for x in range(n)))


def _is_exact(target: Node, facts: Facts) -> bool:
    alone = len(facts.upper) == len(facts.ldp) + len(facts.pml) <= 1 and facts.only_budgets
    unsized = not (facts.statement.objects or facts.statement.size("outputs"))
    return alone and unsized and bool(facts.inputs) and not facts.overlaps


COLUMN_TOTALS = Reduction(
    "column totals",
    LEMMAS,
    lambda target, facts: target in (_LEAKAGE, _LESS_DOEBLIN),
    _bound,
    _witnesses,
    _is_exact,
)
INFORMATION = Reduction(
    "mutual information",
    {**LEMMAS, **F_DIVERGENCE.lemmas, **coefficients.LEMMAS},
    lambda target, facts: target.op == "MI" and target.args[1] == K,
    _information_bound,
    _witnesses,
)
