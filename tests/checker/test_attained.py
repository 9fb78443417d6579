"""A proof on a pair shows tightness by one instance, which must serve at every point."""

import copy

import pytest
from proving import evidence_for

import verify
from verify.checker.pairs.attained import is_attained
from verify.errors import InputError, Rejected

RANGE = "KL(P, Q) <= r/(exp(r) - 1) - 1 - log(r/(exp(r) - 1))"
PROFILE = "eta(exp(eps), K) <= Phi(mu/2 - eps/mu) - exp(eps)*Phi(-mu/2 - eps/mu)"
LE_CAM = "TV(P, Q) <= sqrt(H2(P, Q)*(1 - H2(P, Q)/4))"
APART = {"P": ["(1 + t)/2"], "Q": ["(1 - t)/2"]}


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (RANGE, ["Dmax(P, Q) + Dmax(Q, P) <= r", "r > 0"]),
        (PROFILE, ["gdp(mu)", "mu > 0"]),
        (LE_CAM, []),
    ],
)
def test_a_tight_bound_is_shown_so_and_only_by_its_instance(claim, given):
    result = verify.check(claim, given)
    assert result.tight is verify.recheck(result.certificate).to_dict()["tight"] is True
    assert "makes the sides equal" in " ".join(result.proof().split())
    forged = copy.deepcopy(result.certificate)
    masses = next(iter(forged["proofs"][0]["attained"].values()))
    masses[0] = "1/2"
    assert not verify.recheck(forged).valid


def attains(claim, given, instance):
    return is_attained(evidence_for(claim, *given).questions[0], instance, 5)


def test_an_instance_at_the_bound_is_accepted():
    assert attains("TV(P, Q) <= t", ["TV(Q, P) <= t", "t <= 1"], APART)


@pytest.mark.parametrize(
    ("claim", "given", "instance"),
    [
        ("TV(P, Q) <= t", ["TV(Q, P) <= t"], APART),  # a mass above 1
        ("TV(P, Q) <= t", ["TV(P, Q) <= t/2", "t <= 1"], APART),
        ("TV(P, Q) <= t", ["TV(P, Q) <= t", "t <= 1", "minp(P) > 0"], APART),
        ("TV(P, Q) <= t + t^9*1e-30", ["TV(P, Q) <= t", "t <= 1"], APART),
        ("TV(P, Q) <= max(t, 1e-30)", ["TV(P, Q) <= t", "t <= 1"], APART),
        ("TV(P, Q) <= t", ["TV(P, Q) <= t", "t <= 1"], {"P": ["t*t/t"], "Q": ["0"]}),
        ("TV(P, Q) <= 1", ["0 <= t <= 1", "TV(P, Q) <= t"], {"P": ["1"], "Q": ["0"]}),
        ("TV(KP, KQ) <= TV(P, Q)", [], {"K": ["1", "0"], "P": ["1"], "Q": ["0"]}),  # another level
        ("eta_TV(K) <= 2*Phi(mu) - 1", ["gdp(mu)"], {"K": ["Phi(mu)", "Phi(-mu)"]}),
    ],
)
def test_an_instance_that_fails_at_any_point_shows_nothing(claim, given, instance):
    assert not attains(claim, given, instance)


@pytest.mark.parametrize(
    ("given", "instance"),
    [
        (["inputs == 3"], APART),
        (["inputs >= 2"], APART),
        (["Q == [1/2, 1/2]"], APART),
        ([], {"P": ["t"]}),
        ([], {"P": ["t", "t"], "Q": ["0"]}),
        ([], {"P": ["s"], "Q": ["0"]}),
        ([], {"P": ["TV(P, Q)"], "Q": ["0"]}),
        ([], {"P": ["[t, t]"], "Q": ["0"]}),
        ([], [APART]),
    ],
)
def test_an_instance_that_does_not_fit_is_refused(given, instance):
    with pytest.raises((Rejected, InputError)):
        attains("TV(P, Q) <= t", ["TV(P, Q) <= t", "t <= 1", *given], instance)
