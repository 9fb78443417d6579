"""Files, labels, the command and bad input."""

import json

import numpy as np
import pytest

import verify
from verify.cli.main import main

KL = "KL(KP, KQ)"
PAIR = {"P": [5, 3, 2], "Q": [1, 1, 8]}


def test_the_command_writes_what_audit_reads_back(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.csv").write_text("answer,count\nno,50\nmaybe,30\nyes,15\n=often,5\n")
    (tmp_path / "q.csv").write_text("yes,0.3\n=often,0.5\nno,0.05\nmaybe,0.15\n")
    question = [KL, "--given", "ldp(3, 0)", "--set", "P=p.csv", "--set", "Q=q.csv"]
    assert main(["design", *question, "--out", "k.csv", "--certificate", "c.json", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["lower"] <= printed["upper"] == pytest.approx(0.707970, abs=1e-6)
    saved = verify.Mechanism("k.csv")
    assert [list(map(str, row)) for row in saved] == printed["witness"]["K"]
    assert saved.inputs == ("no", "maybe", "yes", "=often")
    assert main(["audit", "k.csv", "--eps", "3"]) == 0
    assert main(["audit", "k.csv", "--eps", "2.999999999"]) == 1
    assert main(["recheck", "c.json"]) == 0
    assert main(["design", *question, "--proof"]) == 0
    assert "row 1 sums to 1" in capsys.readouterr().out


def test_counts_and_probabilities_are_the_same_question():
    forms = [[5, 3, 2], [0.5, 0.3, 0.2], "[5, 3, 2]", "[1/2, 3/10, 1/5]", np.array([50.0, 30, 20])]
    assert len({verify.design("MI(P, K)", "ldp(1)", P=p).lower for p in forms}) == 1


def test_tables_are_matched_by_label():
    costs = {"a": {"go": 0, "stop": 1}, "b": {"go": 4, "stop": 0}, "c": {"go": 1, "stop": 2}}
    graph = {"b": {"c": 0, "b": 0, "a": 1}, "a": {}, "c": {}}
    found = verify.design(
        "loss(P, K, L)", "dp(1, 0, N)", P={"c": 1, "a": 6, "b": 3}, L=costs, N=graph
    )
    rows, edges = [[1, 2], [0, 1], [4, 0]], [[0, 0, 0], [0, 0, 1], [0, 0, 0]]
    assert (
        found.upper
        == verify.design("loss(P, K, L)", "dp(1, 0, N)", P=[1, 6, 3], L=rows, N=edges).upper
    )
    assert (found.mechanism.inputs, found.mechanism.outputs) == (("c", "a", "b"), ("go", "stop"))


def test_a_rescaled_objective():
    nats, bits = (verify.design(o, "ldp(1)", P=[5, 3, 2]) for o in ("MI(P, K)", "MI(P, K)/log(2)"))
    assert float(bits) == pytest.approx(float(nats) / np.log(2))
    assert bits.comparisons["binary"] == pytest.approx(nats.comparisons["binary"] / np.log(2))


@pytest.mark.parametrize(
    ("objective", "given", "values", "message"),
    [
        (KL, ["ldp(1)"], {"P": [1, 1]}, "Q has no value"),
        (KL, [], PAIR, "No privacy class"),
        (KL, ["ldp(eps, 0)"], PAIR, "eps has no value"),
        (KL, ["ldp(-1, 0)"], PAIR, "outside the domain"),
        (KL, ["dp(1, 0)"], PAIR, "only with a loss"),
        (KL, ["ldp(1)", "minp(KP) >= 0.1"], PAIR, "cannot impose"),
        (KL, ["ldp(1, 0, steps=2)"], PAIR, r"cannot impose 'ldp\(1, 0, steps=2\)'"),
        (KL, ["ldp(1)", "zcdp(1/2)"], PAIR, r"cannot impose 'zcdp\(1/2\)'"),
        (KL, ["ldp(1)", "outputs >= 3"], PAIR, "largest whole number"),
        (KL, ["ldp(1)", "outputs <= 1"], PAIR, "at least 2"),
        (KL, ["pml(1, 1/2)"], PAIR, "outside the domain"),
        (KL, ["ldp(1)"], {"P": [1, 1], "Q": [1, 1, 1]}, "disagree|false"),
        (KL, ["ldp(1)"], {"P": [0.5, 0.2], "Q": [1, 1]}, "sum to 1"),
        (
            KL,
            ["ldp(1)"],
            {"P": {"a": 1, "b": 1}, "Q": {"a": 1, "c": 1}},
            "do not match, at 'b' and 'c'",
        ),
        (KL, ["ldp(1)"], {"P": [1] * 3000, "Q": [1] * 3000}, "up to 2048 inputs"),
        (KL, ["ldp(1)"], {**PAIR, "K": [[1, 0]] * 3}, "a design chooses K"),
        ("-KL(KP, KQ)", ["ldp(1)"], PAIR, "not an objective"),
        ("1 - loss(P, K, L)", ["ldp(1)"], {"P": [1, 1], "L": np.eye(2)}, "not an objective"),
        (
            "worst_loss(K, L)",
            ["dp(1, 0, N)"],
            {"L": np.eye(60), "N": np.ones((60, 60))},
            "limit is 150000",
        ),
        ("Dmax(KP, KQ)", ["ldp(1)"], PAIR, "not an objective"),
        ("Df(sqrt(x), KP, KQ)", ["ldp(1)"], PAIR, "convex"),
        ("loss(P, K, L)", ["ldp(1)"], {"P": [1, 1], "L": [[0, 1]] * 3}, "disagree"),
    ],
)
def test_bad_input(objective, given, values, message):
    with pytest.raises(verify.InputError, match=message):
        verify.design(objective, given, **values)
