"""A Renyi divergence whose terms are past the limits of the arithmetic."""

from flint import fmpq

from verify.model.renyi import _at_a_huge_order, max_divergence, renyi


def test_a_renyi_divergence_of_a_huge_order_is_enclosed():
    first, second = ([fmpq(n, 10) for n in row] for row in ([7, 3, 0], [2, 5, 3]))
    for alpha in (fmpq(11, 10), fmpq(50)):
        enclosure = _at_a_huge_order(alpha, first, second)
        assert enclosure.low <= renyi(alpha, first, second) <= enclosure.high
    huge = renyi(fmpq(10**15), first, second)
    assert 0 < max_divergence(first, second) - huge.low < fmpq(1, 10**15)
    assert renyi(fmpq(10**15), second, first) > 10**100
