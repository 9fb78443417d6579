"""Randomized response on blocks of inputs. The binary mechanism has two blocks."""

import heapq
from collections.abc import Sequence
from typing import TypeAlias

from flint import fmpq

from verify.model.divergences import Matrix
from verify.privacy.cones.cone import Cone
from verify.privacy.cones.divergence import RowDivergence
from verify.reductions.design.objectives import Divergence
from verify.reductions.design.privacy import Privacy
from verify.reductions.design.task import Task
from verify.solvers.design.repair import is_within, least_passing

Blocks: TypeAlias = Sequence[Sequence[int]]


def response_levels(blocks: Blocks, classes: Sequence[Privacy]) -> tuple[fmpq, fmpq]:
    """The chance of naming one's own block, as high as the classes allow, and of naming another."""
    ratio = max(_least_ratio(blocks, privacy) for privacy in classes)
    own = 1 / (1 + (len(blocks) - 1) * ratio)
    return own, own * ratio


def _least_ratio(blocks: Blocks, privacy: Privacy) -> fmpq:
    if isinstance(privacy, Cone):
        return max(map(privacy.lowest, blocks))
    if isinstance(privacy, RowDivergence):
        return least_passing(lambda ratio: is_within(_two_rows(len(blocks), ratio), privacy))
    return (1 - privacy.delta) / (privacy.a + (len(blocks) - 1) * privacy.delta)


def _two_rows(outputs: int, ratio: float) -> Matrix:
    """Of randomized response, with the outputs that they give equally often as one."""
    row = [x / (1 + (outputs - 1) * ratio) for x in (1, ratio, max(outputs - 2, 0) * ratio)]
    return [row, [row[1], row[0], row[2]]]


def block_response(blocks: Blocks, classes: Sequence[Privacy]) -> Matrix:
    own, other = response_levels(blocks, classes)
    rows = [tuple(own if y == i else other for y in range(len(blocks))) for i in range(len(blocks))]
    block_of = {x: i for i, block in enumerate(blocks) for x in block}
    return [rows[block_of[x]] for x in range(len(block_of))]


def natural_blocks(task: Task, count: int) -> Blocks:
    """Up to `count` blocks: by likelihood ratio for a divergence, and otherwise of like mass."""
    objective = task.objective
    if not isinstance(objective, Divergence):
        return _balanced(objective.p or [fmpq(1)] * task.inputs, count)
    p, q = objective.p, objective.q
    if count == 2:
        blocks = [[x for x in range(len(p)) if (p[x] >= q[x]) is side] for side in (True, False)]
    else:
        order = sorted(range(len(p)), key=lambda x: p[x] / (p[x] + q[x]) if p[x] else 0)
        blocks = [order[i * len(p) // count : (i + 1) * len(p) // count] for i in range(count)]
    return [block for block in blocks if block]


def _balanced(masses: Sequence[fmpq], count: int) -> Blocks:
    """Each input, from the heaviest, joins the lightest block."""
    blocks: list[tuple[fmpq, list[int]]] = [(fmpq(0), []) for _ in range(count)]
    for x in sorted(range(len(masses)), key=masses.__getitem__, reverse=True):
        mass, members = blocks[0]
        heapq.heapreplace(blocks, (mass + masses[x], [*members, x]))
    return [members for _, members in blocks if members]


def single_guess(task: Task, costs: Matrix) -> Matrix:
    """The constant mechanism with the least loss."""
    prior = task.objective.p

    def loss(column: Sequence[fmpq]) -> fmpq:
        return (
            sum(p * cost for p, cost in zip(prior, column, strict=True)) if prior else max(column)
        )

    losses = list(map(loss, zip(*costs, strict=True)))
    best = losses.index(min(losses))
    return [tuple(fmpq(int(y == best)) for y in range(len(losses)))] * task.inputs
