"""Certificates that version 0.1.0 wrote stay valid. Add to them, and never write them again."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import verify
from verify.model import smooth

SAVED = sorted(Path(__file__).with_name("saved").glob("*.json"))


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_a_saved_certificate_is_still_valid(path):
    result = verify.recheck(path)
    assert result.valid, result.reason


def test_a_gap_at_one_value_of_a_side_quantity_is_no_longer_reported():
    result = verify.recheck(SAVED[0].with_name("gap-at-a-side-quantity.json"))
    assert (result.verdict, result.to_dict()["tight"]) == ("proved", None)


def test_every_method_of_proof_is_saved():
    assert {path.stem for path in SAVED} >= {"regions", "induction", "boxes", "direct"}


def test_a_loose_pure_class_is_no_longer_called_tight():
    result = verify.recheck(SAVED[0].with_name("loose-pure-class.json"))
    assert (result.verdict, result.to_dict()["tight"]) == ("proved", None)


@pytest.mark.parametrize("name", ["shared-budget", "gap-inside-an-enclosure", "tiny-bound"])
def test_a_bound_that_an_older_rule_called_tight_is_no_longer_called_so(name):
    path = SAVED[0].with_name(f"{name}.json")
    assert json.loads(path.read_text())["tight"] is True
    assert verify.recheck(path).to_dict()["tight"] is not True


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("TV(KP, KQ) <= 2*t", ["ldp(eps)", "TV(P, Q) <= t"]),
        ("eta_KL([[1/2, 1/3, 1/6], [1/9, 2/9, 2/3]]) <= 1/2", []),
    ],
)
def test_a_plain_gap_that_is_called_tight_is_rejected(claim, given):
    certificate = verify.check(claim, given).certificate
    assert certificate["tight"] is False
    assert not verify.recheck(certificate | {"tight": True}).valid


def test_bounds_that_took_all_nearly_tied_pairs_of_rows_are_checked_so():
    weights = np.random.default_rng(0).integers(0, 9, (10, 10)).tolist()
    rows = [[10**20 * (1 + 2 * (x == y)) + weights[x][y] for y in range(10)] for x in range(10)]
    matrix = [[f"{entry}/{sum(row)}" for entry in row] for row in rows]
    certificate = verify.worst_case("eta_KL(K)", K=matrix).certificate
    token = smooth._TIED_LETTERS.set(100)
    try:
        by_floats = verify.worst_case("eta_KL(K)", K=matrix)
        assert by_floats.upper - by_floats.lower > 1e-16
        assert verify.recheck(certificate).valid
        too_low = str(Fraction(certificate["lower"]) - Fraction(1, 10**30))
        assert not verify.recheck(certificate | {"upper": too_low}).valid
    finally:
        smooth._TIED_LETTERS.reset(token)
