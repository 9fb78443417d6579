"""Traced samplers against the classes of the language, with closed forms."""

import math
import random

import numpy as np
import pytest
from scipy import stats

import verify


def unary(x):
    return np.random.rand(200) < np.where(np.arange(200) == x, 0.75, 0.25)


@pytest.mark.parametrize(
    ("against", "least"),
    [("rdp(2, {})", 2 * math.log(7 / 3)), ("bounded_range({})", 2 * math.log(9))],
)
def test_a_long_vector(against, least):
    def audit(level):
        return verify.audit(unary, inputs=range(3), against=against.format(level))

    assert float(audit("level").least) == pytest.approx(least)
    assert (audit(least * 1.001).verdict, audit(least / 1.001).verdict) == ("proved", "refuted")


def test_a_rare_leak_without_rng():
    def sampler(x, rng=None):
        return 2 + x if rng is None and random.random() < 1e-9 else 0

    assert verify.audit(sampler, inputs=[0, 1], against="rdp(2, 5)").verdict == "refuted"


def test_noise_is_known_only_nearly():
    def audit(against):
        return verify.audit(lambda x: x + random.gauss(0, 1) > 0.5, inputs=[0, 1], against=against)

    p = stats.norm.cdf(0.5)
    least = math.log(p**2 / (1 - p) + (1 - p) ** 2 / p)
    measured = audit("rdp(2, rho)")
    assert float(measured.least) == pytest.approx(least)
    assert (measured.verdict, audit(f"rdp(2, {least / 1.001})").verdict) == ("supported", "refuted")
    with pytest.raises(verify.InputError, match="no certificate"):
        measured.save("never written")


def test_paths_that_were_cut_off_refute_nothing():
    def sampler(x):
        while random.random() < 0.5:
            x += 1
        return x % 2

    result = verify.audit(sampler, inputs=[0, 1], against="rdp(2, 1)")
    assert (result.verdict, float(result.least)) == ("supported", pytest.approx(math.log(1.5)))


def test_a_tail_that_was_not_followed_is_no_zero():
    def audit(against):
        return verify.audit(lambda x: round(random.gauss(4 * x, 1)), inputs=[0, 1], against=against)

    assert (audit("gdp(4)").verdict, audit("gdp(3.99)").verdict) == ("supported", "refuted")


@pytest.mark.parametrize("shift", [1, 8])
def test_the_steps_of_a_float_draw_refute_nothing_in_its_tails(shift):
    def audit(level):
        claim = {"inputs": [0, shift], "against": f"bounded_range({level})"}
        return verify.audit(lambda x: math.floor(np.random.laplace(x)), **claim).verdict

    assert (audit(2 * shift), audit(1.9999 * shift)) == ("supported", "refuted")


def test_an_outright_leak_is_refuted_beside_paths_that_were_cut_off():
    def sampler(x):
        rounds = 0
        while random.random() < 0.5:
            rounds += 1
        return x, rounds > 0

    assert verify.audit(sampler, inputs=[0, 1], against="rdp(2, 20)").verdict == "refuted"
    assert verify.audit(sampler, inputs=[0, 1], against="rdp(2, 100)").verdict == "undecided"


def test_rounding_does_not_explain_a_rare_leak():
    def sampler(x):
        return random.random() < (1e-7, 1e-9)[x]

    assert verify.audit(sampler, inputs=[0, 1], against="ldp(4.6, 0)").verdict == "refuted"
    assert verify.audit(sampler, inputs=[0, 1], against="ldp(4.61, 0)").verdict == "proved"


def test_a_shift_from_the_median_is_printed_as_a_person_would():
    result = verify.audit([["1/2", "1/2"], ["1/5", "4/5"]], against="gdp(mu)")
    assert f" -probit(1/5) ({-stats.norm.ppf(0.2):.10f})" in repr(result)
