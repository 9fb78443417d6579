import json
import subprocess
import sys
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import verify

P, Q = [9, 1, 4, 7, 2, 5, 11], [2, 8, 4, 1, 9, 6, 3]
L = np.abs(np.subtract.outer(range(7), range(7)))
QUESTIONS = {
    "intervals": ("KL(KP, KQ)", ["ldp(3, 0)"], {"P": P, "Q": Q}),
    "capped": ("KL(KP, KQ)", ["ldp(5, 0)", "outputs <= 3"], {"P": P, "Q": Q}),
    "chords": ("JS(KP, KQ)", ["pml(1, 1/20)"], {"P": P, "Q": Q}),
    "knapsack": ("MI(P, K)", ["ldp(2, 0)"], {"P": P}),
    "rays": ("MI(P, K)", ["ldp(1, 1/10)"], {"P": P[:4]}),
    "five with delta": ("KL(KP, KQ)", ["ldp(1, 1/10)"], {"P": P[:5], "Q": Q[:5]}),
    "variance": ("variance(P, K)", ["ldp(1, 0)"], {"P": P[:5]}),
    "queries": ("variance(P, K, W)", ["pml(1, 1/20)"], {"P": P[:4], "W": L[:2, :4]}),
    "guesses": ("loss(P, K, L)", ["ldp(1, 0)"], {"P": P, "L": L}),
    "worst input": ("worst_loss(K, L)", ["ldp(1, 0)"], {"L": L}),
    "neighbours": ("loss(P, K, L)", ["dp(1, 0)"], {"P": P, "L": L}),
}
each = pytest.mark.parametrize("name", QUESTIONS)


@cache
def written(name):
    objective, given, data = QUESTIONS[name]
    return json.dumps(verify.design(objective, given, **data).certificate)


def multipliers(document):
    return next(iter(document["points"][0]["multipliers"].values()))[0]


@each
def test_a_certificate_is_valid_and_a_better_bound_is_not(name):
    document = json.loads(written(name))
    assert verify.recheck(document).valid
    for side, step in (("upper", -1), ("lower", 1)):
        forged = str(Fraction(document[side]) + Fraction(step, 10**11))
        assert not verify.recheck(document | {side: forged}).valid


@each
def test_no_multipliers_prove_less_than_the_optimum(name):
    rng = np.random.default_rng(0)
    for scale in (1e-3, 1e-2, 0.3, 1):
        document = json.loads(written(name))
        table = multipliers(document)
        for key, weight in table.items():
            table[key] = str(Fraction(weight) * Fraction(1 - scale * rng.random()))
        document["upper"] = str(Fraction(document["lower"]) - Fraction(1, 10**13))
        assert not verify.recheck(document | {"witness": None, "lower": None}).valid


@each
def test_a_witness_outside_the_class_is_rejected(name):
    document = json.loads(written(name))
    rows = document["witness"]["K"]
    rows[0] = ["1"] + ["0"] * (len(rows[0]) - 1)
    rows[1] = rows[0][::-1]
    assert "breaks the hypothesis" in verify.recheck(document).reason


def test_rechecking_loads_no_solver(tmp_path):
    paths = [tmp_path / f"{name}.json" for name in QUESTIONS]
    for path in paths:
        path.write_text(written(path.stem))
    script = (
        "import sys, verify; assert all(verify.recheck(path).valid for path in sys.argv[1:]); "
        "assert not {'highspy', 'scipy', 'cvxpy', 'verify.solvers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *paths], check=True)


def test_worst_cases_and_claims_with_known_inputs():
    known = {"P": ["1/2", "3/10", "3/20", "1/20"], "Q": ["1/20", "3/20", "3/10", "1/2"]}
    given = ["ldp(log(3), 0)"]
    assert verify.worst_case("TV(KP, KQ)", given, **known).exact == "3/10"
    assert float(verify.worst_case("KL(KP, KQ)", ["ldp(3, 0)"], **known)) == pytest.approx(0.70797)
    assert verify.check("TV(KP, KQ) <= 3/10", given, **known).verdict == "proved"
    assert verify.check("KL(KP, KQ) <= 0.708", ["ldp(3, 0)"], **known).verdict == "proved"
    assert verify.check("KL(KP, KQ) <= 0.7079", ["ldp(3, 0)"], **known).verdict == "refuted"


def test_a_claim_about_known_inputs_may_leave_the_outputs_open():
    result = verify.check("MI(P, K) <= log(outputs)", ["ldp(3, 0)"], P=["1/2", "1/3", "1/6"])
    assert result.verdict == verify.recheck(result.certificate).verdict == "proved"
