"""The cases of a proof cover everything, or the proof fails."""

import pytest

from verify.checker.symbolic.cases import each_case
from verify.errors import Undecidable
from verify.model.least_parameters import gaussian_shift


def signs_in_turn(orders):
    def run(branch):
        symbols = {name: branch.symbol(name) for name in "xy"}
        signs = {name: bool(symbols[name] > 0) for name in next(orders)}
        return signs["x"], signs["y"]

    return list(each_case(run, 30))


def test_each_combination_of_signs_is_one_case():
    cases = signs_in_turn(iter(["xy"] * 4))
    assert sorted(cases) == [(x, y) for x in (False, True) for y in (False, True)]


def test_a_case_that_asks_in_another_order_fails_the_proof():
    with pytest.raises(Undecidable, match="did not repeat"):
        signs_in_turn(iter(["xy", "yx", "xy", "xy"]))


def test_a_case_that_no_instance_falls_under_may_find_every_mass_to_be_0():
    def shift(branch):
        p = branch.symbol("p")
        branch.assume(p > 1)
        branch.assume(p < 0)
        return gaussian_shift([p, 1 - p], [1 - p, p])

    assert len(list(each_case(shift, 5))) == 1
