"""The profile under local information privacy for a given prior."""

from itertools import permutations

import numpy as np
import pytest

import verify


@pytest.fixture(scope="module")
def private():
    k = np.stack(np.meshgrid(*[np.linspace(0, 1, 801)[1:-1]] * 2)).reshape(2, -1)
    mean = np.array([0.2, 0.8]) @ k
    ratios = np.abs(np.log(np.concatenate([k / mean, (1 - k) / (1 - mean)])))
    return k[:, ratios.max(axis=0) <= 0.5]


@pytest.mark.parametrize("given", [["lip(0.5, [0.2, 0.8])"], ["lip(0.5, P)", "P == [0.2, 0.8]"]])
def test_the_least_eps_is_the_largest_ratio_on_that_grid(private, given):
    reached = np.abs(np.log(private[0] / private[1])).max()
    worst = verify.worst_case("between_rows(Dmax(A, B), K)", given)
    assert reached <= float(worst.lower) <= float(worst.upper) < reached + 1e-3
    assert worst.upper - worst.lower < 1e-30
    assert verify.recheck(worst.certificate).valid
    assert not verify.recheck(worst.certificate | {"given": ["lip(0.6, [0.2, 0.8])"]}).valid


def test_two_inputs_reach_what_a_grid_of_binary_mechanisms_does(private):
    reached = max((private[x] - 1.25 * private[z]).max() for x, z in permutations(range(2)))
    worst = verify.worst_case("eta(1.25, K)", "lip(0.5, [0.2, 0.8])")
    assert reached <= float(worst) < reached + 3e-3
    assert verify.recheck(worst.certificate).valid
    assert not verify.recheck(worst.certificate | {"given": ["lip(0.6, [0.2, 0.8])"]}).valid


@pytest.mark.parametrize(("prior", "exact"), [("[0, 1/2, 1/2]", "1"), ("[1/4, 1/4, 1/2]", "1/2")])
def test_an_input_with_no_mass_is_free_and_a_third_input_gives_room(prior, exact):
    assert verify.worst_case("eta_TV(K)", ["lip(log(2), P)", f"P == {prior}"]).exact == exact
