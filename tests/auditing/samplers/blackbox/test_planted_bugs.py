"""A quick part of benchmarks/planted_bugs, and of benchmarks/broken_mechanisms.py."""

import pytest

from benchmarks import broken_mechanisms
from benchmarks.planted_bugs import CASES
from verify.testing import assert_private

QUICK = [
    "lie_may_be_the_truth",
    "numpy_integer_only_for_lies",
    "bernoulli_of_exp_with_its_parity_swapped",
    "laplace_released_with_all_its_bits",
    "default_generator_has_a_fixed_seed",
    "noise_stops_when_the_budget_is_spent",
    "remembered_answer_hides_a_large_eps",
    "error_text_quotes_the_value",
]


@pytest.mark.parametrize("trace", [None, False])
@pytest.mark.parametrize("name", QUICK)
def test_a_planted_bug_does_not_pass(name, trace):
    build, claim = CASES[name]
    with pytest.raises(AssertionError, match=r"is refuted|not independent|between calls"):
        assert_private(build(True), trace=trace, **claim)


@pytest.mark.parametrize("name", ["lie_may_be_the_truth", "zero_noise_counted_twice"])
def test_its_twin_passes_as_a_black_box(name):
    assert CASES[name].audit(False, trace=False).verdict == "supported"


def test_sparse_vector_without_a_cutoff_at_a_small_eps():
    sampler, pair, _ = broken_mechanisms.MECHANISMS[3]
    assert broken_mechanisms.draws_to_refute(sampler, {"inputs": pair}, seed=0) < 2_000_000
