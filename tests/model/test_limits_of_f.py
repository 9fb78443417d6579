"""The limits of a convex f at the ends of its range, against its values far out."""

import pytest
from flint import fmpq

from verify.arithmetic import INF, maximum
from verify.model.calculus import limit
from verify.model.formula import traced

FAR = fmpq(10**40)


@pytest.mark.parametrize(
    "f",
    [
        lambda x: maximum(fmpq(1, 3) - x, 0),
        lambda x: maximum(x - 2, 3 * x - 7, 1 - x),
        lambda x: (x - 1) * (x - 1) / (3 * x + 2),
        lambda x: maximum(1 / x - 1, (1 - x) * (1 - x)),
        lambda x: maximum(x, x) - x,
        lambda x: (1 - x) / (-2 - x) - x * x,
    ],
)
def test_a_rational_f_has_the_limits_that_its_values_approach(f):
    for at_zero, far in ((True, f(1 / FAR)), (False, f(FAR) / FAR)):
        found = limit(traced(f), at_zero)
        if abs(far) > 10**30:
            assert found == (INF if far > 0 else -INF)
        else:
            assert abs(found - far) < fmpq(1, 10**30)
