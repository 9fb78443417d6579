"""One worst case at each of many parameter points."""

from collections.abc import Iterable, Mapping
from typing import Any

from verify.engine.api import worst_case
from verify.engine.settings import as_hypotheses
from verify.results.worst import WorstCase


def sweep(
    objective: str,
    /,
    given: Iterable[str] | str = (),
    points: Iterable[Mapping[str, Any]] = (),
    **values: Any,
) -> list[WorstCase]:
    """The worst case at each point, in order."""
    hypotheses = as_hypotheses(given)
    return [worst_case(objective, hypotheses, **{**values, **point}) for point in points]
