"""Worst cases of the pair problem, and of a maximum over pairs of rows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import itemgetter

from flint import fmpq

from verify.arithmetic import INF, Number
from verify.errors import Undecidable, Undefined
from verify.language.syntax import K, Node
from verify.lazy import late
from verify.model.divergences import Vector
from verify.model.instance import Instance, with_letters
from verify.reductions import rows
from verify.reductions.facts import Facts
from verify.reductions.least_parameters import dominant_pair
from verify.reductions.pair_problem import inner, pair_of, ranges, with_limits
from verify.reductions.pair_problem.program import PairProgram
from verify.reductions.pair_problem.reading import Pair
from verify.reductions.program import Program, Solution
from verify.reductions.reduction import Value
from verify.reductions.terms import INPUTS, OUTPUTS
from verify.solvers.witnesses import coefficients, witnesses_of
from verify.solvers.witnesses.roles import in_roles

_within_a_range = late("verify.solvers.witnesses.ranges", "within_a_range")
_ORDERS = itemgetter(slice(None)), itemgetter(slice(None, None, -1))
_POINT_MASSES = (fmpq(1), fmpq(0)), (fmpq(0), fmpq(1))


def _solved(solutions: Sequence[Solution]) -> Iterator[tuple[Pair, Vector, Vector]]:
    for solution in solutions:
        if isinstance(solution.program, PairProgram) and (masses := [*solution.values.values()]):
            yield solution.program.problem.pair, tuple(masses[::2]), tuple(masses[1::2])


def instances(pair: Pair, p: Vector, q: Vector) -> Iterator[Instance]:
    """Outputs come from two rows, or from the identity."""
    if pair == OUTPUTS:
        yield in_roles((p, q), *_POINT_MASSES)
        yield in_roles([[fmpq(x == y) for x in range(len(p))] for y in range(len(p))], p, q)
    else:
        yield Instance({pair[0].text: p, pair[1].text: q})


def of_letters(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    for solved in _solved(solutions):
        yield from instances(*solved)


def of_pair_problem(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    solved = list(_solved(solutions))
    if own := pair_of(target):
        found_by_range = (_within_a_range(target, own, r, value) for r in ranges(target, facts))
        yield from (x for pairs in found_by_range for p, q in pairs for x in instances(own, p, q))
    listed = [s for s in solutions if not isinstance(s.program, PairProgram)]
    firsts = (in_roles((p, q)) for pair, p, q in solved if pair == OUTPUTS)
    mechanisms = [x for first in firsts for x in coefficients.staged(first, facts, value)]
    yield from (in_roles(x[K.text], *_POINT_MASSES) for x in mechanisms if facts.cascade)
    for pair, p, q in reversed(solved):
        if pair != INPUTS or K.text not in target.objects:
            yield from instances(pair, p, q)
        elif len(p) == 2:
            for found in (*coefficients.worst_rows(facts, value, listed), *mechanisms):
                yield from coefficients.with_inputs(found, (), [(p[0], q[0]), (p[1], q[1])])
    if reduction := inner(target, facts):
        optima = iter([s.optimum for s in solutions if isinstance(s.program, PairProgram)])

        def replayed(program: Program) -> Number:
            return next(optima, INF)

        with suppress(Undecidable, Undefined, ZeroDivisionError):
            known = with_limits(target, facts, value, replayed)
            for found in witnesses_of(reduction.name)(target, known, value, listed):
                yield found
                if len(found.objects.get(K.text, ())) == 2:
                    orders = (with_letters(x[K.text], turn) for x in mechanisms for turn in _ORDERS)
                    yield from (found.with_objects({K.text: matrix}) for matrix in orders)


def of_least_parameter(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    pair = OUTPUTS if K.text in target.objects else INPUTS
    yield from instances(pair, *dominant_pair(target, facts, value)[:2])


def of_rows(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    measure, known = rows.measure_of(target), facts.on_mechanism
    assert measure, "the reduction applies"
    yield from (in_roles((p, q)) for _, p, q in _solved(solutions))
    yield from coefficients.worst_rows(known, value, ())
    for part, reduction in list(rows.parts(measure, known))[-1:]:
        yield from witnesses_of(reduction.name)(part, known, value, solutions)
