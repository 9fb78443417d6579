"""Figures of one mechanism: its matrix, its privacy profile and its trade-off curve."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis

from verify.auditing.claim import PrivacyClaim
from verify.channel.measures.curves import Profile, Tradeoff
from verify.channel.mechanism import Mechanism
from verify.errors import InputError
from verify.model.matrices.entries import Floats
from verify.report import canvas
from verify.results.numbers import brief
from verify.results.witness import Witness

_LABELLED = 24  # rows or columns
_ANNOTATED = 8


def plot_matrix(mechanism: Mechanism, ax: Axes) -> None:
    entries = np.asarray(mechanism)
    is_small = max(entries.shape) <= _ANNOTATED
    image = ax.imshow(entries, cmap="Blues", vmin=0, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=r"$K(y \mid x)$")
    _label(ax.xaxis, mechanism.outputs)
    _label(ax.yaxis, mechanism.inputs)
    ax.set(xlabel="output $y$", ylabel="input $x$")
    ax.spines[:].set_visible(True)
    for x, y in np.ndindex(entries.shape) if is_small else ():
        exact = brief(mechanism.rows[x][y])
        text = exact if len(exact) <= 28 // entries.shape[1] else f"{entries[x, y]:.2g}"
        colour = "white" if entries[x, y] > 0.55 * entries.max() else canvas.INK
        ax.text(y, x, text, ha="center", va="center", color=colour, fontsize=9)


def _label(axis: Axis, labels: Sequence[Any]) -> None:
    if len(labels) <= _LABELLED:
        texts = list(map(canvas.plain, labels))
        crowded = isinstance(axis, XAxis) and sum(map(len, texts)) > 30
        axis.set_ticks(range(len(texts)), texts, rotation=90 if crowded else 0)


def plot_witness(witness: Witness | None, ax: Axes) -> None:
    if witness is None or not witness.instance.mechanisms:
        raise InputError("The result has no mechanism to draw. Plot it along a parameter.")
    counts = witness.counts or ()
    labels = [f"row {i} (×{count})" for i, count in enumerate(counts, start=1)] or None
    matrix = getattr(witness, next(iter(witness.instance.mechanisms)))
    rows = [[x if hasattr(x, "denominator") else float(x) for x in row] for row in matrix]
    plot_matrix(Mechanism(rows, labels), ax)
    ax.set_title(canvas.plain(witness.name or "", 60), fontsize=10)


def plot_profile(profile: Profile, ax: Axes, claim: PrivacyClaim | None = None) -> None:
    ax.plot(profile.eps, profile.delta, label=r"least $\delta$", **canvas.TRUTH)
    finish_profile(ax, profile.eps, profile.delta, claim)


def finish_profile(ax: Axes, eps: Floats, delta: Floats, claim: PrivacyClaim | None) -> None:
    """Shade what is under a profile, and mark the claim."""
    ax.fill_between(eps, delta, label="not private", **canvas.FALSE_REGION)
    if claim and claim.eps is not None and not claim.is_pml:
        point = float(claim.eps), float(claim.delta)
        ax.plot(*point, "o", color=canvas.BLUE, label="claim", clip_on=False, zorder=4)
    ax.set(xlabel=r"$\varepsilon$", ylabel=r"$\delta$", xlim=(0, None), ylim=(0, None))
    ax.legend()


def plot_tradeoff(curve: Tradeoff, ax: Axes) -> None:
    ax.plot(curve.alpha, curve.beta, label="best test", **canvas.TRUTH)
    ax.plot([0, 1], [1, 0], label="guessing", **canvas.OTHER)
    ax.set(
        xlabel=r"type I error $\alpha$", ylabel=r"type II error $\beta$", xlim=(0, 1), ylim=(0, 1)
    )
    ax.legend()
