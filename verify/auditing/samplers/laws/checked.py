"""The law of a trace, listed or factored, once real runs have agreed with it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from verify.auditing.samplers.laws import agreement, finite
from verify.auditing.samplers.laws.factored import factored_mechanism, factors_of
from verify.auditing.samplers.laws.rare_runs import require_rare_outputs
from verify.auditing.samplers.outputs import lookalike_note
from verify.auditing.samplers.sampler import Sampler, require_outputs
from verify.auditing.samplers.tracing.marginals import Continuous
from verify.auditing.samplers.tracing.paths import MAX_ENTRIES
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import Trace, traces
from verify.channel.grid import check_size
from verify.channel.mechanism import Mechanism
from verify.checker.audits.uncertainty import NEGLIGIBLE, Uncertainty
from verify.errors import InputError

_FEW = 1 << 14  # entries; above this, a product stays factored if it can
RARE = 1e-11  # an output that no input makes likelier belongs to the tails
_APPROXIMATION = 1e-14  # of a law with draws that are not followed to the last bit


@dataclass(frozen=True)
class TracedLaw:
    mechanism: Mechanism
    notes: list[str]
    check: Callable[[Sampler], None]  # against real runs
    uncertainty: Uncertainty | None = None
    is_factored: bool = False


def finite_law(sampler: Sampler, ideal: bool) -> TracedLaw:
    if isinstance(law := first_law(sampler, ideal), Trace):
        raise Untraceable("it releases real numbers, which no matrix holds")
    return law


def first_law(sampler: Sampler, ideal: bool) -> TracedLaw | Trace:
    """The trace itself, if it has real outputs."""
    refusal = None
    try:
        for found in traces(sampler, ideal):
            try:
                require_rare_outputs(sampler, found)
                if any(isinstance(law, Continuous) for law in found.marginals.laws):
                    return found
                law = _law_of(found, sampler)
            except Untraceable as error:
                refusal = refusal or error
                continue
            law.check(sampler)
            return law
    except Untraceable as error:
        raise refusal or error from None
    raise AssertionError("traces ends by raising")


def _law_of(found: Trace, sampler: Sampler) -> TracedLaw:
    paths = [path for row in found.rows for path in row]
    entries = sum(finite.outputs_of(path, found.marginals) for path in paths)
    if entries > _FEW and any(path.layout is not None for path in paths):
        try:
            factors = factors_of(found)
        except Untraceable:
            if entries > MAX_ENTRIES // 8:
                raise
        else:
            mechanism = factored_mechanism(factors, found, sampler.labels)
            check = partial(agreement.require_factors, factors=factors, marginals=found.marginals)
            rarest = min(min(law.masses.values()) for law in found.marginals.laws)
            is_cut = found.has_tails and float(rarest) <= RARE
            return TracedLaw(
                mechanism, [], check, Uncertainty() if is_cut else None, is_factored=True
            )
    if entries > MAX_ENTRIES:
        raise Untraceable("it has too many outputs to list")
    return _listed_law(found, sampler)


def _listed_law(found: Trace, sampler: Sampler) -> TracedLaw:
    rows = [finite.row_of(found, index) for index in range(len(found.rows))]
    require_outputs(keys := {key for row in rows for key in row.masses})
    try:
        check_size(len(rows), len(keys), "the traced matrix")
    except InputError:
        raise Untraceable("it has too many outputs to list") from None
    error = max(row.error for row in rows) + _APPROXIMATION * found.is_approximate
    if (cut := max(row.cut for row in rows)) + error > NEGLIGIBLE:
        raise Untraceable("too much of its probability lies on branches that cannot be measured")
    mechanism, ordered = finite.as_mechanism(rows, sampler.labels)
    notes = [
        f"It raises {name} on a rare draw, which counts as an output." for name in found.raised
    ]
    notes += filter(None, [lookalike_note(ordered)])
    entries = mechanism.table.floats
    is_uncertain = error or found.has_tails or mechanism.table.is_enclosure
    uncertainty = Uncertainty(error, cut, entries[entries > 0].min()) if is_uncertain else None
    return TracedLaw(mechanism, notes, lambda s: agreement.require_rows(s, rows), uncertainty)
