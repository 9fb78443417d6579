"""Mechanisms that are never written out, as a user meets them."""

import json
import math
import pickle
from fractions import Fraction as F

import numpy as np
import pytest

import mechanisms
import verify
from verify import Mechanism

FLIP = [["3/4", "1/4"], ["1/4", "3/4"]]
UNARY = Mechanism.independent([FLIP] * 1000, np.eye(1000))


def test_unary_encoding_on_a_thousand_bits_is_a_problem_on_two():
    two = Mechanism(
        [[F(3, 16), F(1, 16), F(9, 16), F(3, 16)], [F(3, 16), F(9, 16), F(1, 16), F(3, 16)]]
    )
    assert UNARY.epsilon().exact == "log(9)"
    assert UNARY.delta("log(2)").exact == two.delta("log(2)").exact == "7/16"
    assert UNARY.epsilon("1/10").exact == two.epsilon("1/10").exact
    assert UNARY.profile().corners == two.profile().corners
    assert UNARY.curve(2, "1/2").exact == two.curve(2, "1/2").exact
    assert UNARY.contraction("1/2").exact == two.contraction("1/2").exact
    assert UNARY.contraction("KL").exact == two.contraction("KL").exact


def test_a_refutation_names_an_event_that_samples_confirm():
    assert verify.audit(UNARY, eps="log(9)").verdict == "proved"
    result = verify.audit(UNARY, eps="log(9) - 1e-40")
    assert result.verdict == "refuted"
    assert "probability 9/16 under input 0 and 1/16 under input 1" in repr(result)
    assert "y[0], y[1]" in json.dumps(result.to_dict()["witness"])
    for x in result.witness.pair:
        for y in UNARY.sample(x, 0, 10):
            assert y in UNARY.outputs
            assert (y in result.witness.event) == (y[:2] == (1, 0))


def test_both_stages_of_rappor_have_the_published_level():
    """Erlingsson, Pihur and Korolova, arXiv 1407.6981, Theorem 2 (not opened)."""
    K = mechanisms.rappor(200, f="1/2", p="1/2", q="3/4", bits=128, cohorts=4)
    assert float(K.epsilon()) == pytest.approx(2 * math.log(11 * 7 / (9 * 5)), rel=1e-15)


def test_a_sketch_leaks_only_where_its_hash_tells_inputs_apart():
    K = mechanisms.count_mean_sketch(50, "log(9)", hashes=4)
    assert K.epsilon().exact == "log(9)"
    apart, collide = (
        Mechanism.independent([FLIP] * 99, np.eye(99)[rows]) for rows in ([0, 1], [5, 5])
    )
    mixed = Mechanism.public_choice({"a": apart, "b": collide}, ["1/3", "2/3"])
    assert mixed.delta("log(2)").exact == "7/48"
    keys = [key for key, _ in mixed.sample(0, 1, 3000)]
    assert keys.count("a") == pytest.approx(1000, abs=100)


def test_a_medium_mechanism_lists_what_its_matrix_would():
    K = mechanisms.optimised_unary_encoding(10, "log(3)")
    whole = Mechanism(list(K), outputs=K.outputs)
    for eps in (0, "log(2)"):
        measure = K.delta(eps)
        rows = [K[x] for x in measure.pair]
        p, q = (sum(row[K.outputs.index(y)] for y in measure.event) for row in rows)
        assert p - (2 if eps else 1) * q == measure.lower == whole.delta(eps).lower
    assert K.maximal_leakage().exact == whole.maximal_leakage().exact
    assert verify.audit(K).to_dict().keys() == verify.audit(whole).to_dict().keys()
    rates = np.mean(K.sample(3, 0, 4000).tolist(), axis=0)
    assert np.allclose(rates, np.where(np.arange(10) == 3, 1 / 2, 1 / 4), atol=0.03)


def test_products_and_joints_nest_without_being_written_out():
    K = UNARY.joint(UNARY)
    assert K.epsilon().exact == "log(81)"
    assert K.outputs[K.outputs.index(y := K.sample(3, 0))] == y
    assert np.shape(y) == (2, 1000)
    wide = mechanisms.symmetric_unary_encoding(30, "log(4)")
    assert wide.product(wide).epsilon().exact == "log(16)"
    assert wide.product(wide).epsilon(neighbours="hamming").exact == "log(4)"
    assert pickle.loads(pickle.dumps(wide)).epsilon().exact == "log(4)"


def test_rounding_counts_only_where_inputs_differ():
    flip = 1 / (math.exp(0.5) + 1)
    bit = Mechanism([[1 - flip, flip], [flip, 1 - flip]], rounding=1e-6)
    K = Mechanism.independent([bit] * 1000, np.eye(1000)[:20])
    assert verify.audit(K, eps=1 - 1e-6).verdict == "supported"
    assert verify.audit(K, eps=1 - 1e-4).verdict == "refuted"


def test_the_profile_of_unlike_factors_is_above_every_lower_bound():
    K = Mechanism.independent([[[F(i, 99), F(99 - i, 99)], [F(1, 2)] * 2] for i in range(35, 49)])
    curve = K.profile()
    for eps in (0, 0.7, 3):
        assert K.delta(eps).lower <= curve(eps) <= K.delta(eps).upper + curve.gap
    assert curve.gap < 1e-4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (UNARY.maximal_leakage, r"whole matrix.*2\^1000"),
        (lambda: np.asarray(UNARY), "whole matrix"),
        (lambda: list(UNARY.outputs), "can be listed"),
        (lambda: verify.audit(UNARY, eps=3).certificate, "certificate needs"),
        (lambda: Mechanism.independent([FLIP] * 70_000), "limit of 65,536"),
        (lambda: Mechanism.independent([]), "at least one"),
        (lambda: Mechanism.independent([FLIP, [[1]]]), "sizes disagree"),
        (lambda: Mechanism.independent([FLIP], [[0, 1]]), "each of the 1 factors"),
        (lambda: Mechanism.independent([FLIP], [[0], [-1]]), r"codes\[1\]\[0\] = -1"),
        (lambda: Mechanism.independent([FLIP], [[0.5]]), "from 0 to 1"),
        (lambda: Mechanism.public_choice([FLIP, FLIP], [0.5, 0.4]), "sum to 1"),
        (lambda: Mechanism.public_choice([FLIP, FLIP], [1]), "2 probabilities"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(verify.InputError, match=message):
        call()
