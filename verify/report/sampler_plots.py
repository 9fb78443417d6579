"""Figures of samplers that have no matrix: real outputs, and black boxes."""

import math

import numpy as np
from flint import fmpq
from matplotlib.axes import Axes

from verify.arithmetic.binary import exactly
from verify.auditing.result import Audit
from verify.auditing.samplers.blackbox.result import SamplerAudit
from verify.checker.audits.giveaway import Giveaway
from verify.errors import InputError
from verify.report import canvas
from verify.report.mechanism_plots import finish_profile

_POINTS = 41
_LEAST_DELTA, _WIDEST = fmpq(1, 1000), 20.0  # where the axis of eps ends, if no ratio bounds it


def plot_real_outputs(audit: Audit, ax: Axes) -> None:
    """The privacy profile. Floats that give the input away keep delta high at every eps."""
    ideal = audit.ideal if isinstance(audit.claim.law, Giveaway) else audit
    ends = [] if audit.claim.eps is None else [float(audit.claim.eps)]
    if ideal is not None:
        ends += [min(math.log(float(ideal.claim.law.least_ratio(_LEAST_DELTA).high)), _WIDEST)]
    eps = np.linspace(0, 1.2 * max(ends, default=0) or 1, _POINTS)
    low = np.full(_POINTS, 0 if ideal is audit else float(audit.delta.peak.low))
    if ideal is not audit:
        ax.plot(eps, low, label=r"floats: $\delta$ is at least", color=canvas.RED, clip_on=False)
    if ideal is not None:
        peaks = [ideal.claim.law.excess(exactly(math.exp(x))) for x in eps]
        lower, upper = np.array([(float(peak.low), float(peak.high)) for peak in peaks]).T
        label = r"least $\delta$" if ideal is audit else r"real numbers: least $\delta$"
        if np.allclose(lower, upper):
            ax.plot(eps, upper, label=label, **canvas.TRUTH)
        else:
            ax.plot(eps, upper, label=f"{label}, upper bound", **canvas.TRUTH)
            ax.plot(eps, lower, label=f"{label}, lower bound", **canvas.OTHER)
        low = np.maximum(low, lower)
    finish_profile(ax, eps, low, audit.claim)


def plot_black_box(audit: SamplerAudit, ax: Axes) -> None:
    """The lower bound on eps as the draws came in. Its confidence holds at all times together."""
    if audit.is_dependent:
        raise InputError("The calls are not independent, so there is no bound to draw.")
    draws, bounds = np.array([*audit.history, (audit.samples, audit.epsilon)]).T
    draws, bounds = np.append(draws[0] / 2, draws), np.append(0, bounds)
    ax.fill_between(draws, bounds, step="post", label="ruled out", **canvas.FALSE_REGION)
    label = rf"lower bound, $\alpha =$ {canvas.math(audit.alpha)}"
    ax.step(draws, bounds, where="post", label=label, **canvas.TRUTH)
    ax.plot(draws[-1], bounds[-1], "o", color=canvas.INK, markersize=4)
    eps, delta = audit.claimed
    if eps is not None:
        ax.axhline(eps, label="claim", **canvas.BOUND)
    if audit.assurance:
        shown, rare, _ = audit.assurance
        label = rf"shown at $\delta =$ {canvas.math(float(f'{rare:.2g}'))}"
        ax.plot(draws[-1], shown, "v", color=canvas.BLUE, label=label)
    at = rf" at $\delta =$ {canvas.math(delta)}" if delta else ""
    ax.set(xscale="log", xlabel="draws", ylabel=rf"$\varepsilon${at}", ylim=(0, None))
    ax.legend(loc="lower right")
