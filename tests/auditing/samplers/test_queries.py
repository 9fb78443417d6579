"""The usual neighbours for vectors of queries."""

import json

import numpy as np
import pytest

import verify
from verify.cli.main import main
from verify.testing import neighbouring_queries


@pytest.mark.parametrize("length", [1, 2, 5, 10])
@pytest.mark.parametrize("changed", ["all", "one"])
def test_neighbours_differ_by_the_sensitivity(length, changed):
    found = neighbouring_queries(length, changed, sensitivity=0.5)
    gaps = np.abs(np.diff(found["neighbours"], axis=1))[:, 0]
    assert gaps.shape[1] == length
    assert (gaps.max(axis=1) == 0.5).all()
    assert np.count_nonzero(gaps, axis=1).max() == (length if changed == "all" else 1)
    assert {x for pair in found["neighbours"] for x in pair} == set(found["inputs"])


def noisy_sum(answers, n):
    return sum(answers) + np.random.geometric(0.6, n) - np.random.geometric(0.6, n)


@pytest.mark.parametrize(("changed", "verdict"), [("all", "refuted"), ("one", "supported")])
def test_a_sum_with_the_noise_for_one_answer(changed, verdict, capsys):
    claim = ["--eps", "1", "--queries", "3", "--changed", changed, "--batch", "--json"]
    main(["audit", f"{__file__}:noisy_sum", *claim])
    assert json.loads(capsys.readouterr().out)["verdict"] == verdict


@pytest.mark.parametrize("given", [{"length": 0}, {"changed": 2}, {"sensitivity": -1}])
def test_bad_patterns(given):
    with pytest.raises(verify.InputError, match=next(iter(given))):
        neighbouring_queries(**{"length": 3} | given)
