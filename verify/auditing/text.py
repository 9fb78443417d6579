"""The audit of a matrix, as people read it."""

from collections.abc import Iterator

from verify.auditing.findings import Findings
from verify.channel.measures.measure import Measure, shown
from verify.channel.written_out import count_text
from verify.results.layout import labelled
from verify.results.numbers import brief

NEAREST = 5  # bounds that the report shows
_NAMES = {
    "eta_tv": "eta_TV",
    "eta_kl": "eta_KL",
    "maximal_leakage": "leakage",
    "doeblin": "Doeblin",
}


def report(audit: Findings, bounds: int | None = NEAREST) -> str:
    mechanism, written = audit.mechanism, audit.claim.written
    inputs, outputs = mechanism.shape
    entries = "exact entries" if mechanism.is_exact else "entries that carry rounding"
    floor = f" at c = {written['c']}" if "c" in written else " under the prior"
    rows = [
        ("claim", audit.verdict and audit.claim.text),
        ("mechanism", f"{inputs} inputs, {count_text(outputs)} outputs, {entries}"),
        ("fails as", _failure(audit)),
        ("epsilon", measure_text(audit.epsilon, f" at delta = {written['delta']}")),
        ("delta", measure_text(audit.delta, f" at eps = {written.get('eps', 0)}")),
        ("PML", None if audit.pml is None else measure_text(audit.pml, floor)),
        *((_NAMES[key], measure_text(x)) for key, x in audit.measures.items() if key in _NAMES),
        ("bounds", "\n".join(_bound_lines(audit, bounds))),
        *(("note", note) for note in audit.notes),
    ]
    return labelled(audit.verdict or "measured", rows)


def measure_text(measure: Measure, condition: str = "") -> str:
    return "; ".join(filter(None, [measure.value_text() + condition, measure.place_text()]))


def _failure(audit: Findings) -> str | None:
    if (witness := audit.witness) is None:
        return None
    if audit.claim.is_pml:
        leak = f"leaks {witness.value_text()} about input {shown(witness.pair[0])}"
        return f"{witness.event_text()} {leak}"
    first, second = map(shown, witness.pair)
    if (exact := audit.claim.neighbours.masses(witness.peak)) is None:
        return f"input {first} against {second}, for {witness.event_text()}"
    masses = list(map(brief, exact))
    return (
        f"probability {masses[0]} under input {first} and {masses[1]} under input {second}, "
        f"for {witness.event_text()}"
    )


def _bound_lines(audit: Findings, most: int | None) -> Iterator[str]:
    """A short list leaves out a bound on a quantity that it already shows."""
    rows = audit.bounds
    if most is not None:
        rows = [row for row in rows if row is next(r for r in rows if r.quantity == row.quantity)]
    for row in rows[:most]:
        chosen = [f"{k} = {v:.4g}" for k, v in row.at.items() if k not in ("eps", "delta")]
        yield (
            f"{row.share:.1%} of {row.id}: {row.quantity} = {row.value:.6g} {row.relation} "
            f"{row.bound:.6g}" + (f" at {', '.join(chosen)}" if chosen else "")
        )
    if hidden := len(audit.bounds) - len(rows[:most]):
        yield f"and {hidden} more (--bounds, or .bounds)"
