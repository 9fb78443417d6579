"""What a black-box audit found. Every number in it is statistical."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verify.auditing.samplers.blackbox.advice import advice
from verify.auditing.samplers.blackbox.game import Game
from verify.checker.audits.sampled import decide_sampled
from verify.results.displayed import Result
from verify.results.layout import labelled

_SHOWN = 4  # outputs of an event
_SCOPES = {
    "refuted": "a private sampler is refuted with probability at most {:g}",
    "supported": "a rarer or smaller leak than the level shown is not ruled out",
    None: "these are lower bounds, and the sampler may leak more",
}


class LowerBound(float):
    """A lower confidence bound. Like a matrix's measures it has ends, but the upper is unknown."""

    upper = None

    @property
    def lower(self) -> float:
        return float(self)


@dataclass(frozen=True)
class ObservedEvent:
    """A set of outputs, and how often each of two inputs gave one of them."""

    inputs: tuple[Any, Any]
    outputs: tuple[str, ...]  # as Python prints them, or as conditions on an output y
    hits: tuple[int, int]
    draws: tuple[int, int]

    def to_dict(self) -> dict[str, Any]:
        inputs = [x if type(x) in (int, str) else repr(x) for x in self.inputs]
        counts = {"hits": list(self.hits), "draws": list(self.draws)}
        return {"inputs": inputs, "outputs": list(self.outputs), **counts}

    def __str__(self) -> str:
        more = len(self.outputs) - _SHOWN
        listed = "; ".join(f"{y:.200}" for y in self.outputs[:_SHOWN])
        rates = (
            f"input {x!r:.60}: {hits:,} of {draws:,} draws ({hits / draws:.4g})"
            for x, hits, draws in zip(self.inputs, self.hits, self.draws, strict=True)
        )
        return "\n".join([listed + (f"; and {more:,} more" if more > 0 else ""), *rates])


class SamplerAudit(Result):
    """`epsilon`, `delta` and `eta_tv` are lower bounds, each wrong with probability <= `alpha`.

    As for a matrix, `epsilon` is at the given delta, and `delta` is at the claimed eps, or at 0.
    """

    def __init__(
        self, game: Game, inputs: Sequence[Any], alpha: float, notes: list[str], dependence: str
    ) -> None:
        self._game, self._inputs, self.is_dependent = game, inputs, bool(dependence)
        claim = game.claim
        self.alpha, self.samples = alpha, game.drawn
        evidence = game.evidence._replace(is_dependent=self.is_dependent)
        self.verdict, self.assurance = decide_sampled(evidence, claim)
        self.epsilon = self._bound(game.levels, game.eps.rejected)
        self.eta_tv = self._bound(game.tv.delta, game.tv.rejected)
        self.delta = self._bound(game.delta.delta, game.delta.rejected)
        if self.verdict not in ("refuted", None):
            self.delta = LowerBound(min(self.delta, claim.delta))
        self.notes = (*notes, *advice(game, inputs, self.verdict, dependence))

    def _bound(self, levels: Any, rejected: int) -> LowerBound:
        return LowerBound(levels[rejected - 1] if rejected and not self.is_dependent else 0)

    @property
    def history(self) -> list[tuple[int, LowerBound]]:
        """The number of draws and the lower bound on eps, after each round."""
        game = self._game
        return [(end.drawn, self._bound(game.levels, end.rejected)) for end in game.history]

    @property
    def claimed(self) -> tuple[float | None, float]:
        return self._game.claim.eps, self._game.claim.delta

    @cached_property
    def event(self) -> ObservedEvent | None:
        """The event that won the most against the last level of eps that was rejected."""
        game, rung = self._game, self._game.eps.rejected - 1
        if rung < 0 or self.is_dependent:
            return None
        bet = max(game.history, key=lambda played: played.payoffs[rung]).bet
        x, z, cells = bet.strongest_pair(game.eps.a[rung])
        part, inputs = bet.partition, (self._inputs[x], self._inputs[z])
        hits, draws = part.counts[[x, z]][:, cells].sum(1).tolist(), part.draws[[x, z]].tolist()
        return ObservedEvent(
            inputs, tuple(part.describe(cells.tolist())), tuple(hits), tuple(draws)
        )

    @property
    def witness(self) -> ObservedEvent | None:
        return self.event if self.verdict == "refuted" else None

    @property
    def scope(self) -> str:
        if self.is_dependent:
            return "the calls are not independent, so the draws show nothing"
        if self.verdict == "undecided":
            return "no leak was established, and none was ruled out"
        return f"statistical, not a proof: {_SCOPES[self.verdict].format(self.alpha)}"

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
        distinct = "over " * tally.is_full + f"{len(tally.columns):,}"
        is_claimed, at = claim.eps is not None, f" at delta = {claim.delta:g}" * bool(claim.delta)
        level = f"eps = {claim.eps:.10g}, delta = {claim.delta:.10g}" if is_claimed else None
        rows = [
            ("claim", level),
            ("scope", self.scope),
            ("epsilon", self._at_least(self.epsilon, at)),
            ("delta", None if is_claimed else self._at_least(self.delta, " at eps = 0")),
            ("event", self.event),
            ("samples", f"{self.samples:,}, with {distinct} distinct outputs"),
        ]
        return labelled(self._heading(), rows, self.notes)

    def _at_least(self, bound: float, where: str) -> str:
        shown = math.floor(round(bound * 1e4, 6)) / 1e4
        return f"at least {shown:g}{where}, with confidence 1 - {self.alpha:g}"

    def _heading(self) -> str:
        if not self.assurance:
            return self.verdict or "measured by sampling"
        eps, delta, confidence = self.assurance
        level = f"({eps:.6g}, {delta:.6g})-private"
        return f"supported: shown {level} with {100 * confidence:.12g}% confidence"
