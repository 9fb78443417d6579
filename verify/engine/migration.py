"""Bring an older certificate's evidence to the form that the checker reads. It decides nothing."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from verify.checker.certificate import MAX_POINTS
from verify.checker.evidence import Evidence
from verify.checker.exact_text import Decoder, encode, expect
from verify.engine.effort import Effort
from verify.errors import Undecidable, Undefined
from verify.reductions.pair_problem.program import LEMMAS
from verify.solvers.bounds import propose


def with_new_multipliers(evidence: Evidence, document: Mapping[str, Any]) -> dict[str, Any]:
    """The same points, witnesses and conclusion, with multipliers for the pair problem."""
    points, decoder = expect(document.get("points", []), list, "the points"), Decoder()

    def renewed(point: dict[str, Any]) -> dict[str, Any]:
        goal, at = expect(point.get("goal"), int, "a point's goal"), decoder.named(point.get("at"))
        with suppress(Undecidable, Undefined, LookupError):
            return point | {
                "multipliers": encode(propose(evidence.questions[goal], at).multipliers)
            }
        return point

    if len(points) <= MAX_POINTS:
        with Effort().deadline():
            points = [renewed(expect(point, dict, "a point")) for point in points]
    return {**document, "points": points, "lemmas": [*document["lemmas"], *LEMMAS]}
