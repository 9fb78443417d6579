"""Choose the point that shows a reader the most."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from verify.arithmetic import below, is_infinite
from verify.results.witness import assignments

if TYPE_CHECKING:
    from verify.checker.points import Finding


def typical(findings: Iterable[Finding]) -> Finding | None:
    """A point with a witness and a value that is not trivial, inside the domain, and simple."""

    def interest(finding: Finding) -> tuple[int, ...]:
        point = finding.point
        trivial = is_infinite(finding.upper) or below(finding.upper) in (0, 1)
        on_edges = sum(is_infinite(value) or below(value) in (0, 1) for value in point.values())
        shows = finding.witnessed is not None, not trivial, finding.is_within_budgets
        return *shows, finding.is_feasible, -(10 * on_edges + len(assignments(point)))

    return max(findings, key=interest, default=None)
