"""The true worst case against a claimed bound, and the map of where a claim is tight or false."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from verify.arithmetic import Number
from verify.checker.evidence import Evidence
from verify.errors import InputError
from verify.language.evaluate import Scope
from verify.language.parser import parse_expression
from verify.progress import progress
from verify.report import canvas
from verify.report.sections import STATES, Section, drawn, section
from verify.results.latex import to_latex
from verify.results.notation.values import at_a_glance

CURVE_POINTS, MAP_POINTS = 121, 41
MAX_SAMPLES = 20_000
# Ordered by lightness, so that the map reads in grey.
_MAP_COLOURS = {"tight": "#16314f", "slack": "#cfe0ee", "false": canvas.RED, "unknown": "#a9a9a9"}
# Each axis: None, (start, stop) or (start, stop, count).
Along = Mapping[str, Sequence[Any] | None]


def plot_claim(
    evidence: Evidence,
    ax: Axes,
    along: Along,
    at: Mapping[str, Any],
    formula: str = "claimed bound",
) -> None:
    """`formula` is what the legend calls the side that is one."""
    if len(along) > 2:
        raise InputError(f"A figure has one or two axes, not {', '.join(along)}. Drop some.")
    cut = section(evidence, list(along), at)
    ranges = {cut.coordinate(name): span for name, span in along.items()} or {_default(cut): None}
    usual = CURVE_POINTS if len(ranges) == 1 else MAP_POINTS
    counts = {name: span[2] if span and len(span) == 3 else usual for name, span in ranges.items()}
    if not all(isinstance(n, int) and n >= 2 for n in counts.values()) or (
        np.prod(list(counts.values()), dtype=float) > MAX_SAMPLES
    ):
        raise InputError(f"The counts {counts} must be at least 2, and {MAX_SAMPLES} in all.")
    axes = {
        name: cut.values(name, span and span[:2], counts[name]) for name, span in ranges.items()
    }
    if len(axes) == 1:
        is_through = not at and cut.statement is evidence.statement
        _curve(cut, ax, axes, formula, evidence.counterexample if is_through else None)
    else:
        _map(cut, ax, axes)
    held = [f"{_symbol(n)} = {at_a_glance(v, 4)}" for n, v in cut.base.items() if n not in axes]
    ax.set_title("$" + r",\ ".join(held) + "$" if held else "", fontsize=10)


def _symbol(coordinate: str) -> str:
    return to_latex(parse_expression(coordinate))


def _default(cut: Section) -> str:
    """An input divergence if the bound has one, and otherwise its last continuous parameter."""
    levels = [level.text for level in cut.question.levels if level.op != "minp"]
    continuous = [name for name in cut.base if name not in cut.statement.integers]
    preferred = [name for name in ("t", "tau", "eps") if name in continuous]
    return (levels or preferred or continuous[::-1] or list(cut.base))[0]


def _curve(
    cut: Section,
    ax: Axes,
    axes: Mapping[str, list[Number]],
    formula: str,
    counterexample: Scope | None,
) -> None:
    ((name, values),), question = axes.items(), cut.question
    if values[0] <= cut.base[name] <= values[-1]:  # a counterexample's window may be narrow
        values = sorted([*values, cut.base[name]])
    samples = []
    with progress("figure", len(values)) as advance:
        for value in values:
            samples.append(cut.sample({name: value}))
            advance(1)
    x = np.array([float(value) for value in values])
    reached, upper, bound = np.array([sample[:3] for sample in samples]).T
    assert question.larger
    quantity = question.smaller
    dots: dict[str, Any] = {"marker": "o", "markersize": 3} if len(x) < 40 else {}
    if question.larger.objects and not quantity.objects:  # the formula is on the smaller side
        quantity, reached, upper, bound = question.larger, bound, bound, upper
    truth = "worst case" if question.targets else "true value"
    ax.plot(x, bound, label=formula, **canvas.BOUND)
    if np.isfinite(upper).any() and not np.allclose(reached, upper, equal_nan=True):
        ax.plot(x, upper, label="certified upper bound", **canvas.OTHER)
        truth = "best witness"
    if np.isfinite(reached).any():
        ax.plot(x, reached, label=truth, **canvas.TRUTH, **dots)
    is_false = np.array([sample.state == "false" for sample in samples])
    _mark_false(ax, x, is_false)
    if counterexample and not is_false.any():  # only the search found it
        place = drawn(counterexample(parse_expression(name))), drawn(counterexample(quantity))
        ax.plot(*place, "X", color=canvas.RED, label="counterexample", clip_on=False)
    ax.set(xlabel=f"${_symbol(name)}$", ylabel=canvas.math(quantity), xlim=(x.min(), x.max()))
    ax.legend()


def _mark_false(ax: Axes, x: Any, is_false: Any) -> None:
    if not is_false.any():
        return
    edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
    changes = np.flatnonzero(np.diff(np.concatenate([[0], is_false, [0]])))
    for index, (start, stop) in enumerate(changes.reshape(-1, 2)):
        label = None if index else "claim is false"
        ax.axvspan(edges[start], edges[stop], label=label, zorder=0, **canvas.FALSE_REGION)


def _map(cut: Section, ax: Axes, axes: Mapping[str, list[Number]]) -> None:
    (across, xs), (up, ys) = axes.items()
    states = np.full((len(ys), len(xs)), np.nan)
    with progress("figure", states.size) as advance:
        for i, j in np.ndindex(states.shape):
            state = cut.sample({across: xs[j], up: ys[i]}).state
            states[i, j] = STATES.index(state) if state else np.nan
            advance(1)
    colours = ListedColormap([_MAP_COLOURS[state] for state in STATES])
    x, y = ([float(value) for value in values] for values in (xs, ys))
    ax.pcolormesh(x, y, states, cmap=colours, vmin=-0.5, vmax=len(STATES) - 0.5, rasterized=True)
    shown = [state for index, state in enumerate(STATES) if (states == index).any()]
    keys = [Patch(facecolor=_MAP_COLOURS[state], label=state) for state in shown]
    if np.isnan(states).any():
        keys.append(Patch(facecolor="white", edgecolor=canvas.GREY, label="not allowed"))
    ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set(xlabel=f"${_symbol(across)}$", ylabel=f"${_symbol(up)}$")
