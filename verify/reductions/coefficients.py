"""Contraction coefficients over a class, for smooth divergences.

A coefficient is attained on two rows. Two rows of an (eps, delta)-LDP mechanism have
E_a <= delta both ways, so they are a post-processing of the dominant pair for those limits: the
quaternary mechanism. Processing cannot raise a coefficient, so that mechanism is the worst. The
coefficients of a cascade multiply. Under PML, two rows at squared Hellinger distance h have
eta_KL <= h - h^2/4, and column shapes bound h. Every convex f has eta_f <= eta_TV.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from flint import fmpq

from verify.arithmetic import Interval, Number, Symbolic, minimum, power, rational, total
from verify.errors import Undecidable
from verify.language.syntax import KP, KQ, ONE, K, Node, apply
from verify.language.vocabulary import MAX_STEPS, natural_range
from verify.model import smooth
from verify.model.channels import cascade, contraction, push, quaternary
from verify.model.divergences import Matrix
from verify.model.generator import is_convex, is_operator_convex
from verify.model.instance import Instance
from verify.reductions import columns, event, families, input_pairs
from verify.reductions.facts import Facts
from verify.reductions.hockey_stick import HOCKEY_STICK
from verify.reductions.program import Solution
from verify.reductions.reduction import Maximise, Reduction, Value, at_most_one, is_symbolic
from verify.reductions.terms import generator, on_inputs, summands

LEMMAS = {
    "two-inputs": "A contraction coefficient is attained on two inputs. It is at most eta_TV, and "
    "equals eta_KL for chi2, H2, JS and every other operator convex f.",
    "quaternary": "Any two rows of an (eps, delta)-LDP mechanism are a post-processing of "
    "(delta, a s, s, 0) and its reverse, where s = (1 - delta)/(a + 1).",
}
SMOOTH_COEFFICIENTS = ("eta_KL", "eta_chi2", "eta_H2")
_EDGE = fmpq(1, 10**14)
_NEARLY_EQUAL = (fmpq(1, 10**3), fmpq(1, 10**20))


def is_smooth(node: Node, value: Value) -> bool:
    """Whether a divergence or a coefficient is one of those that contract as KL does."""
    if node.op not in ("Df", "eta_f"):
        return node.op in ("KL", "chi2", "H2", "JS", *SMOOTH_COEFFICIENTS)
    if not is_convex(f := generator(node.args[0], value)):
        raise Undecidable(f"{node.args[0].text[:80]} is not certainly convex")
    return is_operator_convex(f)


def of_stage(a: Number, delta: Number, is_smooth: bool) -> Number:
    """The largest eta_KL, or eta_TV, of a (log a, delta)-LDP mechanism."""
    p, q = quaternary(a, at_most_one(delta))
    return _upper(smooth.pair_kl_contraction(p, q)) if is_smooth else total(p[:2]) - total(q[:2])


def _stage(a: Number, delta: Number) -> Matrix:
    """The quaternary mechanism without the outputs that it never gives."""
    return columns.matrix(
        [c for c in zip(*quaternary(a, at_most_one(delta)), strict=True) if any(c)]
    )


def _upper(value: Number) -> Number:
    return value.high if isinstance(value, Interval) else value


def steps(count: Number) -> Number:
    """The number of stages that a cascade certainly has."""
    return count if isinstance(count, fmpq | Symbolic) else fmpq(1)


def largest(is_smooth: bool, facts: Facts, value: Value, maximise: Maximise) -> Number:
    """An upper bound on eta_KL, or on eta_TV."""
    if "K" in facts.statement.objects:
        rows = facts.matrix(value)
        return _upper(smooth.kl_contraction(rows) if is_smooth else contraction(1, rows))
    bounds = [
        power(of_stage(value(a), value(delta), is_smooth), steps(value(count)))
        for a, delta, count in facts.ldp + facts.cascades
    ]
    if facts.pml:
        bounds.append(HOCKEY_STICK.bound(apply("eta_TV", K), facts, value, maximise))
    if is_smooth:
        bounds += [*map(value, _given(facts)), *_by_hellinger(facts, value, maximise)]
    return minimum(*bounds) if bounds else fmpq(1)


def _given(facts: Facts) -> list[Node]:
    """The facts' own bounds on eta_KL."""
    return [b for q, b in facts.upper if q.op in SMOOTH_COEFFICIENTS and q.args[0] == K]


