import operator
import random

import pytest
from flint import fmpq

from verify.arithmetic.rational_function import RationalFunction

X, Y = RationalFunction.generators(["x", "y"])
POINT = fmpq(1009, 37), fmpq(-211, 997)


def at_point(x):
    return x.numerator(*POINT) / x.denominator(*POINT) if isinstance(x, RationalFunction) else x


def test_operations_agree_with_rationals_and_keep_one_form():
    rng = random.Random(0)
    rationals = [0, 1, -2, fmpq(0), fmpq(3, 4)]
    functions = [X, Y, X - X, X.constant(1), 2 * X + 1, 3 / (2 * Y - 1)]
    for _ in range(600):
        pair = rng.choice(functions), rng.choice([*functions, *rationals])
        left, right = rng.sample(pair, 2)
        operation = rng.choice([operator.add, operator.sub, operator.mul, operator.truediv])
        if operation is operator.truediv and at_point(right) == 0:
            with pytest.raises(ZeroDivisionError):
                operation(left, right)
            continue
        found = operation(left, right)
        assert at_point(found) == operation(at_point(left), at_point(right))
        assert found.numerator.gcd(found.denominator) == 1
        assert found.denominator.leading_coefficient() == 1
        if len(found.numerator) + len(found.denominator) < 6 and len(functions) < 20:
            functions.append(found)
