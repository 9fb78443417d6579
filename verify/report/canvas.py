"""What all figures share. Series differ in dash and marker as well as colour, so grey will do."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.results.latex import to_latex
from verify.terminal import visible

SIZE = (5.2, 3.5)  # inches
INK, BLUE, RED, GREY = "#1a1a1a", "#1f6fb2", "#c8451b", "#8c8c8c"
SHADES = (INK, BLUE, "#e39a27")  # dark to light
TRUTH: dict[str, Any] = {"color": INK, "linewidth": 1.4, "zorder": 3}
BOUND: dict[str, Any] = {"color": BLUE, "linewidth": 2.6, "linestyle": (0, (2.2, 1.4))}
OTHER: dict[str, Any] = {"color": GREY, "linewidth": 1.4, "linestyle": ":"}
FALSE_REGION: dict[str, Any] = {
    "facecolor": "#f6d9cf",
    "edgecolor": RED,
    "hatch": "///",
    "linewidth": 0,
}
_STYLE: dict[Any, Any] = {
    "font.family": "serif",
    "font.size": 10,
    "mathtext.fontset": "cm",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.edgecolor": "none",
    "legend.framealpha": 0.9,
    "legend.fontsize": 9,
    "hatch.linewidth": 0.5,
    "pdf.fonttype": 42,
    "svg.hashsalt": "privacy-verify",
}
_LONGEST_LABEL = 160  # characters of LaTeX


@contextmanager
def paper_style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE):
        yield


def new_axes(shown: bool = False) -> Axes:
    """Axes on a new figure, which pyplot manages if it is to be shown."""
    make = import_module("matplotlib.pyplot").figure if shown else Figure
    # A first figure sets up the backend, and leaving the style would undo those settings.
    figure = make(figsize=SIZE, layout="constrained")
    with paper_style():
        return figure.add_subplot()


def math(formula: Any, otherwise: str = "value") -> str:
    """A label in mathematical type, unless the formula is too long for one."""
    latex = to_latex(formula)
    return otherwise if len(latex) > _LONGEST_LABEL or r"\begin" in latex else f"${latex}$"


def plain(text: object, longest: int = 24) -> str:
    """Users' text as a label: a dollar sign must not start mathematics."""
    return visible(str(text))[:longest].replace("$", r"\$")


def render(axes: Axes, kind: str) -> bytes:
    stream, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure
    undated = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}[kind]
    logging.getLogger("fontTools.ttLib").setLevel(logging.ERROR)  # it warns of the fonts' dates
    with paper_style():
        figure.savefig(stream, format=kind, dpi=200, metadata=undated)
    return stream.getvalue()
