import json
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import verify
from verify.cli.main import main


@pytest.mark.parametrize(
    ("objective", "given", "claim"),
    [
        ("variance(P, K)", "ldp(1, 0)", {"eps": 1}),
        ("variance(P, K)", "ldp(30, 0)", {"eps": 30}),
        ("MI(P, K)", "ldp(1, 1/20)", {"eps": 1, "delta": "1/20"}),
        ("MI(P, K)", "pml(1/2, 1/10)", {"eps": "1/2", "c": "1/10"}),
    ],
)
def test_decimals_are_numbers_to_pandas_and_pass_the_same_audit(objective, given, claim, tmp_path):
    best = verify.design(objective, [given], P=[3, 2, 1])
    best.in_decimals().save(path := tmp_path / "K.csv")
    table = pd.read_csv(path, index_col=0)
    assert table.to_numpy() == pytest.approx(np.asarray(best.mechanism), abs=1e-10)
    assert {verify.audit(K, **claim).verdict for K in (table, path)} == {"proved"}


def test_the_command_keeps_a_ratio_that_plain_rounding_breaks(tmp_path):
    words = ["design", "MI(P, K)", "--given", "ldp(log(2), 0)", "--set", "P=[1, 1]"]
    path = tmp_path / "K.json"
    assert main([*words, "--out", str(path), "--decimals", "3"]) == 0
    rows = json.loads(path.read_text(), parse_float=Fraction)["K"]
    assert [sum(row) for row in rows] == [1, 1]
    assert all(1.98 < max(y) / min(y) <= 2 < 0.667 / 0.333 for y in zip(*rows, strict=True))
    assert main([*words, "--decimals"]) == main([*words, "--out", str(path), "--decimals=15"]) == 2


def test_any_mechanism_is_rounded_with_its_labels():
    p = math.e / (1 + math.e)
    K = verify.Mechanism([[p, 1 - p], [1 - p, p]], ["no", "yes"], ["n", "y"])
    repair = verify.make_private(K, "ldp(1, 0)", decimals=4)
    assert (repair.mechanism.inputs, repair.mechanism.outputs) == (K.inputs, K.outputs)
    assert repair.mechanism[0] == (Fraction("0.731"), Fraction("0.269"))
    assert repair.moved == pytest.approx(p - 0.731)


def test_too_few_places_are_refused():
    best = verify.design("variance(P, K)", ["ldp(1/100, 0)"], P=[1] * 6)
    with pytest.raises(verify.InputError, match="Ask for more"):
        best.in_decimals(2)


def test_rounding_a_singular_mechanism_leaves_its_variance():
    shares = [0, Fraction(1, 7), Fraction(1, 3), 1]
    first, last = (np.array([Fraction(n, 7) for n in row]) for row in ([3, 2, 1, 1], [2, 1, 2, 2]))
    K = verify.Mechanism([(1 - w) * first + w * last for w in shares])
    rounded = verify.make_private(K, "ldp(1, 0)", decimals=12).mechanism
    exact, found = (x.estimator(queries=[shares]).variances for x in (K, rounded))
    assert found == pytest.approx(exact)
