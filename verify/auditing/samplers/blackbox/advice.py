"""Why a black-box audit ended as it did, and what to do next."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from verify.auditing.samplers.blackbox.game import Game
from verify.auditing.samplers.outputs import lookalike_note

_AFRESH = "Build a client that has state afresh inside the sampler, on each call."


def advice(game: Game, inputs: Sequence[Any], verdict: Any, dependence: str) -> Iterator[str]:
    if dependence:
        yield f"{dependence} So its calls are not independent. {_AFRESH}"
        return
    if verdict == "undecided":
        yield _obstacle(game, inputs)
    if verdict == "refuted" and (note := lookalike_note(game.tally.columns)):
        yield note
    if verdict != "undecided" and np.count_nonzero(game.tally.counts) == len(inputs):
        yield (
            "Each input always gave the same output. If the sampler remembers its answers, its "
            f"calls are not independent. {_AFRESH}"
        )


def _obstacle(game: Game, inputs: Sequence[Any]) -> str:
    """What stands between the draws and `supported`."""
    claim, tally = game.claim, game.tally
    if found := tally.exclusive(claim.related, claim.delta):
        index, cell = found
        return (
            f"The evidence leans toward a leak: only the input {inputs[index]!r:.60} gave the "
            f"output {tally.describe([cell])[0]:.80}. Raise samples= to settle it."
        )
    if game.leans_to_a_leak:
        return "The evidence leans toward a leak, but is short of alpha. Raise samples=."
    if tally.is_full or tally.unique_share > max(claim.goal.delta, 0.01):
        return (
            f"{tally.unique_share:.0%} of the outputs were unique. Draws can refute such a "
            "sampler, but cannot support it. Pass project= to keep only what could depend on the "
            "input."
        )
    return (
        f"These draws cannot rule out eps = {claim.goal.epsilon:.4g} with delta = "
        f"{claim.goal.delta:.4g}. Raise samples=, use fewer inputs, or loosen eps_tolerance= or "
        "delta_tolerance=."
    )
