"""How long a black-box audit goes on."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from verify.auditing.samplers.blackbox.game import Game, Source
from verify.auditing.samplers.blackbox.tally import Counted, Floats
from verify.checker.audits.sampled import NullHypothesis
from verify.progress import progress

_MANY_UNIQUE = 10  # outputs that were seen once
_GROWTH = 0.15  # a round's draws, as a share of all before it


@dataclass(frozen=True)
class DrawLimits:
    enough: int  # draws after which a supported claim is left alone
    most: int
    to_learn: int = 0  # in place of `enough`, where many outputs are unique
    seconds: float = math.inf  # of processor time; five times as many may pass on the clock


def run(source: Source, claim: NullHypothesis, budget: DrawLimits) -> tuple[Game, bool]:
    """Play until the claim is settled or the budget ends. Also says whether time ran out."""
    game, inputs = Game(claim), len(claim.related)
    start, is_overdue = _seconds(), False
    with progress("draws", budget.most if budget.enough == budget.most else None) as advance:

        def counted(counts: list[int]) -> Iterator[Sequence[Counted]]:
            for batch in source(counts):
                advance(sum(outputs.total() for _, outputs in batch))
                yield batch

        game.record(counted, np.full(inputs, min(8, budget.most // inputs)))
        while (left := budget.most - game.drawn) >= inputs and not _is_settled(game, budget):
            if is_overdue := float((_seconds() - start).max()) > budget.seconds:
                break
            game.play(counted, min(max(int(game.drawn * _GROWTH), 4 * inputs, 24), left))
    game.learner.recent.clear()  # the result keeps the game
    return game, is_overdue


def _seconds() -> Floats:
    """A busy machine must not cut an audit short, and a sampler that waits must not hang it."""
    return np.array([time.process_time(), time.monotonic() / 5])


def _is_settled(game: Game, budget: DrawLimits) -> bool:
    """Refuted, or with no hint of a leak and either supported or beyond support."""
    if game.is_refuted:
        return True
    if game.drawn < budget.enough or game.suspicion > 2:
        return False
    tally = game.tally
    if np.count_nonzero(tally.counts.sum(axis=0) == 1) < _MANY_UNIQUE and not tally.is_full:
        return game.is_supported
    is_futile = tally.is_full or tally.unique_share > game.claim.goal.delta
    return game.drawn >= budget.to_learn and (is_futile or game.is_supported)
