"""Mechanisms that contract least, with inputs on the two rows that do."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from verify.arithmetic import minimum, rational
from verify.language.syntax import K, Node
from verify.language.vocabulary import MAX_STEPS
from verify.model import smooth
from verify.model.channels import push
from verify.model.divergences import Matrix
from verify.model.instance import Cascade, Instance
from verify.privacy.guarantee import BetweenAllRows, Dominated
from verify.reductions import contracted, families
from verify.reductions.coefficients import given_bounds
from verify.reductions.facts import Facts
from verify.reductions.program import Solution
from verify.reductions.reduction import Value
from verify.reductions.two_inputs import TwoInputProgram
from verify.solvers.witnesses import events
from verify.solvers.witnesses.columns import matrix, mechanisms
from verify.solvers.witnesses.roles import in_roles, on_pair

_ONE, _EDGE = fmpq(1), fmpq(1, 10**14)
_NEARLY_EQUAL = (fmpq(1, 10**3), fmpq(1, 10**20))
_EVER_CLOSER = (fmpq(1, 10**2), fmpq(1, 10**8), fmpq(1, 10**20))


def _stage(guarantee: Dominated) -> Matrix:
    """The dominating rows without the outputs that they never give."""
    return matrix([c for c in zip(*guarantee.dominating_rows(), strict=True) if any(c)])


def worst_rows(facts: Facts, value: Value, solutions: Sequence[Solution]) -> Iterator[Instance]:
    """Mechanisms that may contract least. The first two rows matter, unless K is fixed."""
    if K.text in facts.objects:
        yield in_roles(facts.matrix(value))
        return
    for guarantee in facts.of(Dominated):
        yield in_roles(_stage(guarantee.at(value)))
    if not families.has_class(facts):  # an erasure channel
        revealed = minimum(_ONE, *map(value, given_bounds(facts)))
        yield in_roles(_stage(BetweenAllRows(_ONE, revealed)))
    for pair, rows in list(mechanisms(solutions))[:1]:
        yield on_pair(pair, rows, facts, value)
    for solution in (s for s in solutions if "M" in s.values):
        yield events.instance(events.solved(solution.values), facts, value)


def with_inputs(
    found: Instance,
    gaps: Sequence[fmpq],
    others: Sequence[tuple[fmpq, fmpq]] = ((fmpq(1), fmpq(0)),),
) -> Iterator[Instance]:
    """A mechanism with inputs on its two best rows: nearly equal ones, and `others`."""
    rows, counts = found[K.text], found.multiplicities()
    if len(rows) < 2:  # the limits leave only P = Q
        return
    floats = [list(map(float, row)) for row in rows]
    pairs = smooth.rival_pairs(rows)
    i, j = max(pairs, key=lambda ij: smooth.pair_kl_contraction(*(floats[x] for x in ij)))
    beta = min(max(rational(round(smooth.best_weight(floats[i], floats[j]), 14)), _EDGE), 1 - _EDGE)

    def weighted(u: fmpq) -> tuple[fmpq, ...]:
        return tuple({i: u, j: 1 - u}.get(x, fmpq(0)) / n for x, n in enumerate(counts))

    for u, v in [*((beta + gap * min(beta, 1 - beta), beta) for gap in gaps), *others]:
        yield in_roles(rows, weighted(u), weighted(v), found.counts)


def of_coefficient(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    for found in worst_rows(facts, value, solutions):
        candidates = with_inputs(found, _NEARLY_EQUAL) if target.op == "/" else [found]
        for candidate in candidates:
            yield from staged(candidate, facts, value)


def of_mixtures(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    for guarantee in facts.of(Dominated):
        yield in_roles(_stage(guarantee.at(value)), (_ONE, fmpq(0)), (fmpq(0), _ONE))


def staged(first: Instance, facts: Facts, value: Value) -> Iterator[Instance]:
    """The instance, as the first stage of a cascade if there is one.

    Each later stage has the dominating rows, or else the first two of the instance. It asks whether
    its input favours P, or whether it is certain.
    """
    if not facts.cascade:
        yield first
        return
    own, steps = facts.cascade.facts.of(Dominated), int(value(facts.cascade.times))
    first_two = [*first[K.text], *first[K.text]][:2]  # one row is taken twice
    rows = _stage(own[0].at(value)) if own else first_two
    for picks_q in (lambda p, q: p <= q, lambda p, q: q > 0, lambda p, q: p == 0):
        stages = [first[K.text]]
        outputs = [push(first.masses(role), stages[0]) for role in first.distributions]
        outputs = outputs or first_two
        for _ in range(min(steps, MAX_STEPS) - 1):
            stages.append(tuple(rows[picks_q(p, q)] for p, q in zip(*outputs, strict=True)))
            outputs = [push(masses, stages[-1]) for masses in outputs]
        yield first.with_objects({K.text: Cascade(stages)})


def of_contracted(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    """The solved pairs, and nearly equal inputs, between which divergences contract least."""
    for solution in solutions:
        if isinstance(solution.program, TwoInputProgram):
            masses, rows = tuple(solution.values.values()), solution.program.posed.rows
            columns = [c for c in zip(*rows, strict=True) if any(c) or K.text in facts.objects]
            yield in_roles(matrix(columns), masses[: len(rows)], masses[len(rows) :])
    for found in worst_rows(facts, value, solutions) if contracted.applies(target, facts) else ():
        yield from with_inputs(found, _EVER_CLOSER)
