"""Designs against programs that list every column or every constraint."""

import math
from fractions import Fraction
from itertools import pairwise, product

import design_by_hand as plain
import numpy as np
import pytest
from by_hand import pml_ratio

import verify

KL, MI, LOSS = "KL(KP, KQ)", "MI(P, K)", "loss(P, K, L)"


def drawn(k, seed=0):
    return np.random.default_rng([k, seed]).dirichlet(np.ones(k), size=2)


def distances(k):
    return np.abs(np.subtract.outer(range(k), range(k)))


def assert_closed_at(found, expected, tolerance=1e-7):
    assert found.lower <= found.upper
    assert found.is_closed
    assert float(found.value) == pytest.approx(expected, abs=tolerance)


def assert_ldp(mechanism, a):
    assert all(sum(row) == 1 for row in mechanism)
    assert all(max(column) <= a * min(column) for column in zip(*mechanism, strict=True))


@pytest.mark.parametrize(
    ("eps", "value", "outputs"), [(1, 0.157890, 2), (3, 0.707970, 3), (6, 1.108297, 4)]
)
def test_published_example(eps, value, outputs):
    p = [0.5, 0.3, 0.15, 0.05]
    found = verify.design(KL, [f"ldp({eps}, 0)"], P=p, Q=p[::-1])
    assert_closed_at(found, value, 1e-6)
    assert found.mechanism.shape == (4, outputs)
    best = [name for name, x in found.comparisons.items() if x > float(found.lower) - 1e-12]
    assert best == {2: ["binary"], 3: [], 4: ["randomized response"]}[outputs]


@pytest.mark.parametrize("k", range(2, 13))
def test_staircase(k):
    (p, q), a = drawn(k), [2, 7, 40][k % 3]
    objectives = {KL: plain.kl(p, q), "H2(KP, KQ)": plain.hellinger(p, q), MI: plain.information(p)}
    for objective, share in objectives.items():
        data = {"P": p} if objective == MI else {"P": p, "Q": q}
        found = verify.design(objective, [f"ldp(log({a}), 0)"], **data)
        assert_closed_at(found, plain.staircase(share, k, math.log(a)))
        assert share(np.asarray(found.mechanism)).sum() == pytest.approx(float(found.value))
        assert_ldp(found.mechanism, a)


@pytest.mark.parametrize(
    ("objective", "share", "outer"),
    [
        ("KL(KQ, KP)", lambda u, v: v * np.log(v / u), float),
        ("Df((x - 1)*log(x), KP, KQ)", lambda u, v: (u - v) * np.log(u / v), float),
        (
            "KL(KP, KQ) + 2*chi2(KP, KQ)",
            lambda u, v: u * np.log(u / v) + 2 * (u - v) ** 2 / v,
            float,
        ),
        ("E(1.2, KP, KQ)", lambda u, v: np.maximum(u - 1.2 * v, 0), float),
        ("Renyi(3, KP, KQ)", lambda u, v: u**3 / v**2, lambda x: math.log(x) / 2),
        ("Renyi(1/2, KP, KQ)", lambda u, v: -np.sqrt(u * v), lambda x: -2 * math.log(-x)),
    ],
)
def test_other_divergences(objective, share, outer):
    p, q = drawn(7)
    expected = outer(plain.staircase(lambda columns: share(p @ columns, q @ columns), 7, 3))
    assert_closed_at(verify.design(objective, ["ldp(3, 0)"], P=p, Q=q), expected)


def test_zeros_and_tied_ratios():
    p, q = np.array([[4, 2, 2, 0, 0, 1, 3, 8], [0, 1, 1, 0, 5, 5, 6, 2]]) / 20
    found = verify.design(KL, ["ldp(3, 0)"], P=p, Q=q)
    assert_closed_at(found, plain.staircase(plain.kl(p, q), 8, 3))
    found = verify.design(MI, ["ldp(3, 0)"], P=p)
    assert_closed_at(found, plain.staircase(plain.information(p), 8, 3))


@pytest.mark.parametrize(
    "given", ["ldp(1, 1e-9)", "pml(3, 1/10)", f"prior_pml(2, [{', '.join(['1/7'] * 7)}])"]
)
def test_infinite_optimum(given):
    found = verify.design(KL, [given], P=[5, 5, 0, 0, 0, 0, 1], Q=[0, 2, 2, 2, 2, 2, 1])
    assert found.lower == found.upper == math.inf
    assert found.to_dict()["lower"] == "inf"


def test_extreme_levels():
    p, q = drawn(9)
    assert verify.design(KL, ["ldp(0, 0)"], P=p, Q=q).upper == 0
    faint = verify.design(KL, ["ldp(1e-6, 0)"], P=p, Q=q)
    assert faint.is_closed
    assert float(faint.value) == pytest.approx((1e-6 * np.abs(p - q).sum() / 2) ** 2 / 2, rel=1e-5)
    for eps in (40, 2000):
        found = verify.design(KL, [f"ldp({eps}, 0)"], P=p, Q=q)
        assert_closed_at(found, p @ np.log(p / q))


