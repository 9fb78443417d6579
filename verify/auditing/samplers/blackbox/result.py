"""What a black-box audit found. Every number in it is statistical."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from verify.auditing.samplers.blackbox.power import POWER, TOLERANCE, widest_slack
from verify.auditing.samplers.blackbox.rounds import Game
from verify.auditing.samplers.outputs import lookalike_note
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

    def __init__(self, game: Game, inputs: Sequence[Any], notes: Iterable[str] = ()) -> None:
        self._game, self._inputs = game, inputs
        self.alpha, self.samples, self.assurance = game.claim.alpha, game.drawn, game.assured()
        self.epsilon = LowerBound(game.levels[max(game.eps.rejected - 1, 0)])
        self.eta_tv = LowerBound(game.tv.delta[max(game.tv.rejected - 1, 0)])
        delta = float(game.delta.delta[max(game.delta.rejected - 1, 0)])
        self.delta = LowerBound(delta if game.is_refuted else min(delta, game.claim.delta))
        self.notes = (*notes, *self._advice())

    @property
    def verdict(self) -> Verdict:
        if self._game.is_refuted:
            return "refuted"
        return "supported" if self.assurance else "undecided"

    @cached_property
    def event(self) -> Event | None:
        """The event that won the most against the last level of eps that was rejected."""
        game = self._game
        if not game.eps.rejected:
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

    def _advice(self) -> list[str]:
        game = self._game
        if self.verdict == "refuted":
            return [note] if (note := lookalike_note(game.tally.columns)) else []
        if self.verdict == "supported":
            return []
        if game.is_suspicious:
            odds = math.exp(min(game.evidence, -math.log(self.alpha)))
            return [f"The evidence against the claim stands at {odds:,.0f} to 1. Raise samples=."]
        if game.tally.unique_share > 0.2:
            return [
                f"{game.tally.unique_share:.0%} of the outputs were unique, so their frequencies "
                "say little. Pass project= to keep only what could depend on the input."
            ]
        claim = game.claim
        return [
            f"These draws cannot rule out eps = {claim.eps + widest_slack(claim.eps):.4g} with "
            f"delta = {claim.delta + TOLERANCE:.4g}. Raise samples=, or use fewer inputs."
        ]

    @property
    def scope(self) -> str:
        if self.verdict == "refuted":
            return (
                f"statistical, not a proof: a private sampler is refuted with probability at most "
                f"{self.alpha:g}"
            )
        if self.assurance:
            eps, delta = map(_rounded_up, self.assurance)
            return (
                f"statistical, not a proof: no leak was found, and with {POWER:.0%} confidence "
                f"the sampler is ({eps:.3g}, {delta:.3g})-private"
            )
        return "no leak was established, but the audit lacked the power to rule one out"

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
            "assurance": self.assurance and {**self.assurance._asdict(), "confidence": POWER},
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
        return labelled(self.verdict, rows)


def _rounded_up(value: float) -> float:
    unit = 10.0 ** (np.floor(np.log10(value)) - 2)
    return float(math.ceil(round(value / unit, 9)) * unit)
