"""How the well-known mechanisms do at the same task."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verify.arithmetic import Number, total
from verify.arithmetic.binary import exactly
from verify.checker.evidence import Evidence
from verify.engine.design.encodings import oracle_variances
from verify.model.information import information_term
from verify.reductions.design import task_of
from verify.reductions.design.columns import separable
from verify.reductions.design.objectives import Divergence, Loss, Separable, Variance
from verify.reductions.design.task import Task
from verify.reductions.terms import from_sum
from verify.solvers.design.responses import Blocks, natural_blocks, response_levels
from verify.solvers.floats import floats


class Comparison(NamedTuple):
    name: str
    value: Number  # of the statement's objective
    outputs: int


def comparisons(evidence: Evidence) -> Iterator[Comparison]:
    """Each is as informative as the classes allow, and for a loss is followed by the best guess."""
    question, point = evidence.questions[0], evidence.findings[0].point
    target, scope = question.targets[0], evidence.statement.scope(point)
    task = task_of(target.maximised, question.facts, scope)
    for name, reached, outputs in _simple_values(task):
        reached = from_sum(target.maximised, scope, reached)
        known = {**point, target.formula.text: -reached if target.negated else reached}
        yield Comparison(name, evidence.statement.scope(known)(question.smaller), outputs)


def _simple_values(task: Task) -> Iterator[tuple[str, Number, int]]:
    if isinstance(task.objective, Variance):
        yield from ((name, -x, n) for name, x, n in oracle_variances(task.objective, task))
        return
    singles = [[x] for x in range(task.inputs)]
    for name, blocks in (("randomized response", singles), ("binary", natural_blocks(task, 2))):
        outputs = 0 if isinstance(task.objective, Loss) else len(blocks)
        yield name, _response_value(task, blocks), outputs


def _response_value(task: Task, blocks: Blocks) -> Number:
    own, other = response_levels(blocks, task.classes)
    if isinstance(task.objective, Loss):
        return -_loss(task.objective, blocks, float(own), float(other))
    return total(_block_term(separable(task), block, own, other) for block in blocks)


def _block_term(objective: Separable, block: Sequence[int], own: fmpq, other: fmpq) -> Number:
    p = total(objective.p[x] for x in block)
    if not isinstance(objective, Divergence):
        return information_term((p, 1 - p), (own, other))
    q = total(objective.q[x] for x in block)
    return objective.term(other + (own - other) * p, other + (own - other) * q)


def _loss(loss: Loss, blocks: Blocks, own: float, other: float) -> fmpq:
    """With no prior, each output is decoded as if the inputs were equally likely."""
    size = max(max(map(abs, row)) for row in loss.costs) or 1
    costs = floats([[cost / size for cost in row] for row in loss.costs])
    weighted = costs * (floats(loss.p)[:, None] if loss.p else 1)
    base, losses = other * weighted.sum(axis=0), np.zeros(len(costs))
    for block in blocks:
        guessed = costs[:, (base + (own - other) * weighted[block].sum(axis=0)).argmin()]
        losses += other * guessed
        losses[block] += (own - other) * guessed[block]
    return size * exactly(losses @ floats(loss.p) if loss.p else losses.max())
