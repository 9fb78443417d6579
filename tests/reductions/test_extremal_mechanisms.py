from fractions import Fraction as F

import by_hand
import pytest

import mechanisms
import verify


@pytest.mark.parametrize(
    ("mechanism", "name"),
    [
        (mechanisms.bsc(eps="log(3)", delta="1/10"), "BSC"),
        (mechanisms.z_channel("1/10"), "Z-channel"),
        (mechanisms.randomized_response(4, "log(3)", "1/10"), "4-ary randomized response"),
        (mechanisms.quaternary("log(3)", "1/10"), "quaternary"),
    ],
)
def test_ldp_mechanisms_use_their_whole_budget(mechanism, name):
    assert by_hand.least_delta(3, list(mechanism)) == F(1, 10)
    result = verify.check("ldp(log(3), 0.0999)", K=mechanism)
    assert result.verdict == "refuted"
    assert result.witness.name.startswith(name)


def test_an_irrational_eps_is_met_exactly():
    mechanism = mechanisms.randomized_response(5, eps=1)
    assert verify.check("ldp(1, 0)", K=mechanism).verdict == "proved"
    assert verify.check("ldp(1 - 1e-30, 0)", K=mechanism).verdict == "refuted"


@pytest.mark.parametrize("n", [2, 3, 4, 5])
def test_pml_mechanisms_attain_the_worst_case(n):
    worst = verify.worst_case("eta_TV(K)", ["pml(log(2), 1/10)", f"inputs == {n}"]).upper
    levels = [mechanisms.pml_two_level(n, q, "log(2)", 0.1) for q in range(1, n)]
    for mechanism in (mechanisms.pml_extremal(n, "log(2)", 0.1), *levels):
        assert by_hand.pml_ratio(F(1, 10), list(mechanism)) <= 2
        assert by_hand.least_delta(1, list(mechanism)) == worst


def test_the_two_level_mechanism_does_not_always_exist():
    with pytest.raises(verify.InputError, match="not stochastic"):
        mechanisms.pml_two_level(3, 1, "log(3)", 0.2)
