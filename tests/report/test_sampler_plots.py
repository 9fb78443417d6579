import math
import random

import numpy as np
import pytest

import verify
from verify.report import canvas


def lines_of(result):
    ax = result.plot(canvas.new_axes())
    return {line.get_label(): line.get_data() for line in ax.lines}


def laplace(x, rng):
    return x + rng.laplace(0, 1)


def test_the_profile_of_real_outputs_is_that_of_laplace_noise():
    lines = lines_of(verify.audit(laplace, inputs=[0.0, 1.0], eps=1, ideal=True))
    eps, delta = lines[r"least $\delta$"]
    assert delta == pytest.approx(np.maximum(1 - np.exp((eps - 1) / 2), 0), abs=1e-9)
    assert np.ravel(lines["claim"]).tolist() == [1, 0]


def test_floats_that_leak_are_drawn_beside_the_real_numbers():
    result = verify.audit(laplace, inputs=[0.0, 1.0], eps=1)
    lines = lines_of(result)
    assert lines[r"floats: $\delta$ is at least"][1][-1] == pytest.approx(float(result.delta.lower))
    assert lines[r"real numbers: least $\delta$"][1][-1] == 0


def test_a_black_box_shows_its_bound_reaching_a_false_claim():
    def response(x):
        return x if random.random() < 0.8 else 1 - x

    result = verify.audit(response, inputs=[0, 1], eps=1, trace=False, seed=0)
    lines = lines_of(result)
    draws, bounds = next(data for label, data in lines.items() if "lower bound" in label)
    assert (draws[-1], bounds[-1]) == (result.samples, result.epsilon)
    assert bounds[0] == 0 < lines["claim"][1][0] <= bounds[-1] < math.log(4)


def test_a_derived_formula_is_no_claim():
    found = verify.derive("eta_TV(K)", "ldp(eps, 0)")
    assert found.latex in repr(found)
    assert {*lines_of(found)} == {"derived formula", "worst case"}
