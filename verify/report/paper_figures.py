"""The papers' figures, with every bound read from the catalogue and every truth recomputed."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from verify import applications
from verify.channel.entries import exact_value
from verify.engine.api import check
from verify.engine.effort import Effort
from verify.engine.settings import as_settings
from verify.engine.sweeps import sweep
from verify.engine.worst import settle_worst_case
from verify.language.reader import read_claim, read_objective
from verify.report import canvas
from verify.report.claim_plots import plot_claim
from verify.theorems.catalogue import THEOREMS

_BY_ID = {theorem.id: theorem for theorem in THEOREMS}
_FIGURE_1: dict[str, Any] = {"eps": "log(6)", "delta": 0.01, "gamma": 2.5}
_DOTS: dict[str, Any] = {"marker": "o", "markersize": 3.5, "linestyle": "none"}
_EPS = r"\varepsilon"
_SEARCH_SECONDS = 0.15
Points = Sequence[dict[str, Any]]


class PaperFigure(NamedTuple):
    title: str
    caption: str
    draw: Callable[[Axes], None]


def _along(name: str, values: Any, **fixed: Any) -> Points:
    return [{name: round(float(value), 6), **fixed} for value in values]


def _stated(entry: str, points: Points, level: str = "") -> list[float]:
    """The right side of a catalogue entry. `level` is the quantity that t or tau stands for."""
    statement = read_claim(_BY_ID[entry].claim, _BY_ID[entry].given, {})
    exact = [{name: exact_value(x, name) for name, x in point.items()} for point in points]
    if level:
        exact = [p | {level: p["t" if "t" in p else "tau"]} for p in exact]
    scopes = map(statement.scope, exact)
    return [float(scope(statement.goals[0].args[1])) for scope in scopes]


def _worst(objective: str, given: Sequence[str], points: Points) -> Any:
    """Lower and upper bounds, as two arrays."""
    rows = sweep(objective, given, points)
    return np.array([(row["lower"], row["upper"]) for row in rows], dtype=float).T


def _searched(objective: str, given: Sequence[str], point: dict[str, Any]) -> Any:
    """Bounds that a search brings closer. A figure has no use for a simple witness."""
    statement = read_objective(objective, given, as_settings(point))
    found = settle_worst_case(statement, Effort(_SEARCH_SECONDS, shrinks=False)).to_dict()
    return np.array([found["lower"], found["upper"]], dtype=float)


def _legend(ax: Axes, series: Sequence[str], styles: dict[str, Any]) -> None:
    """One key for each shade, and one for each kind of line."""
    keys = [Line2D([], [], color=c, label=s) for c, s in zip(canvas.SHADES, series, strict=True)]
    keys += [Line2D([], [], **(s | {"color": canvas.GREY}), label=k) for k, s in styles.items()]
    ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1))


def _contraction(ax: Axes) -> None:
    t = np.linspace(0, 1, 101)
    points, level = _along("t", t, **_FIGURE_1), "E(gamma, P, Q)"
    ax.plot(t, _stated("data-processing", points, level), label="data processing", **canvas.OTHER)
    linear = _stated("linear-contraction", points, level)
    ax.plot(t, linear, label="Proposition 2", color=canvas.SHADES[2], linestyle="-.")
    ax.plot(t, _stated("theorem-1", points, level), label="Theorem 1", **canvas.BOUND)
    truth = _worst("F(gamma, t, K)", ["ldp(eps, delta)"], points)[1]
    ax.plot(t, truth, label="true worst case", **canvas.TRUTH)
    ax.set(xlabel=canvas.math(level), ylabel=canvas.math("E(gamma, KP, KQ)"))
    ax.legend()


def _remark_3(ax: Axes) -> None:
    entry = _BY_ID["remark-3-as-printed"]
    plot_claim(check(entry.claim, entry.given, **_FIGURE_1).evidence, ax, {"t": ("3/14", 0.32)}, {})
    ax.set_ylabel(r"$F_\gamma(t)$ of the BSC")


def _divergence_panel(ax: Axes, name: str, x: Any, series: dict[str, dict[str, Any]]) -> None:
    given = ["ldp(eps, delta)", "TV(P, Q) <= tau", "minp(KP) >= lam", "minp(KQ) >= lam"]
    for index, (colour, fixed) in enumerate(zip(canvas.SHADES, series.values(), strict=True)):
        solved = slice(2 * index, None, 6)  # staggered, so that no bar hides another
        points = _along(name, x, tau=0.25, **fixed)
        ax.plot(x, _stated("corollary-3-corrected", points, "TV(P, Q)"), color=colour)
        ax.plot(x, _stated("comparison-overall", points), color=colour, linestyle="--")
        lower, upper = np.array([_searched("KL(KP, KQ)", given, p) for p in points[solved]]).T
        ax.vlines(x[solved], lower, upper, color=colour)
        ax.plot(x[solved], lower, color=colour, **_DOTS)
    kinds = {"(IV.4)": {"linestyle": "--"}, "Corollary 3": {}, "true worst case": _DOTS}
    ax.set(xlabel=canvas.math(name), ylabel=canvas.math("KL(KP, KQ)"), yscale="log")
    _legend(ax, list(series), kinds)


def _divergence_by_floor(ax: Axes) -> None:
    series = {f"${_EPS} = {eps}$": {"eps": eps, "delta": 0.01} for eps in (1, 2, 3)}
    _divergence_panel(ax, "lam", np.linspace(0.01, 0.25, 37), series)


def _divergence_by_eps(ax: Axes) -> None:
    series = {rf"$\delta = {delta}$": {"delta": delta, "lam": 0.1} for delta in (0.1, 0.2, 0.3)}
    _divergence_panel(ax, "eps", np.linspace(0.1, 3.1, 37), series)


def _cascades(ax: Axes) -> None:
    steps, deltas = range(1, 9), (0.01, 0.1, 0.3)
    for colour, delta in zip(canvas.SHADES, deltas, strict=True):
        points = _along("n", steps, **(_FIGURE_1 | {"delta": delta, "gamma": 1.5}), t=1)
        ax.plot(steps, _stated("proposition-3", points), color=colour)
        truth = _worst("F(gamma, t, K)", ["ldp(eps, delta, steps=n)"], points)[1]
        ax.plot(steps, truth, color=colour, **_DOTS)
    ax.set(xlabel="stages $n$", ylabel=r"$F_\gamma(1)$ of the cascade", yscale="log")
    kinds = {"Proposition 3": {}, "true worst case": _DOTS}
    _legend(ax, [rf"$\delta = {delta}$" for delta in deltas], kinds)


def _dobrushin(ax: Axes, name: str, x: Any, other: str, values: Sequence[float]) -> None:
    for colour, value in zip(canvas.SHADES, values, strict=True):
        points = _along(name, x, **{other: value})
        ax.plot(x, _stated("pml-dobrushin", [p | {"inputs": 5} for p in points]), color=colour)
        truth = _worst("eta_TV(K)", ["pml(eps, c)", "inputs == 5"], points[::8])[1]
        ax.plot(x[::8], truth, color=colour, **_DOTS)
    ax.set(xlabel=canvas.math(name), ylabel=canvas.math("eta_TV(K)"))
    series = [f"{canvas.math(other)[:-1]} = {value}$" for value in values]
    _legend(ax, series, {r"$\Xi$": {}, "true worst case": _DOTS})


def _bayes_risk(ax: Axes) -> None:
    eps = np.linspace(0.15, 2, 40) ** 2
    found = [applications.bayes_risk(users=20, eps=x, delta=1e-4) for x in eps.round(6)]
    truth = [limits.upper for limits in found]
    ax.plot(eps, truth, label="exact risk of the BSC", **canvas.TRUTH)
    for row, label, style in (
        ("hockey_stick", r"bound by $E_\gamma$ information", canvas.BOUND),
        ("mutual_information", "bound by mutual information", canvas.OTHER),
    ):
        ax.plot(eps, np.array([limits[row].paper for limits in found]), label=label, **style)
    ax.set(xlabel=f"${_EPS}$", ylabel="Bayes risk", yscale="log")
    ax.legend()


def _descent(ax: Axes) -> None:
    eps, sizes = np.linspace(1, 4, 25), (0.05, 0.075, 0.1)
    run: dict[str, Any] = {"steps": 100, "lipschitz": 1, "diameter": 1, "sigma": 3, "smoothness": 1}
    for colour, size in zip(canvas.SHADES, sizes, strict=True):
        found = [applications.sgd(**run, step_size=size, eps=x) for x in eps.round(6)]
        ax.plot(eps, [guarantee.delta for guarantee in found], color=colour)
    ax.plot(eps, np.array([guarantee.delta_renyi for guarantee in found]), **canvas.OTHER)
    ax.set(xlabel=f"${_EPS}$", ylabel=r"$\delta$", yscale="log")
    _legend(ax, [rf"$\eta = {size}$" for size in sizes], {"through Rényi DP": canvas.OTHER})


_BARS = "A bar runs from the best witness to the certified upper bound on the true worst case."
FIGURES = [
    PaperFigure(
        "Figure 1 of Nuradha, George and Hirche",
        "ε = log 6, δ = 0.01 and γ = 2.5. The true worst case is Theorem 1's bound throughout.",
        _contraction,
    ),
    PaperFigure(
        "Remark 3's window",
        "From the printed threshold 3/14 up to 3/10, the BSC stays below the bound.",
        _remark_3,
    ),
    PaperFigure(
        "Figure 2(a)",
        f"δ = 0.01, τ = 1/4 and m = λ, with λ a floor on both output distributions. {_BARS}",
        _divergence_by_floor,
    ),
    PaperFigure("Figure 2(b)", f"λ = m = 0.1 and τ = 1/4. {_BARS}", _divergence_by_eps),
    PaperFigure("Cascades", "Proposition 3 at ε = log 6, γ = 1.5 and t = 1.", _cascades),
    PaperFigure(
        "Ξ against ε",
        "The Dobrushin coefficient under (ε, c)-PML for five inputs, from Grosse and others.",
        lambda ax: _dobrushin(ax, "eps", np.linspace(0, 4, 161), "c", (0.2, 0.1, 0.01)),
    ),
    PaperFigure(
        "Ξ against c",
        "For five inputs. As c falls to 0, it tends to tanh(ε/2).",
        lambda ax: _dobrushin(ax, "c", np.linspace(0.001, 0.2, 161), "eps", (1.5, 1, 0.5)),
    ),
    PaperFigure(
        "The Bayes-risk example",
        "A coin of uniform bias, 20 users and δ = 0.0001, with both bounds reconstructed from a "
        "summary of Asoodeh, Diaz and Calmon. The least risk lies between them and the BSC's.",
        _bayes_risk,
    ),
    PaperFigure(
        "Noisy SGD",
        "The direct guarantee for 100 steps of size η, with σ = 3, L = 1 and diameter 1, beside "
        "the one through Rényi DP. Both are reconstructed.",
        _descent,
    ),
]
