"""A zero in a list can make a formula have no value nearly everywhere."""

import pytest

import verify

POINT_MASS = "Q == [1, 0]"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("KL(P, Q) - chi2(P, Q) == 0", [POINT_MASS]),
        ("0*KL(P, Q) + TV(P, Q) <= 1/2", [POINT_MASS]),
        ("KL(P, [1, 0]) - KL(P, [1, 0]) + TV(P, [1, 0]) <= 1/2", []),
    ],
)
def test_a_range_with_no_value_is_refused(claim, given):
    with pytest.raises(verify.InputError, match="no value on a whole range"):
        verify.check(claim, given, seconds=1)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("KL(P, Q) - chi2(P, Q) == 0", [POINT_MASS, "KL(P, Q) < inf"]),
        ("KL(Q, P) - chi2(Q, P) <= 0", [POINT_MASS]),  # infinite only on a boundary
        ("2*KL(P, Q) + chi2(P, Q) >= 0", [POINT_MASS]),  # infinity is a value
    ],
)
def test_a_boundary_or_an_infinite_value_is_not(claim, given):
    assert verify.check(claim, given, seconds=1).verdict != "refuted"
