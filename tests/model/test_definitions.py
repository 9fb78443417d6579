"""A user's own f, the contraction coefficients of one mechanism, floats, and the rays."""

import math
from itertools import pairwise

import numpy as np
import pytest
from flint import fmpq
from scipy.integrate import quad
from scipy.optimize import minimize_scalar

import verify
from verify.errors import InputError
from verify.language.evaluate import Scope
from verify.language.parser import parse_expression
from verify.model import divergences, generator, smooth
from verify.model.instance import Instance
from verify.reductions import terms


def f_of(text):
    return terms.generator(parse_expression(text), Scope({}))


def evaluate(text, p, q):
    lift = float if isinstance(p[0], float) else None
    return Scope({}, Instance({"P": p, "Q": q}), lift)(parse_expression(text))


@pytest.mark.parametrize(
    ("f", "at_zero", "slope"),
    [
        ("x*log(x)", 0, math.inf),
        ("-log(x)", math.inf, 0),
        ("x*log(x) - (x + 1)*log((x + 1)/2)", math.log(2), math.log(2)),
        ("abs(x - 1)/2", 0.5, 0.5),
        ("max(x - 1e40, 0)", 0, 1),
        ("x^(1 + 1e-9) - 1", -1, math.inf),
        ("1 - x^1e-15", 1, 0),
        ("log(1 + exp(x))", math.log(2), 1),
    ],
)
def test_limits(f, at_zero, slope):
    ends = [generator.generated_term(f_of(f), fmpq(p), fmpq(1 - p)) for p in (0, 1)]
    assert list(map(float, ends)) == pytest.approx([at_zero, slope])
    assert generator.is_convex(f_of(f))


@pytest.mark.parametrize(
    "f",
    ["x*log(x)^2", "1/(x - 7/9)^2", "-abs(x - 1)", "x^2 - abs(x - 1000)", "min(x^2, 1e9*x)",
     "x^2 - 1e-30*x^3", "x^4 - log(9)*x^3 + x^2", "max(1 - x, -5)^2", "ceil(x)", "x^1e21"],
)  # fmt: skip
def test_convexity_is_never_assumed(f):
    assert not generator.is_convex(f_of(f))


def test_operator_convexity():
    listed = ["x*log(x)", "(x - 1)^2/(x + 3)", "(x - 1)*log(x)", "1/x - 1", "x*log(2*x/(x + 1))"]
    others = ["x^3 - 1", "x^-2 - 1", "abs(x - 1)", "exp(x) - e", "x - 1", "x*log(x) + x^3"]
    assert [f for f in listed + others if generator.is_operator_convex(f_of(f))] == listed


@pytest.mark.parametrize(
    ("f", "complaint"),
    [("sqrt(x)", "is not convex"), ("log(x - 1)", "no finite value"), ("y^2", "must mention x")],
)
def test_a_bad_f_is_refused(f, complaint):
    with pytest.raises(InputError, match=complaint):
        verify.worst_case(f"Df({f}, KP, KQ)", "ldp(1, 0)")


def test_an_f_that_is_not_certainly_convex_gets_no_upper_bound():
    found = verify.worst_case("Df(x^2 - abs(x - 1000), KP, KQ)", "ldp(1, 0)", seconds=0.1)
    assert found.upper is None


def test_a_parameter_that_makes_f_concave_is_found():
    claim = "Df(x^a - 1, KP, KQ) <= Df(x^a - 1, P, Q)"
    assert verify.check(claim, "0 < a <= 2").verdict == "refuted"


def test_the_integral_over_hockey_sticks():
    """(II.10) of Nuradha, George and Hirche, by quadrature, for f = x^3 - 1 on five letters."""
    p, q = np.random.default_rng(0).dirichlet([3] * 5, 2).tolist()

    def integrand(g):
        return (
            6 * g * divergences.hockey_stick(g, p, q) + 6 * divergences.hockey_stick(g, q, p) / g**4
        )

    kinks = sorted([1, *(max(x / y, y / x) for x, y in zip(p, q, strict=True))])
    integral = sum(quad(integrand, *ends)[0] for ends in pairwise(kinks))
    assert evaluate("Df(x^3 - 1, P, Q)", p, q) == pytest.approx(integral)


@pytest.mark.parametrize("word", ["KL(", "H2(", "JS(", "chi2(", "Renyi(3, ", "Renyi(1/2, "])
@pytest.mark.parametrize("gap", [2.0**-3, 2.0**-12, 2.0**-30])
def test_floats_keep_their_digits_for_nearly_equal_pairs(word, gap):
    p, q = [0.125, 0.875], [0.125 + gap, 0.875 - gap]
    exact = [[fmpq(*x.as_integer_ratio()) for x in masses] for masses in (p, q)]
    expected = float(evaluate(f"{word}P, Q)", *exact))
    assert evaluate(f"{word}P, Q)", p, q) == pytest.approx(expected, rel=1e-10, abs=0)


def test_a_subnormal_mass_is_not_zero():
    assert divergences.kl([0.5, 0.5], [1.0, 2.0**-1070]) == pytest.approx(370.140594)


@pytest.mark.parametrize("seed", range(12))
def test_kl_contraction_is_the_top_singular_value_at_the_best_input(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 6, (2, 2 + seed)) ** 3 + np.eye(2, 2 + seed, dtype=int)
    counts = counts[:, counts.any(0)]
    rows = counts / counts.sum(1, keepdims=True)

    def correlation(beta):
        prior = np.array([beta, 1 - beta])
        return np.linalg.svd(np.sqrt(prior)[:, None] * rows / np.sqrt(prior @ rows))[1][1] ** 2

    best = minimize_scalar(lambda b: -correlation(b), bounds=(0, 1), options={"xatol": 1e-12})
    span = smooth.kl_contraction([[fmpq(int(n), int(row.sum())) for n in row] for row in counts])
    assert 0 <= span.high - span.low < fmpq(1, 10**50)
    assert float(span) == pytest.approx(-best.fun, abs=1e-7)
    assert smooth.kl_contraction(rows.tolist()) == pytest.approx(float(span), abs=1e-13)


@pytest.mark.parametrize(("f", "low", "high"), [("-log(x)", 0.25, 0.25), ("abs(x - 1)", 0.5, 0.5)])
def test_eta_f_of_a_bsc(f, low, high):
    span = smooth.f_contraction(f_of(f), [[fmpq(3, 4), fmpq(1, 4)], [fmpq(1, 4), fmpq(3, 4)]])
    assert (float(span.low), float(span.high)) == (low, high)
