import numpy as np
from flint import fmpq
from scipy.optimize import linprog

from verify.privacy.cones.cone import Cone
from verify.privacy.cones.pairwise import PairwiseDp, ldp_shapes


def test_the_number_of_shapes():
    assert [len(ldp_shapes(n)) for n in (2, 3, 4, 5)] == [5, 25, 149, 1081]


def splits(rays, column, costs=(), budgets=()):
    entries = [[float(k) for k in ray.entries] for ray in rays]
    rules = {"A_ub": costs, "b_ub": budgets} if costs else {}
    return linprog(np.zeros(len(rays)), A_eq=np.transpose(entries), b_eq=column, **rules).success


def test_every_column_splits_into_ldp_rays_at_no_cost():
    rays, pairs = PairwiseDp(2.0, 0.1, 4).rays(), [(x, z) for x in range(4) for z in range(4)]
    costs = [[ray.excess.get(pair, 0) for ray in rays] for pair in pairs]
    for column in np.random.default_rng(0).random((30, 4)) ** 3:
        assert splits(rays, column, costs, [max(column[x] - 2 * column[z], 0) for x, z in pairs])


def test_the_pml_rays_span_exactly_the_cone():
    counts, outcomes = [1, 1, 2, 5], set()
    rays = Cone(fmpq(1, 3), [fmpq(count, 12) for count in counts]).rays()
    for v in np.random.default_rng(0).random((80, 4)) ** 3:
        is_private = v.max() <= 3 * (v @ counts / 12 + v.min() / 4)
        assert splits(rays, v) == is_private
        outcomes.add(is_private)
    assert outcomes == {True, False}


def test_shared_steps_price_each_ray_as_its_entries_do():
    rng, ldp = np.random.default_rng(0), PairwiseDp(fmpq(5, 2), fmpq(1, 10), 4)
    prices = rng.integers(-99, 99, 4).tolist()
    rates = {pair: int(rng.integers(99)) for pair in ldp.ordered()}
    priced = list(ldp.priced(prices, rates))
    assert [tuple(k) for k, _ in priced] == [ray.entries for ray in ldp.rays()]
    for k, price in priced:
        excess = sum(rate * max(k[x] - ldp.a * k[z], 0) for (x, z), rate in rates.items())
        assert price == excess + sum(x * y for x, y in zip(k, prices, strict=True))
