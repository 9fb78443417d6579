"""Unbiased estimates of the inputs' frequencies, or of sums of them, from a mechanism's reports."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.channel.files import as_distribution, as_matrix
from verify.channel.labels import Labels, Positions, as_label, matching
from verify.errors import InputError
from verify.model.matrices.entries import Floats
from verify.solvers.estimates import best_estimates
from verify.solvers.floats import floats


@dataclass(frozen=True, eq=False, repr=False)
class Estimator:
    """Row y of `matrix` is the estimate from the report `outputs[y]`, and reports are averaged.

    It is unbiased whatever the inputs are. `variances` has each query's mean squared error from
    one report, when the input is drawn from the prior for which they are least.
    """

    matrix: Floats
    outputs: Labels
    variances: Floats

    def __call__(self, reports: Iterable[Any]) -> Floats:
        """The estimates. Being unbiased, a frequency's estimate can be negative."""
        counts = self._counts(reports, 1)
        return counts @ self.matrix / counts.sum()

    def standard_errors(self, reports: Iterable[Any]) -> Floats:
        """Of those estimates, for a population from which the users were drawn at random."""
        counts = self._counts(reports, 2)
        users = counts.sum()
        deviations = self.matrix - counts @ self.matrix / users
        return np.sqrt(counts @ deviations**2 / (users - 1) / users)

    def _counts(self, reports: Iterable[Any], least: int) -> Floats:
        counts, positions = np.zeros(len(self.outputs)), Positions(self.outputs)
        for report, count in _tally(reports):
            if (y := positions.get(report)) is None:
                raise InputError(
                    f"The report {report!r:.40} is not an output of the mechanism. Give each "
                    f"user's output by its label, such as {self.outputs[0]!r:.40}."
                )
            counts[y] += count
        if counts.sum() < least:
            raise InputError(f"There are {counts.sum():.0f} reports. Give at least {least}.")
        return counts

    def __repr__(self) -> str:
        outputs, queries = self.matrix.shape
        return f"<Estimator: {queries} queries from {outputs} outputs, unbiased>"


def best_estimator(
    mechanism: Floats, inputs: Labels, outputs: Labels, prior: Any, queries: Any
) -> Estimator:
    masses = np.full(len(inputs), 1 / len(inputs)) if prior is None else _prior(prior, inputs)
    answers = np.eye(len(inputs)) if queries is None else _answers(queries, inputs)
    if (matrix := best_estimates(masses, mechanism, answers)) is None:
        raise InputError(
            f"No estimate from this mechanism is unbiased: it has {len(inputs)} inputs and rank "
            f"{np.linalg.matrix_rank(mechanism)}, so different frequencies give the same reports. "
            "Design one for the objective variance(P, K), or estimate fewer queries."
        )
    return Estimator(matrix, outputs, np.maximum(masses @ (mechanism @ matrix**2 - answers**2), 0))


def _prior(value: Any, inputs: Labels) -> Floats:
    prior = as_distribution(value, "prior", inputs)
    return floats(prior.masses)[matching(prior.labels, inputs, "entries of the prior", "inputs")]


def _answers(value: Any, inputs: Labels) -> Floats:
    queries = as_matrix(value, "queries")
    order = matching(queries.column_labels, inputs, "columns of the queries", "inputs")
    return floats(queries.rows).T[order]


def _tally(reports: Any) -> Iterable[tuple[Any, int]]:
    if isinstance(reports, str | bytes | dict) or not isinstance(reports, Iterable):
        raise InputError(
            f"reports = {reports!r:.60} must be a list or an array. Give one output for each user."
        )
    values = np.asarray(reports) if hasattr(reports, "__array__") else None
    if values is None or values.ndim != 1 or values.dtype == object:
        return Counter(map(as_label, reports if values is None else values)).items()
    labels, counts = np.unique(values, return_counts=True)
    return zip(labels.tolist(), counts.tolist(), strict=True)
