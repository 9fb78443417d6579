from fractions import Fraction as F
from itertools import product

import by_hand
import mpmath
import pytest

import verify
from verify.errors import OutOfTime


@pytest.mark.parametrize(
    ("objective", "given", "expected"),
    [
        ("E(2.5, KP, KQ)", ["ldp(log(6), 0.01)", "E(2.5, P, Q) <= 0.6"], F(1527, 7000)),
        ("E(2.5, KP, KQ)", ["ldp(log(6), 0.01)", "E(2.5, P, Q) <= 1/4"], F(1, 400)),
        ("TV(KP, KQ)", ["ldp(log(4), 0.05)", "E(2, P, Q) <= 0.2"], F("0.372")),
        ("eta_TV(K)", ["pml(log(2), 1/10)", "inputs == 3"], F(5, 12)),
        ("eta(1.5, K)", ["pml(log(2), 1/10)", "inputs == 5"], F("0.45")),
        ("eta_TV(K)", ["pml(log(3/2), 0.15)"], F(1, 2) / (F(3, 2) * F(1, 10) + 1)),
        ("E(2.5, KP, KQ)", ["K == [[1-p, p], [p, 1-p]]", "p == 99/700", "E(2.5, P, Q) <= 1/4"], 0),
        ("TV(KP, KQ)", ["ldp(log(4), 0)", "minp(KP) >= 0.35", "minp(KQ) >= 0.35"], F("0.3")),
        ("E(3, KP, KQ)", ["minp(KP) >= 0.4", "minp(KQ) >= 0.4"], 0),
        ("E(2, KP, KQ)", ["minp(KQ) >= 0.1"], F("0.8")),
        ("TV(P, Q)", ["E(2, P, Q) <= 0"], F(1, 2)),
        ("TV(KP, KQ)", ["ldp(log(3), 0)", "inputs == 4", "outputs == 3"], F(1, 2)),
        ("TV(KP, KQ)", ["ldp(log(3), 0, steps=100)"], F(1, 2**100)),
        ("exp(Dmax(KP, KQ))", ["ldp(log(3), 0)", "TV(P, Q) <= 1/4"], F(3, 2)),
        ("Dmax(KP, KQ)", ["ldp(1, 1e-9)"], float("inf")),
    ],
)  # fmt: skip
def test_reference_values(objective, given, expected):
    found = verify.worst_case(objective, given)
    assert found.lower == found.upper == expected
    assert verify.recheck(found.certificate).valid


def exact(fraction):
    return mpmath.mpf(fraction.numerator) / fraction.denominator


@pytest.mark.parametrize("eps", ["0", "1e-9", "1/10", "1", "16", "21", "34", "50"])
def test_theorem_1_to_25_digits_where_floats_fail(eps):
    for delta, gamma, t in product(["0", "1e-15", "1/10", "1"], ["1", "5/2"], ["0", "1/3", "1"]):
        given = [f"ldp({eps}, {delta})", f"E({gamma}, P, Q) <= {t}"]
        found = verify.worst_case(f"E({gamma}, KP, KQ)", given)
        with mpmath.workdps(100):
            truth = by_hand.theorem_1(
                mpmath.exp(exact(F(eps))), *(exact(F(x)) for x in (delta, gamma, t))
            )
            assert exact(found.lower) - 1e-90 <= truth <= exact(found.upper) + 1e-90
        assert found.upper - found.lower <= found.lower * F(1, 10**25)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 1024, 10**6 - 1, 10**6])
@pytest.mark.parametrize("share", [F(1), F(1, 2), F(1, 10**9)])
def test_pml_bound_is_tight_for_odd_and_even_sizes(n, share):
    for a in (1, F(3, 2), 3, 10**20):
        found = verify.worst_case("eta_TV(K)", f"pml(log({a}), c)", c=share / n, inputs=n)
        assert found.lower == found.upper == min((a - 1) / (a * (1 - share) + 1), 1)
    for eps in ("1e-9", "1/2", "50"):
        found = verify.worst_case("eta_TV(K)", f"pml({eps}, c)", c=share / n, inputs=n)
        assert 0 <= found.upper - found.lower <= found.lower * F(1, 10**25)


def test_witnesses_hold_by_hand():
    found = verify.worst_case("E(2, KP, KQ)", ["ldp(log(5), 1/8)", "TV(P, Q) <= 2/3"])
    matrix, p, q = by_hand.read(found.witness)
    assert by_hand.least_delta(5, matrix) <= F(1, 8)
    assert by_hand.hockey_stick(1, p, q) <= F(2, 3)
    assert by_hand.hockey_stick(2, by_hand.push(p, matrix), by_hand.push(q, matrix)) == found.upper

    found = verify.worst_case("eta_TV(K)", ["pml(log(2), 1/10)", "inputs == 7"])
    matrix, _, _ = by_hand.read(found.witness)
    assert len(matrix) == 7
    assert by_hand.pml_ratio(F(1, 10), matrix) <= 2
    assert by_hand.least_delta(1, matrix) == found.upper


@pytest.mark.parametrize(("t", "name"), [("3/5", "BSC(99/700)"), ("1/4", "Z-channel(1/100)")])
def test_witnesses_are_named(t, name):
    assert verify.worst_case(f"F(2.5, {t}, K)", "ldp(log(6), 0.01)").witness.name == name


def test_a_cascade_follows_the_one_step_curve():
    t = F(9, 10)
    for steps in range(1, 8):
        t = by_hand.theorem_1(6, F(1, 10), F(3, 2), t)
        found = verify.worst_case("F(3/2, 9/10, K)", f"ldp(log(6), 1/10, steps={steps})")
        assert found.lower == found.upper == t


def test_a_lower_bound_too_long_to_claim_is_still_reported():
    objective, given = "cosh(chi2(KP, KQ)) - chi2(KP, KQ)", "Dmax(KP, KQ, 1/4) >= log(40/51)"
    assert verify.worst_case(objective, given, seconds=0.3).lower > 10**100


def test_tiny_bounds_that_differ_are_not_one_number():
    found = verify.worst_case("KL(KP, KQ)", ["ldp(10^-20, 0, steps=2)", "KL(P, Q) <= 1"])
    assert 0 < 2 * found.lower < found.upper < 1e-80
    assert not found.is_closed
    assert "the bounds do not meet" in repr(found)


def test_bounds_that_enclose_zero_are_a_number():
    assert abs(float(verify.worst_case("KL(KP, KQ) - tanh(1/2)", "ldp(1)"))) < 1e-36


def test_a_rule_for_another_slope_does_not_displace_a_conversion():
    found = verify.worst_case("KL(KP, KQ)", ["dp(1/2)", "inputs == 3"], seconds=1)
    assert float(found.upper) == pytest.approx(1 - float(mpmath.exp(-0.5)))


def test_a_witness_is_kept_when_the_time_runs_out_while_it_is_simplified(monkeypatch):
    def too_late(*_):
        raise OutOfTime("the time limit passed")

    monkeypatch.setattr("verify.solvers.search.shrink.shrunk", too_late)
    found = verify.worst_case("TV(P, Q)*minp(P)*minp(Q)", "inputs == 3", seconds=0.2)
    assert "the time ran out" in repr(found)
    assert found.lower > 0.01
    assert verify.recheck(found.certificate).valid
