"""Certificates that version 0.1.0 wrote stay valid. Add to them, and never write them again."""

from pathlib import Path

import pytest

import verify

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
