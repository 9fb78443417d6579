"""The public functions for claims and worst cases."""

from collections.abc import Iterable, Mapping
from typing import Any

from verify.engine.claims import settle_claim
from verify.engine.effort import Effort
from verify.engine.settings import as_hypotheses, as_settings, as_text
from verify.engine.worst import settle_worst_case
from verify.language.outlines import read_through_outline
from verify.language.reader import read_claim
from verify.results.claim import ClaimResult
from verify.results.worst import WorstCase


def check(
    claim: str,
    /,
    given: Iterable[str] | str = (),
    *,
    seconds: float = Effort.seconds,
    seed: int = Effort.seed,
    using: Iterable[Any] = (),
    **values: Any,
) -> ClaimResult:
    """Prove or refute a claim. Each keyword fixes a name to a number, formula, array or file.

    `using` lists proved results, certificates or their files, which a proof may apply as lemmas.
    """
    text, given = as_text(claim, "claim"), as_hypotheses(given)
    statement = read_claim(text, given, as_settings(values, [text, *given]))
    return settle_claim(statement, Effort(seconds, seed, using=_certificates(using)))


def _certificates(using: Any) -> list[Mapping[str, Any]]:
    if using == ():
        return []
    from verify.engine.chaining.own import usable_certificate

    is_listed = isinstance(using, Iterable) and not isinstance(using, str | Mapping)
    return list(map(usable_certificate, using if is_listed else [using]))


def worst_case(
    objective: str,
    /,
    given: Iterable[str] | str = (),
    *,
    seconds: float = Effort.seconds,
    seed: int = Effort.seed,
    using: Iterable[Any] = (),
    **values: Any,
) -> WorstCase:
    """The largest value of an objective over everything that the hypotheses allow."""
    text = as_text(objective, "objective")
    given = as_hypotheses(given)
    statement = read_through_outline(text, given, as_settings(values, [text, *given]))
    return settle_worst_case(statement, Effort(seconds, seed, using=_certificates(using)))
