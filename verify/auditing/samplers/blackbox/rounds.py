"""The black-box audit: choose a suspect, draw, settle the bets, and repeat."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from verify.auditing.samplers.blackbox.assurance import Assurance, is_assured
from verify.auditing.samplers.blackbox.betting import Ladder
from verify.auditing.samplers.blackbox.drawing import Counted
from verify.auditing.samplers.blackbox.pools import Pool, best_pool
from verify.auditing.samplers.blackbox.suspects import Suspect, ranked
from verify.auditing.samplers.blackbox.tally import Counts, Floats, Mask, Tally
from verify.auditing.samplers.blackbox.views import Parts
from verify.progress import progress

Source: TypeAlias = Callable[[list[int]], Iterable[Counted]]  # so many draws for each input
_GROWTH = 0.12  # a round's draws, as a share of all before it
_LEANING = math.log(3)  # recent winnings at which the claim is not called supported
_STEPS = np.geomspace(1e-4, 20, 70)


@dataclass(frozen=True)
class Claim:
    eps: float
    delta: float
    related: Mask  # related[x, y]: the claim covers the ordered pair of inputs (x, y)
    alpha: float
    goal: Assurance  # what the draws must show for the claim to be supported


@dataclass(frozen=True)
class Budget:
    enough: int  # draws after which a supported claim is left alone
    most: int
    seconds: float = math.inf
    futile: float = math.inf  # draws after which outputs that hardly repeat end the audit


def _around(value: float, most: float) -> Floats:
    """Levels from 0 up, which crowd around the claimed one."""
    levels = np.r_[value, value + _STEPS, value - _STEPS, np.linspace(0, value or most, 50)]
    return np.unique(levels[(levels >= 0) & (levels <= most)])


class Game:
    """The draws so far, and the wealth on three ladders: for eps, for delta and for eta_TV."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.tally, self._parts = claim, Tally(len(claim.related)), Parts()
        self.levels = _around(claim.eps, claim.eps + 20)
        self._rung = int(np.searchsorted(self.levels, claim.eps))
        self.eps = Ladder(np.exp(self.levels), claim.delta, claim.alpha)
        self.delta = Ladder(math.exp(claim.eps), _around(claim.delta, 1), claim.alpha)
        self.tv = Ladder(1, np.linspace(0, 1, 201), claim.alpha)
        self.is_overdue = False
        self._winnings: list[tuple[int, float]] = []  # draws so far, and the round's log payoff
        self.bets: list[tuple[Suspect, Floats]] = []  # with the log payoff on each rung of eps

    @property
    def drawn(self) -> int:
        return int(self.tally.draws.sum())

    @property
    def is_refuted(self) -> bool:
        return self.eps.rejected > self._rung

    @property
    def evidence(self) -> float:
        """The log of the wealth won against the claim itself."""
        return float(self.eps.wealth[self._rung])

    @property
    def is_winning(self) -> bool:
        """Whether the bets against the claim have gained, in all or on the later draws."""
        recent = sum(payoff for drawn, payoff in self._winnings if drawn > self.drawn / 4)
        return max(recent, self.evidence) > _LEANING

    @property
    def is_supported(self) -> bool:
        claim = self.claim
        if self.is_refuted or self.is_winning or self.tally.exclusive(claim.related, claim.delta):
            return False
        return is_assured(self.tally, claim.related, claim.goal)

    def record(self, source: Source, counts: Counts) -> None:
        for index, outputs in source(counts.tolist()):
            self.tally.add(index, outputs, counts.min() / counts[index])

    def play(self, source: Source, size: int, is_late: bool) -> None:
        """One round. All that the bet depends on is fixed before `record` draws."""
        pool, focus = self._choose()
        if is_late and self.evidence < 0:  # support needs draws of every input
            focus = min(focus, 0.15)
        weights = pool.weights(len(self.tally.draws), math.exp(self.claim.eps))
        before = pool.counts(self.tally)
        self.record(source, _allot(size, (1 - focus) / len(weights) + focus * weights))
        fresh = pool.counts(self.tally) - before
        self.bets.append((pool.suspects[0], self.eps.play(pool.forecast, fresh)))
        self._winnings.append((self.drawn, self.bets[-1][1][self._rung]))
        self.delta.play(pool.forecast, fresh)
        self.tv.play(pool.forecast, fresh)

    def _choose(self) -> tuple[Pool, float]:
        """A bet and its share of the draws. With none against the claim, raise the lower bound."""
        pool, score = self._pool_against(math.exp(self.claim.eps))
        if score > -0.5:
            return pool, float(np.interp(max(score, self.evidence + 2), [-0.5, 2], [0.2, 0.9]))
        return self._pool_against(self.eps.a[self.eps.rejected])[0], 0.1

    def _pool_against(self, a: float) -> tuple[Pool, float]:
        suspects = ranked(self.tally, self._parts, self.claim.related, a, self.claim.delta)
        return best_pool(suspects, self.tally, int(self.claim.related.sum()), a, self.claim.delta)


def _allot(size: int, shares: Floats) -> Counts:
    """`size` draws in all, and at least one for each input."""
    ends = np.rint(shares.cumsum() * (size - len(shares))).astype(np.int64)
    return 1 + np.diff(ends, prepend=0)


def run(source: Source, claim: Claim, budget: Budget) -> Game:
    """Play until the claim is refuted, or is supported after enough draws, or the budget ends."""
    game, inputs = Game(claim), len(claim.related)
    deadline = time.monotonic() + budget.seconds
    game.record(source, np.full(inputs, min(8, budget.most // inputs)))
    with progress("sampling", budget.enough) as advance:
        while (left := budget.most - game.drawn) >= inputs:
            size = min(max(int(game.drawn * _GROWTH), 4 * inputs, 24), left)
            game.play(source, size, is_late=game.drawn >= budget.enough)
            advance(size)
            game.is_overdue = time.monotonic() > deadline
            if game.is_refuted or game.tally.is_full or game.is_overdue:
                break
            if game.drawn >= budget.futile and game.tally.unique_share > claim.goal.delta:
                break
            if game.drawn >= budget.enough and game.is_supported:
                break
    return game
