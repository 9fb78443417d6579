import math
from fractions import Fraction

import by_hand
import numpy as np
import pytest
from scipy import stats

from verify import applications
from verify.applications.estimation.privacy import read_privacy

P, Q = [0.55, 0.45], [0.45, 0.55]


def test_reference_values_of_the_bayes_example():
    found = applications.bayes_risk(users=20, eps=0.1, delta=1e-4)
    assert found["mutual_information"].paper == pytest.approx(0.01351, abs=5e-6)
    assert found["hockey_stick"].paper == pytest.approx(0.02554, abs=5e-6)
    assert found.upper == pytest.approx(0.24694, abs=5e-6)


def test_the_bayes_bounds_cross_at_the_reference_value():
    def advantage(eps):
        found = applications.bayes_risk(users=20, eps=eps, delta=1e-4)
        return found["hockey_stick"].paper - found["mutual_information"].paper

    assert advantage(2.4165) > 0 > advantage(2.4167)


@pytest.mark.parametrize("users", [1, 7, 60])
def test_the_bayes_risk_agrees_with_a_grid(users):
    bias = (np.arange(20000) + 0.5) / 20000
    joint = stats.binom.pmf(np.arange(users + 1)[:, None], users, 0.25 + bias / 2) / len(bias)
    medians = [bias[np.searchsorted(row.cumsum(), row.sum() / 2)] for row in joint]
    expected = (joint * abs(bias - np.array(medians)[:, None])).sum()
    found = applications.bayes_risk(users=users, eps="log(3)")
    assert found.lower < found.upper == pytest.approx(expected, rel=1e-6)


def test_le_cam_with_both_constants_and_the_exact_risk():
    risk = applications.two_point_risk(P, Q, users=101, eps="log(3)")["risk"]
    for found, constant in [(risk.paper, 2 / 3), (risk.sharp, 1 / 4)]:
        assert found == pytest.approx((1 - math.sqrt(101 * constant * stats.entropy(P, Q) / 2)) / 4)
    assert risk.concrete == pytest.approx(stats.binom.cdf(50, 101, 0.525))


def test_the_users_needed_are_where_the_risks_reach_the_target():
    def risk(users):
        return applications.two_point_risk(P, Q, users=users, eps=1)["risk"]

    needed = applications.two_point_risk(P, Q, users=1, eps=1, target=0.05)["users_needed"]
    for column in ("paper", "sharp", "concrete"):
        users = getattr(needed, column)
        assert getattr(risk(users), column) <= 0.05 < getattr(risk(users - 1), column)


@pytest.mark.parametrize("level", [{"eps": 0}, {"eps": 1, "delta": 1}, {"eps": 1, "c": 0.2}])
@pytest.mark.parametrize("q", [[0, 0, 1], [0.5, 0.5, 0], [0.1, 0.3, 0.6]])
def test_the_interval_is_in_order_at_the_edges(level, q):
    for found in (
        applications.two_point_risk([0.5, 0.5, 0], q, users=3, target=0.1, **level),
        applications.error_exponent([0.5, 0.5, 0], q, **level),
    ):
        assert 0 <= found.lower <= found.upper


def test_the_exponent_is_bracketed():
    found = applications.error_exponent(P, Q, eps="log(3)")
    assert found.lower == pytest.approx(stats.entropy([0.525, 0.475], [0.475, 0.525]))
    assert found.upper == pytest.approx(stats.entropy(P, Q) / 4)


@pytest.mark.parametrize("inputs", [2, 3, 6])
def test_the_concrete_pml_mechanism_is_private_and_extreme(inputs):
    c = Fraction(1, 10)
    lean = Fraction(str(read_privacy("log(2)", 0, c, inputs).lean))
    column = [(1 + lean * (Fraction(2 * x, inputs - 1) - 1)) / 2 for x in range(inputs)]
    assert by_hand.pml_ratio(c, [[v, 1 - v] for v in column]) == 2


def test_mean_estimation_and_the_erasure_mechanism(cli):
    words = "risk mean --eps 0 --delta 0.001 --users 1e6 --target 0.01 --json"
    code, found, _ = cli(*words.split())
    assert code == 0
    assert found["risk"]["paper"] == pytest.approx(1 / 32000)
    assert found["upper"] == found["erasure_risk"]["concrete"] == pytest.approx(1e-3)
    assert found["users_needed"]["concrete"] == 100_000
    assert found["effective_users"]["paper"] == pytest.approx(1000)


def test_distributions_come_from_files_by_label(cli, tmp_path):
    (tmp_path / "p.csv").write_text("yes,55\nno,45\n")
    (tmp_path / "q.csv").write_text("no,55\nyes,45\n")
    words = ["risk", "testing", "--eps", 1, "--json"]
    from_files = cli(*words, "--p", tmp_path / "p.csv", "--q", tmp_path / "q.csv")
    assert from_files == cli(*words, "--p", "0.55,0.45", "--q", "[9/20, 11/20]")
    assert from_files[1]["lower"] > 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--eps 1", "needs --users"),
        ("--eps -1 --users 5", "0 <= eps"),
        ("--eps 1 --users 2.5", "whole number"),
        ("--eps 1 --users 5 --c 0.1", "Give inputs"),
        ("--eps 1 --users 5 --c 0.3 --inputs 4", "c <= 1/4"),
        ("bayes --eps 1 --users 5 --c 0.1 --delta 0.1", "only one"),
        ("bayes --eps 1 --users 1e9", "users <= 5000"),
        ("bayes --eps 1 --users 5 --target 0.1", "does not take --target"),
        ("testing --eps 1 --p 1,0 --q 1,0,0", "sizes disagree"),
    ],
)
def test_bad_input(cli, words, message):
    code, _, error = cli("risk", *words.split())
    assert code == 2
    assert message in error


def test_pure_ldp_limits_hypotheses_that_never_overlap():
    found = applications.error_exponent([1, 0], [0, 1], eps=1)
    assert found["exponent"].paper == math.inf
    assert (found.lower, found.upper) == pytest.approx((math.tanh(0.5),) * 2)
