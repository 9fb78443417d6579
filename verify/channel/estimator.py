"""Unbiased estimates of the inputs' frequencies, or of sums of them, from a mechanism's reports."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from verify.channel.composite import Structure
from verify.channel.files import as_distribution, as_matrix
from verify.channel.labels import Labels, Positions, factorised, matching
from verify.channel.pooling import pooled_counts, pooled_matrix
from verify.errors import InputError
from verify.model.matrices.entries import Floats
from verify.solvers.estimates import best_estimates
from verify.solvers.floats import floats

# Rounding to decimals gives a singular matrix full rank. Inverting that noise would add variance.
_NOISE = 1e-10, 1e-14


@dataclass(frozen=True, eq=False, repr=False)
class Estimator:
    """Row y of `matrix` is the estimate from the report `outputs[y]`, and reports are averaged.

    It is unbiased whatever the inputs are. Let one user be drawn from the prior for which it is
    tuned. `variances` has each query's mean squared error against that user's own answer.
    `planned_errors` has its standard error against the population's, which is larger.
    """

    matrix: Floats
    outputs: Labels
    variances: Floats
    planned_errors: Floats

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
        for report, count in zip(*_tally(reports, least), strict=True):
            if (y := positions.get(report)) is None:
                raise _no_output(report, self.outputs[0])
            counts[y] += count
        return counts

    def __repr__(self) -> str:
        outputs, queries = self.matrix.shape
        return f"<Estimator: {queries} queries from {outputs} outputs, unbiased>"


def best_estimator(
    mechanism: Floats, inputs: Labels, outputs: Labels, prior: Any, queries: Any
) -> Estimator:
    masses = np.full(len(inputs), 1 / len(inputs)) if prior is None else _prior(prior, inputs)
    answers = np.eye(len(inputs)) if queries is None else _answers(queries, inputs)
    found = (best_estimates(masses, mechanism, answers, noise) for noise in _NOISE)
    if (matrix := next((x for x in found if x is not None), None)) is None:
        raise InputError(
            f"No estimate from this mechanism is unbiased: it has {len(inputs)} inputs and rank "
            f"{np.linalg.matrix_rank(mechanism)}, so different frequencies give the same reports. "
            "Design one for the objective variance(P, K), or estimate fewer queries."
        )
    variances = np.maximum(masses @ (mechanism @ matrix**2 - answers**2), 0)
    of_sampling = masses @ (answers - masses @ answers) ** 2
    return Estimator(matrix, outputs, variances, np.sqrt(variances + of_sampling))


def pooled_estimate(
    structure: Structure, inputs: Labels, reports: Iterable[Any], prior: Any, queries: Any
) -> Floats:
    """For a composite that is too large to write out: from the counts of each coordinate."""
    matrix = best_estimator(pooled_matrix(structure), inputs, (), prior, queries).matrix
    try:
        counts = pooled_counts(structure, *_tally(reports, 1))
    except LookupError as error:
        raise _no_output(error.args[0], structure.label(0)) from None
    return counts @ matrix / counts.sum()


def _no_output(report: Any, example: Any) -> InputError:
    return InputError(
        f"The report {report!r:.40} is not an output of the mechanism. Give each "
        f"user's output by its label, such as {example!r:.40}: as one column, or a dict of counts."
    )


def _prior(value: Any, inputs: Labels) -> Floats:
    prior = as_distribution(value, "prior", inputs)
    return floats(prior.masses)[matching(prior.labels, inputs, "entries of the prior", "inputs")]


def _answers(value: Any, inputs: Labels) -> Floats:
    queries = as_matrix(value, "queries", are_queries=True)
    order = matching(queries.column_labels, inputs, "columns of the queries", "inputs")
    return floats(queries.rows).T[order]


def _tally(reports: Any, least: int) -> tuple[list[Any], Any]:
    """The distinct reports and their counts, from one report for each user or from a mapping."""
    if isinstance(reports, str | bytes) or not isinstance(reports, Iterable):
        raise InputError(
            f"reports = {reports!r:.60} must be a list or an array. Give one output for each user."
        )
    if (name := getattr(reports, "name", None)) in ("count", "proportion"):  # of value_counts()
        raise InputError(
            f"The Series '{name}' may hold counts and not reports. Give "
            "value_counts().to_dict() for counts, or to_numpy() for one report for each user."
        )
    if isinstance(reports, Mapping):
        labels, counts = list(reports), np.array(list(map(_count, reports.values())))
    else:
        labels, places = factorised(reports)
        counts = np.bincount(places)
    if (users := int(counts.sum())) < least:
        raise InputError(f"There are {users} reports. Give at least {least}.")
    return labels, counts


def _count(value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise InputError(f"The count {value!r:.40} must be a whole number of users. Correct it.")
    return int(value)
