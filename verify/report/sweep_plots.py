"""A sweep as a curve, or over two names as a heat map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from verify.errors import InputError
from verify.report import canvas
from verify.results.sweep import Sweep


def plot_sweep(sweep: Sweep, ax: Axes) -> None:
    try:
        table = {n: np.array([row.get(n) for row in sweep], dtype=float) for n in sweep.columns}
    except (TypeError, ValueError) as error:
        raise InputError("Only a sweep over single numbers can be drawn.") from error
    lower, upper = table.pop("lower"), table.pop("upper")
    varying = {name: values for name, values in table.items() if len(set(values)) > 1}
    if len(varying) not in (1, 2):
        raise InputError(f"The sweep varies {len(varying)} names, and a figure needs one or two.")
    labels = [canvas.math(name) for name in varying]
    if len(varying) == 2:
        (xs, columns), (ys, rows) = (np.unique(v, return_inverse=True) for v in varying.values())
        grid = np.full((len(ys), len(xs)), np.nan)
        grid[rows, columns] = np.where(np.isnan(upper), lower, upper)
        mesh = ax.pcolormesh(xs, ys, grid, cmap="cividis", rasterized=True)
        ax.figure.colorbar(mesh, ax=ax, label=f"worst {canvas.math(sweep.objective)}")
        if (is_infinite := np.isinf(grid)).any():
            cells = np.where(is_infinite, 1, np.nan)
            ax.pcolormesh(xs, ys, cells, cmap=ListedColormap([canvas.RED]), rasterized=True)
            ax.legend(handles=[Patch(facecolor=canvas.RED, label="no finite bound")], frameon=True)
        ax.set(xlabel=labels[0], ylabel=labels[1])
        return
    (x,) = varying.values()
    x, lower, upper = (values[np.argsort(x)] for values in (x, lower, upper))
    if np.allclose(lower, upper):
        ax.plot(x, upper, **canvas.TRUTH)
    else:
        ax.plot(x, upper, label="certified upper bound", **canvas.OTHER)
        ax.plot(x, lower, label="best witness", **canvas.TRUTH)
        ax.legend()
    ax.set(xlabel=labels[0], ylabel=f"worst {canvas.math(sweep.objective)}", xlim=(x[0], x[-1]))