@pytest.mark.parametrize(("k", "delta"), [(2, 0.1), (3, 0.01), (4, 0.05), (5, 0.2)])
def test_approximate_ldp(k, delta):
    p, q = drawn(k)
    columns = plain.levels(k, [0, *(3.0**-n for n in range(k))])
    given = [f"ldp(log(3), {delta})"]
    found = verify.design(KL, given, P=p, Q=q)
    assert_closed_at(found, plain.best_mixture(plain.kl(p, q), columns, 3, delta))
    for mine, theirs in product(found.mechanism, repeat=2):
        excess = sum(max(x - 3 * z, 0) for x, z in zip(mine, theirs, strict=True))
        assert excess <= Fraction(str(delta))
    found = verify.design(MI, given, P=p)
    assert_closed_at(found, plain.best_mixture(plain.information(p), columns, 3, delta))


def test_six_inputs_with_delta_close():
    p, q = drawn(6)
    found = verify.design(KL, ["ldp(1, 0.05)"], P=p, Q=q, seconds=300)
    assert found.is_closed
    assert found.lower > verify.design(KL, ["ldp(1, 0)"], P=p, Q=q).upper


@pytest.mark.parametrize("delta", [0.001, 0.1])
def test_the_open_bounds_hold_where_the_optimum_is_known(monkeypatch, delta):
    p, q = drawn(5)
    questions = [(KL, {"Q": q}), (MI, {}), (LOSS, {"L": distances(5)})]
    given = [f"ldp(1, {delta})"]
    known = [verify.design(objective, given, P=p, **data) for objective, data in questions]
    monkeypatch.setattr("verify.reductions.design.columns._LISTED_WITH_DELTA", 3)
    monkeypatch.setattr("verify.reductions.design.losses._MOST_ROWS", 0)
    for (objective, data), optimum in zip(questions, known, strict=True):
        found = verify.design(objective, given, P=p, **data)
        assert found.lower <= optimum.upper
        assert optimum.lower <= found.upper
        assert 0 < found.gap < 0.6


def test_a_small_delta_leaves_a_small_gap():
    p, q = drawn(40)
    assert 0 < verify.design(KL, ["ldp(2, 1e-8)"], P=p, Q=q).gap < 1e-5


@pytest.mark.parametrize(("k", "a"), [(3, 2), (5, 3), (6, 1.5), (6, 5)])
def test_pml(monkeypatch, k, a):
    (p, q), c = drawn(k), Fraction(1, k + 3)
    classes = {f"pml(log({a}), {c})": plain.floored_priors(k, float(c))}
    classes[f"prior_pml(log({a}), P)"] = p[None]
    for given, priors in classes.items():
        columns = plain.vertices(priors, a)
        found = verify.design(KL, [given], P=p, Q=q)
        assert_closed_at(found, plain.best_mixture(plain.kl(p, q), columns))
        assert "prior" in given or pml_ratio(c, list(found.mechanism)) <= a
        optimum = plain.best_mixture(plain.information(p), columns)
        assert_closed_at(verify.design(MI, [given], P=p), optimum)
        with monkeypatch.context() as patch:
            patch.setattr("verify.reductions.design.columns._LISTED_UNPRICED", 2)
            priced = verify.design(MI, [given], P=p)
        assert 0.8 * optimum < priced.lower <= optimum + 1e-7
        assert optimum - 1e-7 <= priced.upper
        found = verify.design(LOSS, [given], P=p, L=distances(k))
        assert_closed_at(found, plain.least_loss(p, distances(k), a, priors=priors))


@pytest.mark.parametrize(("k", "m"), [(3, 3), (5, 4), (9, 5), (12, 14)])
def test_losses(k, m):
    p, costs = drawn(k)[0], np.random.default_rng(k).normal(size=(k, m))
    line = [pair for x, z in pairwise(range(k)) for pair in ((x, z), (z, x))]
    classes = {"ldp(log(3), 0)": {}, "dp(log(3), 0)": {"pairs": line}}
    if m <= 5:
        classes["ldp(log(3), 0.1)"] = {"delta": 0.1}
        classes["dp(log(3), 0.1)"] = {"pairs": line, "delta": 0.1}
    for given, options in classes.items():
        found = verify.design(LOSS, [given], P=p, L=costs)
        assert_closed_at(found, plain.least_loss(p, costs, 3, **options))
        assert float(found.upper) == pytest.approx(p @ (found.mechanism * costs).sum(axis=1))
        assert float(found.lower) <= min(found.comparisons.values()) + 1e-12
        found = verify.design("worst_loss(K, L)", [given], L=costs)
        assert_closed_at(found, plain.least_loss(None, costs, 3, **options))


