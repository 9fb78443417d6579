from dataclasses import replace

import pytest
from flint import arb

import verify
from verify.applications.checks import CHECKS, run_check, stated
from verify.applications.descent import guarantees

# How much stronger each bound must be made before a check sees it.
TOO_STRONG = {
    "gaussian-kernel": 1 - 1e-9,
    "eta-below-one": 1 - 1e-9,
    "integral-bound": 0.9,
    "many-users": 1 - 1e-9,
    "optimal-composition": 1 - 1e-9,
    "le-cam": 2.1,
    "le-cam-sharp": 2.1,
    "le-cam-pml": 2.1,
    "bayes-information": 4,
    "bayes-hockey-stick": 2.1,
    "bayes-sharp": 2.1,
    "mean-le-cam": 33,
    "sgd-last-iterate": 0.99,
    "sgd-random-stop": 0.99,
    "sgd-lipschitz": 0.8,
    "sgd-smooth": 0.99,
    "sgd-renyi": 0.3,
    "sgd-beats-renyi": 0.4,
    "ogd-utility": 0.15,
}
FALSE_RATES = ["mean-bounded-rate", "mean-variance-rate"]


def test_every_check_is_in_the_catalogue_and_is_tried_here():
    assert {t.check for t in verify.THEOREMS if t.check} == CHECKS.keys() - stated.CHECKS.keys()
    assert stated.CHECKS.keys() <= {t.id for t in verify.THEOREMS}
    assert {*TOO_STRONG, *FALSE_RATES} == set(CHECKS)


@pytest.mark.parametrize(("name", "factor"), TOO_STRONG.items())
def test_a_bound_that_is_too_strong_is_refuted(name, factor):
    found = run_check(name, lambda *args, **named: CHECKS[name].bound(*args, **named) * factor)
    assert found.verdict == "refuted"
    assert found.to_dict()["witness"]["parameters"]


@pytest.mark.parametrize("name", stated.CHECKS)
def test_the_formulas_agree_with_the_verifier(name):
    assert run_check(name).verdict == "supported"


@pytest.mark.parametrize("name", FALSE_RATES)
def test_the_erasure_mechanism_spares_the_true_rate(name):
    assert (
        run_check(name, lambda eps, delta, users: 1 / (32 * users * delta)).verdict == "supported"
    )


def test_the_smooth_form_is_refuted_for_losses_that_are_only_lipschitz():
    def smooth_form(run, eps):
        return guarantees.closed_form(replace(run, smoothness=0), eps)

    assert run_check("sgd-lipschitz", smooth_form).verdict == "refuted"


def test_a_wide_ball_decides_nothing():
    assert run_check("many-users", lambda *_: arb(0.5, 1)).verdict == "undecided"


def test_an_unknown_check_is_bad_input():
    with pytest.raises(verify.InputError, match="no check 'sgd'"):
        run_check("sgd")
