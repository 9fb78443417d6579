"""A law that is known only by balls gets a verdict that holds for all that they contain."""

import pytest
from flint import arb

import verify
from verify.channel.enclosed import enclosed

KEEP = arb(0.75, 1e-6)
FLIP = enclosed([[KEEP, 1 - KEEP], [1 - KEEP, KEEP]])


@pytest.mark.parametrize(
    ("eps", "delta", "verdict"),
    [
        ("log(3) + 1e-4", 0, "proved"),
        ("log(3) + 1e-6", 0, "supported"),
        ("log(3) - 1e-6", 0, "supported"),
        ("log(3) - 1e-4", 0, "refuted"),
        (0, "0.5001", "proved"),
        (0, "0.500001", "supported"),
        ("log(2)", "0.2499", "refuted"),
    ],
)
def test_a_verdict_covers_the_balls(eps, delta, verdict):
    assert verify.audit(FLIP, eps=eps, delta=delta).verdict == verdict


@pytest.mark.parametrize("times", [2, 50])
def test_equal_balls_do_not_cancel(times):
    same = verify.Mechanism.independent([FLIP] * times, [[0] * times, [0] * times])
    assert verify.audit(same, eps=1e-6).verdict == "supported"
    assert verify.audit(same, eps=1e-2).verdict == "proved"


def test_a_cascade_stays_an_enclosure():
    assert verify.audit(FLIP.cascade([[1, 0], [0, 1]]), eps="log(3) + 1e-6").verdict == "supported"


@pytest.mark.parametrize("row", [[arb(0, 1e-9), 1], [arb(0.5, 0.1), arb(0.5)], [KEEP, KEEP]])
def test_useless_balls_are_refused(row):
    with pytest.raises(verify.InputError):
        enclosed([row, [1, 0]])
