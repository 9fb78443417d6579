"""Worst cases of f-divergences, from column programs and dominant pairs."""

from collections.abc import Iterator, Sequence
from itertools import chain

from flint import fmpq

from verify.arithmetic import above, exp
from verify.language.syntax import Node, P
from verify.model.channels import mix
from verify.model.instance import Instance
from verify.reductions import columns, families, input_pairs, renyi_orders, two_outputs
from verify.reductions.f_divergence import unprocessed
from verify.reductions.facts import Facts, input_of
from verify.reductions.input_pairs import Pair
from verify.reductions.program import Solution
from verify.reductions.reduction import Value
from verify.reductions.terms import OUTPUTS
from verify.solvers.witnesses.coefficients import of_contracted, staged
from verify.solvers.witnesses.columns import (
    floored,
    matrix,
    mechanisms,
    merged_outputs,
    unbounded_mechanism,
)
from verify.solvers.witnesses.roles import on_pair

_NEARLY_NOTHING = (fmpq(1, 10**6), fmpq(0), fmpq(1, 10**100))


def of_outputs(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    near = of_contracted(target, facts, value, solutions)
    for found in chain(_extremal(target, facts, value, solutions), near):
        yield from staged(found, facts, value)


def _extremal(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    solved = list(mechanisms(solutions))
    for pair, rows in solved[:1]:
        least = input_pairs.floors(facts, value, OUTPUTS)
        rows = floored(pair, merged_outputs(pair, rows), least)
        yield on_pair(pair, rows, facts, value)
    for pair, rows in two_outputs.candidates(facts, value):
        yield on_pair(pair, rows, facts, value)
    if not solved:
        yield from _unbounded(target, facts, value)
    for pair in chain(*unprocessed(facts, value), _conditioned(target, facts, value)):
        letters = range(len(pair.p))
        identity = matrix([[fmpq(x == y) for x in letters] for y in letters])
        yield on_pair(pair, identity, facts, value)


def _unbounded(target: Node, facts: Facts, value: Value) -> Iterator[Instance]:
    """An output that only one of P and Q gives, and the same with a trace of the other."""
    for family in chain(*families.groups(facts, value), *families.first_stages(facts, value)):
        if rows := unbounded_mechanism(family, columns.gain_of(target, value)):
            p, q, counts = family.pair
            for weight in _NEARLY_NOTHING:
                pair = Pair(mix(weight, q, p), mix(weight, p, q), counts)
                yield on_pair(pair, rows, facts, value)
            return


def of_inputs(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    for pair in (*input_pairs.mixable_pairs(facts, value), *_conditioned(target, facts, value)):
        yield on_pair(pair, [(fmpq(1, 2), fmpq(1, 2))] * len(pair.p), facts, value)


def _conditioned(target: Node, facts: Facts, value: Value) -> Iterator[Pair]:
    """One distribution conditioned on an event, for which all Renyi orders agree."""
    for budget, first in renyi_orders.budgets(target, facts, value):
        inside = min(above(exp(-budget)), fmpq(1))
        point, spread = (fmpq(1), fmpq(0)), (inside, 1 - inside)
        yield Pair(point, spread) if input_of(first) == P else Pair(spread, point)
