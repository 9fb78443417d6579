import math

import numpy as np
import pytest
from flint import fmpq
from scipy.special import rel_entr

import verify
from verify.language.evaluate import Scope
from verify.language.parser import parse, parse_expression


def test_typeset_symbols_are_read_as_their_names():
    assert parse("χ²(KP‖KQ) ≤ ε·τ² − γ₁") == parse("chi2(KP, KQ) <= eps*tau**2 - gamma1")


P, Q = np.array([0.5, 0.3, 0.2, 0]), np.array([0.1, 0.3, 0.4, 0.2])
PAIR = "[.5, .3, .2, 0], [.1, .3, .4, .2]"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (f"TV({PAIR})", abs(P - Q).sum() / 2),
        (f"E(2, {PAIR})", 0.3),
        (f"KL({PAIR})", rel_entr(P, Q).sum()),
        (f"chi2({PAIR})", ((P - Q) ** 2 / Q).sum()),
        (f"H2({PAIR})", ((P**0.5 - Q**0.5) ** 2).sum()),
        (f"JS({PAIR})", (rel_entr(P, (P + Q) / 2) + rel_entr(Q, (P + Q) / 2)).sum() / 2),
        (f"Renyi(3, {PAIR})", math.log((P**3 / Q**2).sum()) / 2),
        (f"Renyi(1/2, {PAIR})", -2 * math.log(((P * Q) ** 0.5).sum())),
        (f"Dmax({PAIR})", math.log(5)),
        (f"Dmax({PAIR}, 0.45)", math.log(0.35 / 0.4)),
        ("KL([1/2, 1/2], [1, 0])", math.inf),
        ("MI([1/2, 1/2], [[1, 0], [0, 1]])", math.log(2)),
    ],
)
@pytest.mark.parametrize("lift", [None, float])
def test_one_definition_serves_both_arithmetics(formula, expected, lift):
    assert float(Scope({}, lift=lift)(parse_expression(formula))) == pytest.approx(expected)


def test_a_tiny_mass_is_not_zero():
    tiny = fmpq(1, 2**1070)
    found = Scope({"q": tiny})(parse_expression("KL([1/2, 1/2], [1 - q, q])"))
    assert float(found) == pytest.approx(370.140594)


DPI = "TV(KP, KQ) <= TV(P, Q)"


@pytest.mark.parametrize(
    ("claim", "given", "cause"),
    [
        ("Kl(KP, KQ) <= 1", [], "Did you mean 'KL'"),
        ("TV(KP, KQ <= 1", [], "Close the bracket"),
        ("TV(KP, KQ) <= 2 eps", [], "product with"),
        ("TV(KP, KQ)", [], "states nothing"),
        ("", [], "missing"),
        ("TV(KP) <= 1", [], "1 argument"),
        ("TV(KP, 1/2) <= 1", [], "must be a distribution"),
        ("TV(KP, Q) <= 1", [], "mixes the input alphabet"),
        ("P <= 1", [], "a number is needed"),
        ("__import__('os').system('true') <= 1", [], "Unknown function"),
        (DPI, ["ldp(-1, 0)"], "eps = -1"),
        (DPI, ["ldp(1, 2)"], "delta = 2"),
        (DPI, ["pml(1, 1/2)", "inputs == 3"], "c = 1/2"),
        (DPI, ["pml(1, 0)"], "c = 0"),
        (DPI, ["pml(1, 0.7)"], "contradictory"),
        ("E(1/2, KP, KQ) <= 1", [], "gamma = 1/2"),
        (DPI, ["inputs == 2.5"], "whole number"),
        (DPI, ["ldp(1, 0, steps=101)"], "up to 100"),
        (DPI, ["t <= 1", "t >= 2"], "contradictory"),
        (DPI, ["TV(P, Q) > 1"], "contradictory"),
        (DPI, ["minp(P) >= 0.4", "inputs == 3"], "contradictory"),
        (DPI, ["ldp(1, 0)", "eta_TV(K) >= 1/2"], "contradictory"),
        (DPI, ["ldp(1, 0)", "K == [[1, 0], [0, 1]]"], "contradictory"),
        (DPI, ["K == [[0.5, 0.4], [0.5, 0.5]]"], "sums to 9/10"),
        (DPI, ["K == [[1.5, -0.5], [0.5, 0.5]]"], "negative"),
        (DPI, ["K == [[1], [0.5, 0.5]]"], "same length"),
        ("(" * 500 + "1" + ")" * 500 + " <= 1", [], "deeper"),
        ("+".join(["t"] * 400) + " <= 1", [], "too large"),
        ("1" * 30_000 + " <= 1", [], "characters"),
        ("1e999999999 <= 1", [], "exponent"),
        ("9^9^9^9 <= 1", [], "limits"),
        ("exp(exp(100)) <= 1", [], "limits"),
        (DPI, ["ldp(1e9, 0)"], "limits"),
        (DPI, [f"x{i + 1} == x{i}*x{i}" for i in range(60)], "too large"),
        ("1/0 <= 1", [], "no value"),
    ],
)
def test_bad_input_names_its_cause(cli, claim, given, cause):
    code, out, err = cli("claim", claim, *(word for g in given for word in ("--given", g)))
    assert (code, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"esp": 1}, "Did you mean 'eps'"), ({"eps": math.nan}, "finite"), ({}, "eps has no value")],
)
def test_bad_settings(values, cause):
    with pytest.raises(verify.InputError, match=cause):
        verify.worst_case("TV(KP, KQ)", "ldp(eps, 0)", **values)
