"""A mechanism on finite alphabets."""

import os
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from verify.arithmetic import below
from verify.channel import combining
from verify.channel.composite import Independent, PublicChoice, Whole
from verify.channel.conditional import Conditional
from verify.channel.entries import exponential, parameter
from verify.channel.estimator import Estimator, best_estimator, pooled_estimate
from verify.channel.formats import read_grid
from verify.channel.grid import Grid, grid_of, is_sequence
from verify.channel.labels import Labels, checked_labels
from verify.channel.measures.contraction import contraction, curve
from verify.channel.measures.curves import Profile, Tradeoff, tradeoff
from verify.channel.measures.epsilon import least_ratio
from verify.channel.measures.extremes import sum_of_extremes
from verify.channel.measures.factored import factored_kl_contraction
from verify.channel.measures.measure import Measure
from verify.channel.measures.profile import profile
from verify.channel.neighbours import neighbour_pairs
from verify.channel.parameters import hockey_stick_order, leakage
from verify.channel.readings import Layout
from verify.channel.stochastic import stochastic
from verify.channel.table import Table
from verify.channel.writing import write
from verify.channel.written_out import factored_pairs
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.errors import InputError
from verify.model.matrices.entries import Indices
from verify.model.matrices.peak import Peak
from verify.model.smooth import large_kl_contraction
from verify.storage import FilePath

MAX_PARTS = 1 << 16
_SMOOTH = ("KL", "chi2", "H2")


