"""One round of a black-box audit: choose the events, draw, and settle the bets."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from verify.auditing.samplers.blackbox.bet import Bet, InputClasses
from verify.auditing.samplers.blackbox.betting import Ladder
from verify.auditing.samplers.blackbox.events import PrivacyLine, best_bet
from verify.auditing.samplers.blackbox.learning.learner import Learner
from verify.auditing.samplers.blackbox.tally import Counted, Counts, Floats, Partition, Tally
from verify.checker.audits.sampled import NullHypothesis, SampledEvidence, decide_sampled

# Given a number of draws for each input, yields them in batches.
Source: TypeAlias = Callable[[list[int]], Iterable[Sequence[Counted]]]
_EPS_LEVELS, _DELTA_LEVELS = np.linspace(0, 5, 1251) ** 2, np.linspace(0, 1, 401) ** 2
_MANY_OUTPUTS = 40  # from which on cells are learned
_WORTH_A_BET = 0.3  # standard errors
_LEANING = math.log(10)  # winnings at which a claim is not supported


class Round(NamedTuple):
    drawn: int  # by its end
    bet: Bet
    payoffs: Floats  # their logs, on each rung of eps
    rejected: int  # rungs of eps, by its end


class Game:
    """The draws so far, and the wealth on three ladders: for eps, for delta and for eta_TV."""

    def __init__(self, claim: NullHypothesis) -> None:
        self.claim, self.tally = claim, Tally(len(claim.related))
        self.learner = Learner(claim.related, claim.float_bits)
        eps = claim.eps or 0.0
        self.levels = np.union1d(_EPS_LEVELS, [eps])
        self._rung = int(np.searchsorted(self.levels, eps))
        self.eps = Ladder(np.exp(self.levels), claim.delta, claim.alpha)
        self.delta = Ladder(math.exp(eps), np.union1d(_DELTA_LEVELS, [claim.delta]), claim.alpha)
        self.tv = Ladder(1, _DELTA_LEVELS, claim.alpha)
        self.history: list[Round] = []
        self._score = -math.inf  # of the latest bet against the claim
        self._rng = np.random.default_rng(0)

    @property
    def drawn(self) -> int:
        return int(self.tally.draws.sum())

    @property
    def _log_e_value(self) -> float:
        """The wealth against the claim, unless a stronger line has less."""
        return float(self.eps.wealth[: self._rung + 1].min())

    @property
    def is_refuted(self) -> bool:
        return self.claim.is_rejected(self._log_e_value)

    @property
    def _winnings(self) -> float:
        """The log of what the bets against the claim have won on the last 3/4 of the draws."""
        recent = (played for played in self.history if played.drawn > self.drawn / 4)
        return float(sum(played.payoffs[self._rung] for played in recent))

    @property
    def suspicion(self) -> float:
        """Roughly in standard errors. Bets that lose discredit events that look striking."""
        winnings = self._winnings
        return max(self._score + min(winnings, 0) / 2, winnings + 1.5)

    @property
    def leans_to_a_leak(self) -> bool:
        exclusive = self.tally.exclusive(self.claim.related, self.claim.delta)
        return self._winnings > _LEANING or exclusive is not None

    @property
    def evidence(self) -> SampledEvidence:
        counts = None if self.tally.is_full else self.tally.balanced
        return SampledEvidence(self._log_e_value, counts, self.leans_to_a_leak)

    @property
    def is_supported(self) -> bool:
        return decide_sampled(self.evidence, self.claim)[1] is not None

    def record(self, source: Source, counts: Counts) -> None:
        for batch in source(counts.tolist()):
            self.learner.add(batch)
            for index, outputs in batch:
                self.tally.add(index, outputs, counts.min() / counts[index])

    def play(self, source: Source, size: int) -> None:
        """All that the bets depend on is fixed before `record` draws."""
        if len(self.tally.columns) >= _MANY_OUTPUTS:
            favourite = self.history[-1].bet.partition if self.history else None
            self.learner.refresh(self.drawn, favourite, self._rng)
        bet, focus = self._choose()
        for_delta = self._against(*self.delta.frontier) if self.claim.eps is None else bet
        classes = bet and InputClasses(bet)
        delta_classes = classes if for_delta is bet else for_delta and InputClasses(for_delta)
        self.record(source, _allot(size, len(self.tally.draws), bet, focus))
        if bet and classes:
            payoffs = self.eps.play(classes.forecast, classes.fresh())
            self.history.append(Round(self.drawn, bet, payoffs, self.eps.rejected))
        if delta_classes:
            for ladder in (self.delta, self.tv):
                ladder.play(delta_classes.forecast, delta_classes.fresh())

    def _choose(self) -> tuple[Bet | None, float]:
        """A bet and its share of the draws. With none against the claim, raise the lower bound."""
        if self.claim.eps is None:
            return self._against(*self.eps.frontier), 0.7
        bet = self._against(math.exp(self.claim.eps), self.claim.delta)
        self._score = bet.score if bet else -math.inf
        if self._score < _WORTH_A_BET:
            return self._against(*self.eps.frontier), 0
        return bet, float(np.interp(self.suspicion, [1.5, 3], [0.1, 0.9]))

    def _against(self, a: float, delta: float) -> Bet | None:
        partitions: list[Partition] = [self.tally, *self.learner.partitions]
        line = PrivacyLine(self.claim.related, a, delta)
        bets = [best_bet(partition, line, self._rng) for partition in partitions]
        return max(filter(None, bets), key=lambda bet: bet.score, default=None)


def _allot(size: int, inputs: int, bet: Bet | None, focus: float) -> Counts:
    """`size` draws in all, and at least one for each input."""
    shares = np.full(inputs, 1 / inputs)
    if bet and bet.spreads.any():
        shares = (1 - focus) * shares + focus * bet.spreads / bet.spreads.sum()
    ends = np.rint(shares.cumsum() * (size - inputs)).astype(np.int64)
    return 1 + np.diff(ends, prepend=0)
