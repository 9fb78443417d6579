"""The cases of a proof cover everything, or the proof fails."""

from functools import partial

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


@pytest.mark.parametrize("failure", [lambda p: max(x for x in [p] if x > 0), lambda p: 1 / (p - p)])
def test_a_failure_counts_only_in_a_case_that_has_an_instance(failure):
    def run(least, branch):
        p = branch.symbol("p")
        branch.assume(p > least)
        branch.assume(p < 0)
        return failure(p)

    assert list(each_case(partial(run, 1), 5)) == []
    with pytest.raises((ValueError, ArithmeticError)):
        list(each_case(partial(run, -1), 5))


def test_a_comparison_is_decided_by_assumptions_on_other_variables_too():
    def run(branch):
        x, y = branch.symbol("x"), branch.symbol("y")
        branch.assume(x > y)
        branch.assume(y > 1)
        return bool(x > 1), bool(y > 0), bool(x > 2)

    assert list(each_case(run, 5)) == [(True, True, True), (True, True, False)]


def test_a_case_that_no_instance_falls_under_may_find_every_mass_to_be_0():
    def shift(branch):
        p = branch.symbol("p")
        branch.assume(p > 1)
        branch.assume(p < 0)
        return gaussian_shift([p, 1 - p], [1 - p, p])

    assert len(list(each_case(shift, 5))) == 1
