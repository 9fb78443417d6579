"""verify.testing passes what is true, and fails what is not with a small counterexample."""

import math

import numpy as np
import pytest
from hypothesis import strategies as st

import mechanisms
import verify
from verify.testing import assert_family_private, assert_holds, assert_private, assert_tight

LDP = ["ldp(eps, 0)"]


def response(k, eps):
    return (np.eye(k) * math.expm1(eps) + 1) / (math.exp(eps) + k - 1)


def subtracting(k, eps):
    """1 - keep loses digits, which must not read as a leak."""
    keep = math.exp(eps) / (math.exp(eps) + k - 1)
    return np.where(np.eye(k), keep, (1 - keep) / (k - 1))


def test_assert_private():
    assert assert_private(mechanisms.bsc("1/4"), "log(3)").verdict == "proved"
    with pytest.raises(AssertionError, match="eps = 1, delta = 0 is refuted"):
        verify.testing.assert_private(mechanisms.bsc("1/4"), 1)
    with pytest.raises(AssertionError, match="is undecided"):
        assert_private(lambda x: 0, 1, inputs=range(2), samples=10, trace=False)


def test_assert_holds_and_tight():
    assert assert_tight("TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)", LDP).verdict == "proved"
    assert assert_holds("TV(KP, KQ) <= TV(P, Q)", LDP).verdict == "proved"
    with pytest.raises(AssertionError, match="is not tight"):
        assert_tight("TV(KP, KQ) <= TV(P, Q)", LDP)
    with pytest.raises(AssertionError, match=r"(?s)refuted.*K = \["):
        assert_holds("TV(KP, KQ) <= TV(P, Q) / 3", LDP, eps="log(3)")


@pytest.mark.parametrize(
    "family",
    [
        response,
        subtracting,
        mechanisms.subset_selection,
        lambda k, eps, delta: mechanisms.randomized_response(k, eps, delta),
    ],
)
def test_private_families_pass(family):
    assert assert_family_private(family, examples=20) is None


def test_a_failure_is_minimal():
    with pytest.raises(AssertionError, match=r"(?s)fails at k = 5, eps = 1.0\.\n.*refuted"):
        assert_family_private(lambda k, eps: response(k, eps * (1 + 1e-6 * (k > 4))))


def test_a_family_of_samplers():
    def family(k, eps):
        keep = math.exp(eps) / (math.exp(eps) + k - 1)  # right only if a lie is never the truth
        return lambda x, rng: x if rng.random() < keep else int(rng.integers(k))

    with pytest.raises(AssertionError, match=r"k = 2, eps = 1\.0"):
        assert_family_private(family)


def test_given_parameters_and_options():
    geometric = mechanisms.truncated_geometric
    assert_family_private(geometric, k=4, examples=5, options={"neighbours": "adjacent"})
    with pytest.raises(AssertionError, match="k = 3,"):
        assert_family_private(geometric, k=st.integers(2, 6))


def test_a_family_that_is_not_stochastic_fails_with_its_parameters():
    with pytest.raises(AssertionError, match=r"(?s)k = 3.*sum to 1"):
        assert_family_private(lambda k, eps: np.full((k, k), 0.5))


@pytest.mark.parametrize(
    ("family", "given", "message"),
    [
        (lambda k, eps, width: 0, {}, "Pass width="),
        (lambda k: 0, {}, "no argument eps"),
        (response, {"size": 3}, "no argument size"),
    ],
)
def test_bad_families(family, given, message):
    with pytest.raises(verify.InputError, match=message):
        assert_family_private(family, **given)