class Mechanism(Conditional):
    """A stochastic matrix with one row for each input. Iterating gives rows of Fractions.

    `matrix` is nested sequences, an array, a DataFrame, a dict of rows or a file. A float is the
    decimal that it shows, and a row that misses 1 only by rounding is rescaled: see `notes`.
    `rounding` bounds the entries' relative error, where it is known to exceed a float's.
    """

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
        if isinstance(matrix, Mechanism) and outputs is None and not rounding:
            self.structure, self._known, rows = matrix.structure, matrix._known, matrix.inputs
        else:
            table, rows, columns = _table_and_labels(matrix)
            labels = checked_labels(
                columns if outputs is None else outputs, table.shape[1], "outputs"
            )
            self.structure = Whole(table.with_rounding(rounding) if rounding else table, labels)
        self.inputs = checked_labels(
            rows if inputs is None else inputs, self.structure.inputs, "inputs"
        )

    @staticmethod
    def _built(structure: Independent | PublicChoice, inputs: Any) -> "Mechanism":
        mechanism = Mechanism.__new__(Mechanism)
        mechanism.inputs = checked_labels(inputs, structure.inputs, "inputs")
        mechanism.structure = structure
        return mechanism

    @staticmethod
    def independent(factors: Any, codes: Any = None, inputs: Any = None) -> "Mechanism":
        """All the factors at once, each with its own randomness. Outputs are tuples.

        Every factor gets the same input, unless `codes` is given: input x then uses row
        codes[x][j] of factor j, so a factor needs only its distinct rows. Unary encoding is
        independent([flip] * 1000, numpy.eye(1000)).
        """
        parts = _mechanisms(factors, "factors")
        if codes is None:
            rows = combining.shared_inputs([part.inputs for part in parts])
            inputs = parts[0].inputs if inputs is None else inputs
        else:
            rows = combining.checked_codes(codes, [p.structure.inputs for p in parts])
        return Mechanism._built(Independent(tuple(p.structure for p in parts), rows), inputs)

    @staticmethod
    def public_choice(choices: Any, weights: Any = None, inputs: Any = None) -> "Mechanism":
        """Draw one of the mechanisms, whatever the input, and release (its key, its output).

        `choices` is a list or a dict, as of one mechanism for each cohort or hash function.
        `weights` are their probabilities in that order, and are equal by default.
        """
        keys = tuple(choices) if isinstance(choices, Mapping) else None
        parts = _mechanisms(choices.values() if keys else choices, "choices")
        choice = Whole(*combining.choice(weights, keys, len(parts)))
        rows = combining.shared_inputs([part.inputs for part in parts])
        structure = PublicChoice(tuple(part.structure for part in parts), rows, choice)
        return Mechanism._built(structure, parts[0].inputs if inputs is None else inputs)

    @classmethod
    def load(
        cls, path: FilePath, *, header: bool | None = None, index: bool | None = None
    ) -> "Mechanism":
        """Read a table. `header` and `index` say if a row or a column is labels."""
        return cls(read_grid(path, "mechanism", Layout(header, index)))

    def save(self, path: FilePath) -> None:
        """Write .csv, .tsv, .txt, .json or .npy, with no loss in the entries."""
        write(path, self.table, self.inputs, self.labels)

    def estimator(self, prior: Any = None, queries: Any = None) -> Estimator:
        """The unbiased estimator of least variance for inputs drawn from the prior.

        By default the prior is uniform, and the frequencies of the inputs are estimated.
        `queries` has a row for each weighted sum of them that is to be estimated instead.
        """
        return best_estimator(self.table.floats, self.inputs, self.labels, prior, queries)

    def estimate(self, reports: Iterable[Any], prior: Any = None, queries: Any = None) -> Any:
        """Unbiased frequencies of the inputs, as an array, from one output for each user."""
        if not self.is_listed:
            return pooled_estimate(self.structure, self.inputs, reports, prior, queries)
        return self.estimator(prior, queries)(reports)

    def measure(self, name: str, peak: Peak) -> Measure:
        return Measure(name, peak, self.inputs, self.structure)

    def between(self, pairs: Indices | None) -> MatrixPairs | FactoredPairs:
        """The law under those pairs of inputs, or under all, in the form that is quicker."""
        key = None if pairs is None else pairs.tobytes()
        if self._known.get("pairs", ("none",))[0] != key:
            found = factored_pairs(self.structure, len(self), pairs)
            self._known["pairs"] = key, found or MatrixPairs(self.table, pairs)
        return self._known["pairs"][1]

    def _neighbours(self, relation: Any) -> MatrixPairs | FactoredPairs:
        return self.between(neighbour_pairs(relation, self.inputs))

    def delta(self, eps: Any = 0, *, neighbours: Any = None) -> Measure:
        """The least delta for which the mechanism is (eps, delta)-private."""
        gamma = exponential(eps)
        return self.measure("delta", self._neighbours(neighbours).excess(gamma))

    def epsilon(self, delta: Any = 0, *, neighbours: Any = None) -> Measure:
        """The least eps for which the mechanism is (eps, delta)-private."""
        leak = parameter("delta", delta, high=1)
        ratio = least_ratio(self._neighbours(neighbours), leak)
        return self.measure("epsilon", ratio.logarithm())

    def pml(self, c: Any = None, *, prior: Any = None) -> Measure:
        """The pointwise maximal leakage, over priors with masses of at least c, or under one."""
        return self.measure("PML", leakage(self.table, self.inputs, c, prior).ratio().logarithm())

    def contraction(self, divergence: Any = "TV") -> Measure:
        """The contraction coefficient for "TV", "KL", "chi2", "H2", or E_gamma for a gamma > 0."""
        if isinstance(divergence, str) and divergence in _SMOOTH:
            peak = None if self.is_listed else factored_kl_contraction(self.between(None))
            return self.measure(f"eta_{divergence}", peak or large_kl_contraction(self.table))
        gamma = hockey_stick_order(divergence)
        name = "eta_TV" if gamma == 1 else "eta"
        return self.measure(name, contraction(self.between(None), gamma))

    def curve(self, gamma: Any, t: Any) -> Measure:
        """F_gamma(t): the largest E_gamma between outputs, for inputs at most t apart in it."""
        order, budget = parameter("gamma", gamma, low=1), parameter("t", t, high=1)
        return self.measure("F", curve(self.between(None), order, budget))

    def maximal_leakage(self) -> Measure:
        return self.measure("leakage", sum_of_extremes(self.table, True).logarithm())

    def capacity(self) -> Measure:
        """The most mutual information, in nats, with a `prior` that reaches it."""
        from verify.channel.measures.capacity import capacity

        return capacity(self.table, self.inputs, self.structure)

    def doeblin(self) -> Measure:
        return self.measure("doeblin", sum_of_extremes(self.table, False))

    def profile(self, *, neighbours: Any = None) -> Profile:
        """delta as a function of eps, with the arrays `eps` and `delta`."""
        return profile(self._neighbours(neighbours))

    def tradeoff(self, *, neighbours: Any = None) -> Tradeoff:
        """The least type II error for each type I error, with the arrays `alpha` and `beta`."""
        return tradeoff(self.profile(neighbours=neighbours))

    def _combined(self, combine: Any, other: Any, *arguments: Any) -> "Mechanism":
        other = Mechanism(other)
        rounding = self.structure.rounding + other.structure.rounding
        combined = Mechanism(combine(self, other, *arguments), rounding=rounding)
        combined.table.is_enclosure = self.structure.is_enclosure or other.structure.is_enclosure
        return combined

    def cascade(self, other: Any) -> "Mechanism":
        """This mechanism, and then the other on its output. Also written K @ L."""
        return self._combined(combining.cascade, other)

    def __matmul__(self, other: Any) -> Any:
        return self.cascade(other) if isinstance(other, Mechanism) else np.asarray(self) @ other

    def product(self, other: Any) -> "Mechanism":
        """Each mechanism on an input of its own. Inputs and outputs are pairs."""
        other = Mechanism(other)
        inputs, rows = combining.paired(self.inputs, other.inputs)
        return self._built(Independent((self.structure, other.structure), rows), inputs)

    def joint(self, other: Any) -> "Mechanism":
        """Both mechanisms, independently, on the same input. Outputs are pairs."""
        return self.independent([self, other])

    def mixture(self, other: Any, weight: Any = "1/2") -> "Mechanism":
        """This mechanism with probability `weight`, and else the other. The choice is hidden."""
        return self._combined(combining.mixture, other, below(parameter("weight", weight, high=1)))


def _table_and_labels(matrix: Any) -> tuple[Table, Labels | None, Labels | None]:
    if isinstance(matrix, Mechanism):
        return matrix.table, matrix.inputs, matrix.labels
    grid = matrix if isinstance(matrix, Grid) else grid_of(matrix, "the matrix")
    return stochastic(grid), grid.row_labels, grid.column_labels


def _mechanisms(values: Any, name: str) -> list[Mechanism]:
    """A matrix that repeats is read once."""
    is_list = is_sequence(values) and not isinstance(values, Mechanism)
    if len(given := list(islice(values, MAX_PARTS + 1)) if is_list else []) > MAX_PARTS:
        raise InputError(f"There are more {name} than the limit of {MAX_PARTS:,}. Use fewer.")
    if not given:
        raise InputError(
            f"{name} = {values!r:.60} must be a list of mechanisms. Give at least one."
        )
    distinct = {id(value): value for value in given}
    read = {key: x if isinstance(x, Mechanism) else Mechanism(x) for key, x in distinct.items()}
    return [read[id(value)] for value in given]