def _by_hellinger(facts: Facts, value: Value, maximise: Maximise) -> Iterator[Number]:
    for group in () if is_symbolic(facts, value) else families.pml(facts.on_mechanism, value):
        gain = columns.gain_of(apply("H2", KP, KQ), value)
        h = minimum(columns.largest_sum(group, gain, maximise), 2)
        yield h - h * h / 4


def worst_rows(facts: Facts, value: Value, solutions: Sequence[Solution]) -> Iterator[Instance]:
    """Mechanisms that may contract least. The first two rows matter, unless K is fixed."""
    if "K" in facts.statement.objects:
        yield Instance(K=facts.matrix(value))
        return
    for fact in facts.ldp + facts.cascades:
        yield Instance(K=_stage(value(fact.a), value(fact.delta)))
    if not (facts.ldp or facts.cascades or facts.pml):  # an erasure channel
        yield Instance(K=_stage(fmpq(1), minimum(fmpq(1), *map(value, _given(facts)))))
    for pair, rows in list(columns.mechanisms(solutions))[:1]:
        yield input_pairs.instance(pair, rows, facts, value)
    for solution in (s for s in solutions if "M" in s.values):
        yield event.instance(event.solved(solution.values), facts, value)


def with_inputs(
    found: Instance,
    gaps: Sequence[fmpq],
    others: Sequence[tuple[fmpq, fmpq]] = ((fmpq(1), fmpq(0)),),
) -> Iterator[Instance]:
    """A mechanism with inputs on its two best rows: nearly equal ones, and `others`."""
    rows, counts = found.require("K"), found.multiplicities
    if len(rows) < 2:  # the limits leave only P = Q
        return
    floats = [list(map(float, row)) for row in rows]
    pairs = smooth.rival_pairs(rows)
    i, j = max(pairs, key=lambda ij: smooth.pair_kl_contraction(*(floats[x] for x in ij)))
    beta = min(max(rational(round(smooth.best_weight(floats[i], floats[j]), 14)), _EDGE), 1 - _EDGE)

    def weighted(u: fmpq) -> tuple[fmpq, ...]:
        return tuple({i: u, j: 1 - u}.get(x, fmpq(0)) / n for x, n in enumerate(counts))

    for u, v in [*((beta + gap * min(beta, 1 - beta), beta) for gap in gaps), *others]:
        yield Instance(K=rows, P=weighted(u), Q=weighted(v), counts=found.counts)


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
    if measure.op == "Df" and generator(measure.args[0], value)(fmpq(1)) != 0:
        return fmpq(1)
    if measure.op in ("TV", "E") and "K" not in facts.statement.objects and not facts.cascades:
        gamma = measure.args[0] if measure.op == "E" else ONE
        return HOCKEY_STICK.bound(apply("eta", gamma, K), facts, value, maximise)
    return largest(is_smooth(measure, value), facts, value, maximise)


def _witnesses(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    for found in worst_rows(facts, value, solutions):
        candidates = with_inputs(found, _NEARLY_EQUAL) if target.op == "/" else [found]
        for candidate in candidates:
            yield from staged(candidate, facts, value)


def staged(first: Instance, facts: Facts, value: Value) -> Iterator[Instance]:
    """The instance, as the first stage of a cascade if there is one.

    Each later stage is quaternary. It asks whether its input favours P, or whether it is certain.
    """
    if not facts.cascades:
        yield first
        return
    a, delta, count = map(value, facts.cascades[0])
    for picks_q in (lambda p, q: p <= q, lambda p, q: q > 0, lambda p, q: p == 0):
        rows, stages = _stage(a, delta), [first.require("K")]
        outputs = (first.letters("KP"), first.letters("KQ")) if first.P else stages[0][:2]
        for _ in range(min(int(count), MAX_STEPS) - 1):
            stages.append(tuple(rows[picks_q(p, q)] for p, q in zip(*outputs, strict=True)))
            outputs = [push(masses, stages[-1]) for masses in outputs]
        yield replace(first, K=cascade(stages), stages=tuple(stages))


def _is_exact(target: Node, facts: Facts) -> bool:
    alone = len(facts.upper) == len(facts.ldp) == 1 and not facts.statement.size("outputs")
    return target.op in SMOOTH_COEFFICIENTS and alone and facts.only_budgets


COEFFICIENT = Reduction(
    "contraction coefficient",
    LEMMAS,
    lambda target, facts: _measure(target) is not None,
    _bound,
    _witnesses,
    _is_exact,
)
