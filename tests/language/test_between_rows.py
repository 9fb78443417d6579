"""Screening the pairs of rows gives what evaluating every pair gives."""

from itertools import product

import numpy as np
import pytest
from flint import fmpq

import verify
from verify.arithmetic import above, below, is_infinite, maximum
from verify.language.classes import template
from verify.language.evaluate import Scope
from verify.model import least_parameters
from verify.model.instance import Instance
from verify.model.matrices import ceilings
from verify.model.renyi import max_divergence, renyi


def exact(weights):
    return [tuple(fmpq(w, sum(row)) for w in row) for row in weights]


def drawn(seed, spread, inputs=7, outputs=6):
    logs = np.random.default_rng(seed).uniform(0, spread, (inputs, outputs))
    return exact([[int(x) for x in row] for row in 1e6 * np.exp(logs)])


MATRICES = {
    "flat": drawn(0, 0.01),
    "usual": drawn(1, 2),
    "steep": drawn(2, 60),
    "with zeros": exact([[x % 3, 1, x, 0] for x in range(7)]),
    "an unused output": exact([[1 + x % 3, 0, 9 - x] for x in range(7)]),
    "circulant": exact([[1 + (y - x) % 16 for y in range(16)] for x in range(16)]),
}


@pytest.mark.parametrize("kind", MATRICES)
@pytest.mark.parametrize(
    "measure",
    [
        "KL(B, A)",
        "Renyi(7/3, A, B)",
        "Renyi(1/2, A, B)",
        "Dmax(A, B) + Dmax(B, A)",
        "Dmax(A, B, 1/10) + KL(A, B)",
        "Dmax(B, A, 1/10)",
        "chi2(A, B)",
        "H2(A, B)",
        "TV(A, B) - minp(A)",
    ],
)
def test_the_largest_value_is_that_of_all_pairs(measure, kind):
    rows, node = MATRICES[kind], template(f"between_rows({measure}, K)")
    scope = Scope({}, Instance({"K": rows}))
    value = scope.argument("of two rows", node.args[0])
    expected = maximum(*(below(value(*pair)) for pair in product(rows, repeat=2)))
    assert float(scope(node)) == pytest.approx(float(expected), rel=1e-14, abs=0)


@pytest.mark.parametrize("spread", [0.01, 2, 60, 200])
@pytest.mark.parametrize(
    ("ceiling", "definition"),
    [
        (ceilings.max_divergence, max_divergence),
        (lambda rows: ceilings.renyi(rows, 5), lambda p, q: renyi(fmpq(5), p, q)),
        (
            lambda rows: ceilings.smooth_max_divergence(rows, 0.25),
            lambda p, q: max_divergence(p, q, fmpq(1, 4)),
        ),
        (ceilings.concentration, least_parameters.concentration),
        (ceilings.gaussian_shift, least_parameters.gaussian_shift),
    ],
)
@pytest.mark.parametrize("outputs", [2, 12])
def test_a_ceiling_is_above_every_pair(ceiling, definition, spread, outputs):
    rows = drawn(3, spread, inputs=4, outputs=outputs)
    with np.errstate(all="ignore"):
        found = ceiling(np.array(rows, dtype=float))
    for x, z in product(range(4), repeat=2):
        value = definition(rows[x], rows[z])
        assert not is_infinite(value)
        assert float(above(value)) <= found[x, z]


@pytest.mark.parametrize("against", ["rdp(2, {})", "zcdp({})", "gdp({})", "bounded_range({})"])
def test_the_least_level_of_many_inputs_is_sharp(against):
    rows = drawn(4, 1, inputs=30, outputs=30)
    least = float(verify.audit(rows, against=against.format("level")).least)
    assert verify.audit(rows, against=against.format(least * (1 - 1e-9))).verdict == "refuted"
