import design_by_hand as plain
import numpy as np
import pytest
from flint import fmpq

from verify.arithmetic import INF, Interval, exp
from verify.model.variance import least_variance


def exact(counts):
    return [[fmpq(int(n), int(row.sum())) for n in row] for row in np.atleast_2d(counts)]


@pytest.mark.parametrize(("k", "m", "most"), [(2, 2, 9), (3, 7, 9), (12, 40, 10**15)])
def test_every_arithmetic_agrees_with_least_squares(k, m, most):
    rng = np.random.default_rng(k)
    (p,), rows = exact(rng.integers(1, most, k)), exact(rng.integers(1, most, (k, m)))
    queries = rng.integers(-3, 4, (2, k))
    floats = np.array(p, dtype=float), np.array(rows, dtype=float)
    expected = pytest.approx(plain.variance(*floats, queries))
    found = least_variance(p, rows, [list(map(fmpq, row)) for row in queries.tolist()])
    assert isinstance(found, Interval) == (k == 12)
    assert float(found) == expected
    assert least_variance(*(x.tolist() for x in floats), queries.tolist()) == expected


def test_irrational_entries():
    lie = 1 / (1 + exp(1))
    found = least_variance([fmpq(1, 2)] * 2, [[1 - lie, lie], [lie, 1 - lie]])
    assert found == 2 * exp(1) / (exp(1) - 1) / (exp(1) - 1)


def test_dependent_rows_answer_only_the_queries_that_they_span():
    rows, (p,) = exact([[3, 1], [2, 2], [1, 3]]), exact([1, 1, 1])
    assert least_variance(p, rows) == INF
    assert least_variance(p, rows, [list(map(fmpq, (1, 0, -1)))]) == 4 - fmpq(2, 3)


def test_an_output_that_never_occurs_costs_nothing():
    rows, (p,) = exact([[3, 1, 0], [1, 3, 0], [1, 1, 1]]), exact([1, 1, 0])
    assert least_variance(p, rows) == fmpq(3, 2)
