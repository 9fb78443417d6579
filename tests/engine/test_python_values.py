import copy
import pickle
from fractions import Fraction

import numpy as np
import pytest

import verify

PURE = "ldp(eps, 0)"
LOSS = {"P": [5, 3, 2], "L": 1 - np.eye(3)}
RESULTS = {
    "proved": lambda: verify.check("TV(KP, KQ) <= eps/2 * TV(P, Q)", PURE),
    "refuted": lambda: verify.check("TV(KP, KQ) <= eps/9", PURE),
    "undecided": lambda: verify.check(
        "sqrt(H2(P, R)) <= sqrt(H2(P, Q)) + sqrt(H2(Q, R))", seconds=0.05
    ),
    "worst case": lambda: verify.worst_case("KL(KP, KQ)", PURE, eps=1),
    "derivation": lambda: verify.derive("TV(KP, KQ)", PURE, seed=np.int64(1)),
    "design": lambda: verify.design("loss(P, K, L)", PURE, eps=1, **LOSS),
    "recheck": lambda: verify.recheck(RESULTS["design"]().certificate),
    "sweep": lambda: verify.sweep("eta_TV(K)", PURE, [{"eps": 1}, {"eps": 2}]),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_that_has_been_read_can_be_pickled_and_copied(name):
    result = RESULTS[name]()
    shown = repr(result), result.to_dict()
    for other in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert (repr(other), other.to_dict()) == shown


def test_a_rechecked_loss_is_a_minimum():
    best = verify.design("2 * loss(P, K, L)", "ldp(log(2), 0)", **LOSS)
    found = verify.recheck(best.certificate)
    assert 0 < best.lower == found.result.lower <= found.result.upper == best.upper
    assert repr(found).startswith("valid certificate: minimum ")
    assert found.to_dict()["goal"] == "minimise"


@pytest.mark.parametrize("value", [np.array(0.1), np.float32(0.1), np.array(0.1, np.float32)])
def test_numpy_scalars_are_the_decimals_that_they_show(value):
    assert verify.worst_case("eta_TV(K)", "ldp(0, d)", d=value).upper == Fraction(1, 10)


def test_a_data_frame_gives_the_points_of_a_sweep():
    points = pytest.importorskip("pandas").DataFrame({"d": [0.25, 0.5]})
    assert [row.upper for row in verify.sweep("eta_TV(K)", "ldp(0, d)", points)] == [0.25, 0.5]


def test_arguments_of_the_wrong_kind():
    result = verify.check("TV(P, Q) <= 1", given=None)
    with pytest.raises(verify.InputError, match=r"result\.certificate"):
        verify.recheck(result)
    with pytest.raises(verify.InputError, match="must be a string"):
        verify.check("TV(P, Q) <= 1", given=3)


@pytest.mark.parametrize("points", [None, 3, {"eps": [1, 2]}, [{1: 2}]])
def test_a_sweep_needs_points(points):
    with pytest.raises(verify.InputError, match="Write points="):
        verify.sweep("eta_TV(K)", PURE, points)


def test_theorems_from_a_path(tmp_path):
    entry = '[[theorem]]\nid = "mine"\nclaim = "TV(P, Q) <= 1/2"\nverdict = "refuted"'
    (tmp_path / "paper.toml").write_text(entry)
    assert [x.result.verdict for x in verify.run_theorems(tmp_path / "paper.toml")] == ["refuted"]
