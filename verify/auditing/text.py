"""The sentences in the audit of a known law."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verify.auditing.claim import PrivacyClaim
from verify.channel.labels import Labels
from verify.channel.measures.measure import Measure, shown
from verify.checker.audits.giveaway import Giveaway
from verify.results.numbers import brief

if TYPE_CHECKING:
    from verify.auditing.nearness import Nearness


def failure_text(witness: Measure, claim: PrivacyClaim) -> str:
    if claim.is_pml:
        leak = f"leaks {witness.value_text()} about input {shown(witness.pair[0])}"
        return f"{witness.event_text()} {leak}"
    first, second = map(shown, witness.pair)
    if (exact := claim.neighbours.masses(witness.peak)) is None:
        return f"input {first} against {second}, for {witness.event_text()}"
    masses = list(map(brief, exact))
    return (
        f"probability {masses[0]} under input {first} and {masses[1]} under input {second}, "
        f"for {witness.event_text()}"
    )


def giveaway_text(leak: Giveaway, inputs: Labels) -> str:
    first, second = (shown(inputs[i]) for i in leak.pair)
    return (
        f"input {first} gave {leak.output:.100}, which no draw gives for input {second}\n"
        f"so did {leak.hits:,} of {leak.draws:,} further calls"
    )


def bound_lines(bounds: "list[Nearness]", most: int | None) -> Iterator[str]:
    """A short list leaves out a bound on a quantity that it already shows."""
    rows = bounds
    if most is not None:
        rows = [row for row in rows if row is next(r for r in rows if r.quantity == row.quantity)]
    for row in rows[:most]:
        chosen = [f"{k} = {v:.4g}" for k, v in row.at.items() if k not in ("eps", "delta")]
        yield (
            f"{row.share:.1%} of {row.id}: {row.quantity} = {row.value:.6g} {row.relation} "
            f"{row.bound:.6g}" + (f" at {', '.join(chosen)}" if chosen else "")
        )
    if hidden := len(bounds) - len(rows[:most]):
        yield f"and {hidden} more (--bounds, or .bounds)"