def test_a_neighbour_relation_given_one_way():
    p, ring = drawn(7)[0], np.roll(np.eye(7, dtype=int), 1, axis=1)
    pairs = list(map(tuple, np.argwhere(ring + ring.T)))
    found = verify.design(LOSS, ["dp(1, 0, N)"], P=p, L=distances(7), N=ring)
    assert_closed_at(found, plain.least_loss(p, distances(7), math.e, pairs=pairs))


def test_a_long_line_of_neighbours_closes():
    found = verify.design(LOSS, ["dp(1, 0)"], P=drawn(48)[0], L=distances(48), seconds=300)
    assert found.is_closed


def test_losses_agree_with_libqif():
    qif = pytest.importorskip("qif")
    for k, eps in [(6, 0.5), (10, 2.0)]:
        p, costs = drawn(k)[0], np.random.default_rng(k).random((k, k))
        theirs = qif.mechanism.d_privacy.min_loss_given_d(
            p, k, lambda x, z, eps=eps: eps * (x != z), lambda x, y, costs=costs: costs[x, y]
        )
        found = verify.design(LOSS, [f"ldp({eps}, 0)"], P=p, L=costs)
        assert_closed_at(found, p @ (theirs * costs).sum(axis=1), 1e-6)


@pytest.mark.parametrize("cap", [2, 3])
def test_a_cap_on_the_outputs(cap):
    (p, q), a = drawn(7), math.exp(5)
    responses = (
        np.where(np.equal.outer(blocks, range(n)), a, 1) / (a + n - 1)
        for n in range(2, cap + 1)
        for blocks in product(range(n), repeat=7)
    )
    values = [(plain.kl(p, q)(K).sum(), plain.information(p)(K).sum()) for K in responses]
    given = ["ldp(5, 0)", f"outputs <= {cap}"]
    found = verify.design(KL, given, P=p, Q=q)
    assert_closed_at(found, max(values)[0])
    assert found.upper < verify.design(KL, given[:1], P=p, Q=q).lower
    found, best = verify.design(MI, given, P=p), max(value for _, value in values)
    assert found.mechanism.shape[1] <= cap
    assert 0.98 * best <= found.lower
    assert best - 1e-12 <= found.upper <= math.log(cap)


def test_a_loose_cap_adds_no_outputs_and_an_equation_does():
    p, q = drawn(6)
    assert verify.design(KL, ["ldp(1/10)", "outputs <= 5000"], P=p, Q=q).mechanism.shape == (6, 2)
    assert verify.design(KL, ["ldp(1/10)", "outputs == 5"], P=p, Q=q).mechanism.shape == (6, 5)


def test_two_classes_at_once():
    p, given = drawn(5)[0], ["ldp(2, 0)", "prior_pml(1, P)"]
    alone = [verify.design(LOSS, [one], P=p, L=distances(5)).upper for one in given]
    both = verify.design(LOSS, given, P=p, L=distances(5))
    assert both.is_closed
    assert both.lower >= max(alone) - 1e-12
    assert verify.design(MI, given, P=p).upper == min(
        verify.design(MI, [g], P=p).upper for g in given
    )


@pytest.mark.parametrize(
    "p", [drawn(100)[0], np.ones(100, dtype=int), 1 / np.arange(1, 101) ** 1.5 / 2.41287409870372]
)
def test_mutual_information_for_a_hundred_inputs(p):
    found = verify.design(MI, ["ldp(1, 0)"], P=p, seconds=300)
    assert 0 <= found.gap < 1e-6


def test_mutual_information_when_many_inputs_outweigh_a_good_set():
    found = verify.design(MI, ["ldp(7, 0)"], P=drawn(60)[0], seconds=300)
    assert found.lower > found.comparisons["randomized response"]
    assert 0 <= found.gap < 1e-4


def test_an_exhausted_budget_leaves_a_private_mechanism_and_a_true_bound():
    p = drawn(20)[0]
    optimum = verify.design(MI, ["ldp(log(9), 0)"], P=p, seconds=300)
    hurried = verify.design(MI, ["ldp(log(9), 0)"], P=p, seconds=1e-6)
    assert hurried.lower < optimum.lower <= hurried.upper
    assert "best found" in repr(hurried)
    assert_ldp(hurried.mechanism, 9)


def test_pml_under_a_prior_does_not_bind_an_input_of_no_mass():
    given, known = ["prior_pml(0, P)"], {"P": ["1/2", "1/2", 0], "Q": [0, 0, 1]}
    revealing = [[1, 0], [1, 0], [0, 1]]
    assert verify.check("prior_PML(P, K) == 0", K=revealing, P=known["P"]).verdict == "proved"
    assert verify.Mechanism(revealing).pml(prior=known["P"]).upper == 0
    assert verify.check("TV(KP, KQ) <= 1/2", given, **known).verdict == "refuted"
    with pytest.raises(verify.InputError, match="input 3 free"):
        verify.design("TV(KP, KQ)", given, **known)
    whole, part = (verify.design(MI, ["prior_pml(1/2, P)"], P=p) for p in ([1, 2, 0], [1, 2]))
    assert_closed_at(whole, float(part.lower))
