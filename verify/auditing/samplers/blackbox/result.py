"""What a black-box audit found. Every number in it is statistical."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verify.auditing.samplers.blackbox.advice import advice
from verify.auditing.samplers.blackbox.assurance import assurance
from verify.auditing.samplers.blackbox.rounds import Game
from verify.checker.evidence import Verdict
from verify.results.base import Result
from verify.results.layout import labelled

_SHOWN = 4  # outputs of an event


class LowerBound(float):
    """A lower confidence bound. Like a matrix's measures it has ends, but the upper is unknown."""

    upper = None

    @property
    def lower(self) -> float:
        return float(self)


@dataclass(frozen=True)
class Event:
    """A set of outputs, and how often each of two inputs gave one of them."""

    inputs: tuple[Any, Any]
    outputs: tuple[str, ...]  # as Python prints them, or as ranges of the numbers y[i] in them
    hits: tuple[int, int]
    draws: tuple[int, int]

    def to_dict(self) -> dict[str, Any]:
        inputs = [x if type(x) in (int, str) else repr(x) for x in self.inputs]
        counts = {"hits": list(self.hits), "draws": list(self.draws)}
        return {"inputs": inputs, "outputs": list(self.outputs), **counts}

    def __str__(self) -> str:
        more = len(self.outputs) - _SHOWN
        listed = "; ".join(f"{y:.120}" for y in self.outputs[:_SHOWN])
        rates = (
            f"input {x!r:.60}: {hits:,} of {draws:,} draws ({hits / draws:.4g})"
            for x, hits, draws in zip(self.inputs, self.hits, self.draws, strict=True)
        )
        return "\n".join([listed + (f"; and {more:,} more" if more > 0 else ""), *rates])


class SamplerAudit(Result):
    """`epsilon`, `delta` and `eta_tv` are lower bounds, each wrong with probability <= `alpha`."""

    def __init__(
        self, game: Game, inputs: Sequence[Any], notes: Iterable[str], dependence: str | None
    ) -> None:
        self._game, self._inputs = game, inputs
        claim, self._is_dependent = game.claim, bool(dependence)
        self.alpha, self.samples, self.assurance = claim.alpha, game.drawn, None
        if not dependence and game.is_supported:
            self.assurance = assurance(game.tally, claim.related, claim.eps, claim.goal)
        self.epsilon = LowerBound(game.levels[max(game.eps.rejected - 1, 0)])
        self.eta_tv = LowerBound(game.tv.delta[max(game.tv.rejected - 1, 0)])
        delta = float(game.delta.delta[max(game.delta.rejected - 1, 0)])
        self.delta = LowerBound(delta if game.is_refuted else min(delta, game.claim.delta))
        if dependence:
            self.epsilon = self.delta = self.eta_tv = LowerBound(0)
        self.notes = (*notes, *advice(game, inputs, self.verdict, dependence))

    @property
    def verdict(self) -> Verdict:
        if self._game.is_refuted and not self._is_dependent:
            return "refuted"
        return "supported" if self.assurance else "undecided"

    @cached_property
    def event(self) -> Event | None:
        """The event that won the most against the last level of eps that was rejected."""
        game = self._game
        if not game.eps.rejected or self._is_dependent:
            return None
        gains: dict[Hashable, float] = defaultdict(float)
        for suspect, payoff in game.bets:
            gains[suspect.identity] += payoff[game.eps.rejected - 1]
        best = max((suspect for suspect, _ in game.bets), key=lambda s: gains[s.identity])
        pair = [best.first, best.second]
        (hits, misses), (n, m) = best.hits(game.tally).tolist(), game.tally.draws[pair].tolist()
        outputs = tuple(best.view.describe(game.tally, best.cells))
        return Event(
            (self._inputs[pair[0]], self._inputs[pair[1]]), outputs, (hits, misses), (n, m)
        )

    @property
    def witness(self) -> Event | None:
        return self.event if self.verdict == "refuted" else None

    @property
    def scope(self) -> str:
        if self.verdict == "refuted":
            return (
                f"statistical, not a proof: a private sampler is refuted with probability at most "
                f"{self.alpha:g}"
            )
        if self.assurance:
            return f"statistical, not a proof: no leak was found, and it is {self._shown()}"
        if self._is_dependent:
            return "the calls are not independent, so the draws show nothing"
        return "no leak was established, and none was ruled out"

    def _shown(self) -> str:
        if not self.assurance:
            return ""
        eps, delta, confidence = self.assurance
        return f"({eps:.6g}, {delta:.6g})-private with {100 * confidence:.12g}% confidence"

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "statistical": True,
            "scope": self.scope,
            "epsilon": self.epsilon.lower,
            "delta": self.delta.lower,
            "eta_tv": self.eta_tv.lower,
            "alpha": self.alpha,
            "samples": self.samples,
            "event": self.event and self.event.to_dict(),
            "witness": self.witness and self.witness.to_dict(),
            "assurance": self.assurance and self.assurance._asdict(),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        claim, tally = self._game.claim, self._game.tally
        bound = math.floor(round(self.epsilon * 1e4, 6)) / 1e4
        rows = [
            ("claim", f"eps = {claim.eps:.10g}, delta = {claim.delta:.10g}"),
            ("scope", self.scope),
            ("epsilon", f"at least {bound:g}, with confidence 1 - {self.alpha:g}"),
            ("event", self.event),
            ("samples", f"{self.samples:,}, with {len(tally.columns):,} distinct outputs"),
            *(("note", note) for note in self.notes),
        ]
        return labelled(self.verdict + (f": shown {self._shown()}" if self.assurance else ""), rows)
