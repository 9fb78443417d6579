"""Maximal leakage and Doeblin's coefficient, over a class of mechanisms.

Let `top` and `bottom` be the sums, over the columns, of the largest and of the least entry. They
are exp(leakage) and Doeblin's coefficient. With N inputs all the entries sum to N, and adding up
one inequality for each column gives:

* top + (N - 1) bottom <= N <= (N - 1) top + bottom, for every mechanism.
* No entry is above 1, and that 1 sums to the number of outputs.
* What each privacy class adds, which its own module proves, and what `priors` adds.
* For a cascade, what `stage_totals` draws from its two stages.

A square matrix with one value on its diagonal and another off it attains each optimum. With no N
given only delta = 0 says anything: top <= a bottom.
"""

from collections.abc import Iterator

from flint import fmpq

from verify.arithmetic import INF, Number, is_infinite, log, minimum
from verify.language.syntax import K, Node, apply
from verify.privacy.guarantee import LinearOnTotals
from verify.privacy.leakage import WithinLeakage
from verify.reductions import priors, stage_totals
from verify.reductions.event import rounded_up
from verify.reductions.facts import Facts, numbered, with_number
from verify.reductions.program import Constraint, Linear, Program
from verify.reductions.reduction import Maximise, Reduction, Value

LEMMAS = {
    "column-totals": "By definition, exp(leakage) is the sum over the columns of the largest entry "
    "(top), and Doeblin's coefficient that of the least (bottom). A linear inequality that every "
    "column meets can be summed over the columns, where all the entries sum to the number of "
    "inputs. For LDP, which eta_TV is at eps = 0, it compares the largest or the least entry with "
    "the others, at a cost of delta for each two rows."
}
LEAKAGE, _LESS_DOEBLIN = apply("leakage", K), apply("neg", apply("doeblin", K))
_TOP, _BOTTOM = map(Linear.variable, ("top", "bottom"))


def _sized(
    top: Linear, bottom: Linear, facts: Facts, value: Value, n: Number
) -> Iterator[Constraint]:
    yield Constraint("the entries are at least bottom", top + bottom * (n - 1) - n)
    yield Constraint("the entries are at most top", n - top * (n - 1) - bottom)
    for label, guarantee in numbered(facts.of(LinearOnTotals)):
        for ending, excess in guarantee.at(value).excesses_on_totals(top, bottom, n).items():
            yield Constraint(label + ending, excess)


def _largest_ratios(facts: Facts, value: Value) -> list[Number]:
    ratios = (guarantee.at(value).largest_ratio() for guarantee in facts.of(LinearOnTotals))
    return [ratio for ratio in ratios if ratio is not None]


def _constraints(
    top: Linear, bottom: Linear, facts: Facts, value: Value
) -> tuple[list[Constraint], Number]:
    """And a ceiling on top."""
    if facts.inputs:
        ceiling = value(facts.inputs)
        found = list(_sized(top, bottom, facts, value, ceiling))
    else:
        ceiling = minimum(INF, *_largest_ratios(facts, value))
        found = [] if is_infinite(ceiling) else [Constraint("LDP", top - bottom * ceiling)]
    highs, lows = priors.on_totals(facts, value)
    found += (
        Constraint(with_number("posterior over prior", i), top - a) for i, a in enumerate(highs)
    )
    found += (
        Constraint(with_number("prior over posterior", i), b - bottom) for i, b in enumerate(lows)
    )
    found += Constraint("top is at least 1", 1 - top), Constraint("bottom is at most 1", bottom - 1)
    columns = [value(facts.outputs)] if facts.outputs else []
    found += (Constraint("no entry is above 1", top - count) for count in columns)
    return found, next((x for x in (ceiling, *highs, *columns) if not is_infinite(x)), INF)


def _stated(top: Linear, bottom: Linear, facts: Facts, value: Value) -> Iterator[Constraint]:
    for index, overlap in enumerate(facts.overlaps):
        yield Constraint(with_number("doeblin", index), rounded_up(value, overlap) - bottom)
    for index, guarantee in enumerate(facts.of(WithinLeakage)):
        if not is_infinite(a := value(guarantee.a)):
            yield Constraint(with_number("leakage", index), top - a)


def _has_stages(facts: Facts) -> bool:
    return any(stage.guarantees or stage.cascade for stage, _ in facts.factors)


def _of_stages(facts: Facts, value: Value) -> Iterator[Constraint]:
    (first, _), (second, _) = facts.factors
    yield from stage_totals.constraints(_TOP, _BOTTOM, first, value)
    own, _ = _constraints(*stage_totals.SECOND, second, value)
    for name, excess, _ in (*own, *_stated(*stage_totals.SECOND, second, value)):
        yield Constraint(f"second stage: {name}", excess)


def _stage_ceilings(facts: Facts, value: Value) -> Iterator[Number]:
    """Neither stage has a smaller top than the cascade."""
    for stage, _ in facts.factors:
        yield _constraints(_TOP, _BOTTOM, stage, value)[1]
        yield from (value(guarantee.a) for guarantee in stage.of(WithinLeakage))


def _extreme(objective: Linear, facts: Facts, value: Value, maximise: Maximise) -> Number | None:
    constraints, ceiling = _constraints(_TOP, _BOTTOM, facts, value)
    ceilings = {"top": ceiling, "bottom": fmpq(1)}
    if not _has_stages(facts):
        return None if is_infinite(ceiling) else maximise(Program(objective, constraints, ceilings))
    known = [x for x in (ceiling, *_stage_ceilings(facts, value)) if not is_infinite(x)]
    if objective is _TOP and not known:
        return None
    constraints += _of_stages(facts, value)
    constraints += (Constraint(f"ceiling {i + 1} of top", _TOP - x) for i, x in enumerate(known))
    ceilings |= {"top": known[0] if known else INF, "top2": INF}
    ceilings |= dict.fromkeys(("bottom2", "mass"), fmpq(1))
    return maximise(Program(objective, constraints, ceilings))


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    if target == _LESS_DOEBLIN:
        found = _extreme(-_BOTTOM, facts, value, maximise)
        return fmpq(0) if found is None else found
    found = _extreme(_TOP, facts, value, maximise)
    return INF if found is None else log(found)


def _is_exact(target: Node, facts: Facts) -> bool:
    alone = len(facts.upper) == len(facts.of(LinearOnTotals)) <= 1 and facts.only_budgets
    unsized = not (facts.objects or facts.outputs or facts.stages)
    return alone and unsized and bool(facts.inputs) and not facts.overlaps


def _lemmas(target: Node, facts: Facts) -> dict[str, str]:
    known = (facts, *(stage.facts for stage in facts.factors))
    found = priors.LEMMAS if any(map(priors.limits_by_prior, known)) else {}
    return (stage_totals.LEMMAS if _has_stages(facts) else {}) | found


COLUMN_TOTALS = Reduction(
    "column totals",
    LEMMAS,
    lambda target, facts: target in (LEAKAGE, _LESS_DOEBLIN),
    _bound,
    _is_exact,
    _lemmas,
)
REDUCTIONS = (COLUMN_TOTALS,)
