"""A mechanism on finite alphabets."""

import os
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import DTypeLike, NDArray

from verify.arithmetic import below
from verify.channel import combining
from verify.channel.entries import exponential, parameter
from verify.channel.formats import read_grid
from verify.channel.grid import Grid, grid_of
from verify.channel.labels import Labels, Positions, checked_labels
from verify.channel.measures.epsilon import least_ratio
from verify.channel.measures.measure import Measure
from verify.channel.measures.profile import Profile, Tradeoff, profile, tradeoff
from verify.channel.measures.smooth import kl_contraction
from verify.channel.neighbours import neighbour_pairs
from verify.channel.parameters import hockey_stick_order, pml_ratio
from verify.channel.readings import Layout
from verify.channel.stochastic import stochastic
from verify.channel.table import Table
from verify.channel.writing import write
from verify.model.matrices import columns as by_column
from verify.model.matrices import hockey_stick
from verify.model.matrices.peak import Peak
from verify.results.displayed import Displayed
from verify.results.numbers import to_python
from verify.storage import FilePath

_SMOOTH = ("KL", "chi2", "H2")


class Mechanism(Displayed):
    """A stochastic matrix with one row for each input. Iterating gives rows of Fractions.

    `matrix` is nested sequences, an array, a DataFrame, a dict of rows or a file. A float is the
    decimal that it shows, and a row that misses 1 only by rounding is rescaled: see `notes`.
    `rounding` bounds the entries' relative error, where it is known to exceed a float's.
    """

    table: Table
    inputs: Labels
    outputs: Labels

    def __init__(
        self,
        matrix: Any,
        inputs: Iterable[Any] | None = None,
        outputs: Iterable[Any] | None = None,
        *,
        rounding: float = 0.0,
    ) -> None:
        if isinstance(matrix, str | os.PathLike):
            matrix = read_grid(matrix, "mechanism")
        rows: Labels | None
        columns: Labels | None
        if isinstance(matrix, Mechanism):
            self.table, rows, columns = matrix.table, matrix.inputs, matrix.outputs
        else:
            grid = matrix if isinstance(matrix, Grid) else grid_of(matrix, "the matrix")
            self.table, rows, columns = stochastic(grid), grid.row_labels, grid.column_labels
        if rounding:
            self.table = self.table.with_rounding(rounding)
        self.inputs = checked_labels(rows if inputs is None else inputs, len(self), "inputs")
        labels = columns if outputs is None else outputs
        self.outputs = checked_labels(labels, self.shape[1], "outputs")

    @classmethod
    def load(
        cls, path: FilePath, *, header: bool | None = None, index: bool | None = None
    ) -> "Mechanism":
        """Read a table. `header` and `index` say if a row or a column is labels."""
        return cls(read_grid(path, "mechanism", Layout(header, index)))

    def save(self, path: FilePath) -> None:
        """Write .csv, .tsv, .txt, .json or .npy, with no loss in the entries."""
        write(path, self.table, self.inputs, self.outputs)

    @property
    def shape(self) -> tuple[int, int]:
        return self.table.shape

    @property
    def is_exact(self) -> bool:
        """False if the entries are floats or long decimals, which carry rounding."""
        return not self.table.rounding

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table.notes

    @cached_property
    def rows(self) -> tuple[tuple[fmpq, ...], ...]:
        return tuple(map(self.table.row, range(len(self))))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, position: int) -> tuple[Fraction, ...]:
        return to_python(self.table.row(range(len(self))[position]))

    def __iter__(self) -> Iterator[tuple[Fraction, ...]]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if dtype is not None and np.dtype(dtype) == object:
            return np.array(list(self), dtype=object)
        return np.array(self.table.floats, dtype=dtype, copy=copy is not False)

    def __repr__(self) -> str:
        entries = "exact" if self.is_exact else "rounded"
        return f"<Mechanism: {len(self)} inputs, {self.shape[1]} outputs, {entries} entries>"

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self.inputs)

    def sample(self, x: Any, rng: Any = None, size: Any = None) -> Any:
        """The label of one output for the input x, or an array of `size` of them."""
        generator = rng if hasattr(rng, "choice") else np.random.default_rng(rng)
        row = self.table.floats[self._positions.of_input(x)]
        drawn = generator.choice(len(row), size=size, p=row / row.sum())
        return self.outputs[drawn] if size is None else self._output_array[drawn]

    @cached_property
    def _output_array(self) -> NDArray[Any]:
        plain = set(map(type, self.outputs)) in ({int}, {str}, {float}, {bool})
        return np.array(self.outputs) if plain else np.fromiter(self.outputs, object)

    def measure(self, name: str, peak: Peak) -> Measure:
        return Measure(name, peak, self.inputs, self.outputs)

    def delta(self, eps: Any = 0, *, neighbours: Any = None) -> Measure:
        """The least delta for which the mechanism is (eps, delta)-private."""
        pairs = neighbour_pairs(neighbours, self.inputs)
        return self.measure("delta", hockey_stick.contraction(self.table, exponential(eps), pairs))

    def epsilon(self, delta: Any = 0, *, neighbours: Any = None) -> Measure:
        """The least eps for which the mechanism is (eps, delta)-private."""
        pairs = neighbour_pairs(neighbours, self.inputs)
        ratio = least_ratio(self.table, parameter("delta", delta, high=1), pairs)
        return self.measure("epsilon", ratio.logarithm())

    def pml(self, c: Any = None, *, prior: Any = None) -> Measure:
        """The pointwise maximal leakage, over priors with masses of at least c, or under one."""
        return self.measure("PML", pml_ratio(self.table, self.inputs, c, prior).logarithm())

    def contraction(self, divergence: Any = "TV") -> Measure:
        """The contraction coefficient for "TV", "KL", "chi2", "H2", or E_gamma for a gamma > 0."""
        if isinstance(divergence, str) and divergence in _SMOOTH:
            return self.measure(f"eta_{divergence}", kl_contraction(self.table))
        gamma = hockey_stick_order(divergence)
        name = "eta_TV" if gamma == 1 else "eta"
        return self.measure(name, hockey_stick.contraction(self.table, gamma))

    def curve(self, gamma: Any, t: Any) -> Measure:
        """F_gamma(t): the largest E_gamma between outputs, for inputs at most t apart in it."""
        order, budget = parameter("gamma", gamma, low=1), parameter("t", t, high=1)
        return self.measure("F", hockey_stick.curve(self.table, order, budget))

    def maximal_leakage(self) -> Measure:
        return self.measure("leakage", by_column.sum_of_extremes(self.table, True).logarithm())

    def doeblin(self) -> Measure:
        return self.measure("doeblin", by_column.sum_of_extremes(self.table, False))

    def profile(self, *, neighbours: Any = None) -> Profile:
        """delta as a function of eps, with the arrays `eps` and `delta`."""
        return profile(self.table, neighbour_pairs(neighbours, self.inputs))

    def tradeoff(self, *, neighbours: Any = None) -> Tradeoff:
        """The least type II error for each type I error, with the arrays `alpha` and `beta`."""
        return tradeoff(self.profile(neighbours=neighbours))

    def _combined(self, combine: Any, other: Any, *arguments: Any) -> "Mechanism":
        other = Mechanism(other)
        rounding = self.table.rounding + other.table.rounding
        return Mechanism(combine(self, other, *arguments), rounding=rounding)

    def cascade(self, other: Any) -> "Mechanism":
        """This mechanism, and then the other on its output. Also written K @ L."""
        return self._combined(combining.cascade, other)

    def __matmul__(self, other: Any) -> Any:
        return self.cascade(other) if isinstance(other, Mechanism) else np.asarray(self) @ other

    def product(self, other: Any) -> "Mechanism":
        """Each mechanism on an input of its own. Inputs and outputs are pairs."""
        return self._combined(combining.product, other)

    def joint(self, other: Any) -> "Mechanism":
        """Both mechanisms, independently, on the same input. Outputs are pairs."""
        return self._combined(combining.joint, other)

    def mixture(self, other: Any, weight: Any = "1/2") -> "Mechanism":
        """This mechanism with probability `weight`, and else the other. The choice is hidden."""
        return self._combined(combining.mixture, other, below(parameter("weight", weight, high=1)))
