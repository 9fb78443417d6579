"""Choose the figure for a result."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes

from verify.auditing.matrix import MatrixAudit
from verify.auditing.result import Audit
from verify.auditing.samplers.blackbox.result import SamplerAudit
from verify.channel.measures.curves import Profile, Tradeoff
from verify.channel.mechanism import Mechanism
from verify.engine.derive.result import Derivation
from verify.engine.design.result import Design
from verify.errors import InputError
from verify.report import canvas, mechanism_plots
from verify.report.claim_plots import Along, plot_claim
from verify.report.sampler_plots import plot_black_box, plot_real_outputs
from verify.report.sweep_plots import plot_sweep
from verify.results.claim import ClaimResult
from verify.results.sweep import Sweep
from verify.results.witness import Witness
from verify.results.worst import WorstCase
from verify.theorems.run import Outcome


def plot(
    result: Any, /, ax: Axes | None = None, along: Along | Sequence[str] | str = (), **at: Any
) -> Axes:
    """Draw a result or a mechanism, on `ax` or on a new pyplot figure.

    For a claim, `along` is one name for a curve or two for a map, or a dict that gives each a
    range (start, stop). Keywords fix the other names, which otherwise stay at the witness.
    """
    names = [along] if isinstance(along, str) else along
    ranges = names if isinstance(names, Mapping) else dict.fromkeys(names)
    ax = canvas.new_axes(shown=True) if ax is None else ax
    with canvas.paper_style():
        _draw(result.result if isinstance(result, Outcome) else result, ax, ranges, at)
    return ax


def _draw(result: Any, ax: Axes, along: Along, at: Mapping[str, Any]) -> None:
    if isinstance(result, Derivation) and result.formula is None:
        raise InputError("No formula was derived, so there is none to draw. Draw a sweep instead.")
    if isinstance(result, ClaimResult):
        if along or at or any(question.coordinates for question in result.evidence.questions):
            formula = "derived formula" if isinstance(result, Derivation) else "claimed bound"
            return plot_claim(result.evidence, ax, along, at, formula)
        return mechanism_plots.plot_witness(result.witness, ax)
    if along or at:
        raise InputError("Only a claim is drawn along a name. For a worst case, use a sweep.")
    match result:
        case Sweep():
            plot_sweep(result, ax)
        case Design(mechanism=mechanism) | (Mechanism() as mechanism):
            mechanism_plots.plot_matrix(mechanism, ax)
        case WorstCase(witness=witness) | (Witness() as witness):
            mechanism_plots.plot_witness(witness, ax)
        case MatrixAudit(claim=claim):
            mechanism_plots.plot_profile(result.profile(), ax, claim)
        case Audit():
            plot_real_outputs(result, ax)
        case SamplerAudit():
            plot_black_box(result, ax)
        case Profile():
            mechanism_plots.plot_profile(result, ax)
        case Tradeoff():
            mechanism_plots.plot_tradeoff(result, ax)
        case _:
            raise InputError(
                f"There is no figure for a {type(result).__name__}. Draw a claim, a worst case, "
                "a sweep, a mechanism, or an audit."
            )
    return None
