"""Each reduction against a search over whole mechanisms and pairs, on larger alphabets.

The search climbs the convex objective by linear programs, in the mechanism and in the inputs by
turns. It must never beat an upper bound, and from enough starts it reaches an exact one.
"""

from itertools import product

import cvxpy as cp
import numpy as np
import pytest
from reductions.test_reductions_by_search import FIXED, INPUTS, floor, ldp, limit, pml
from scipy.special import rel_entr

import verify

OUTPUTS = 8
TERMS = {
    "KL(KP, KQ)": rel_entr,
    "H2(KP, KQ)": lambda p, q: (np.sqrt(p) - np.sqrt(q)) ** 2,
    "JS(KP, KQ)": lambda p, q: (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)) / 2,
    "exp(2*Renyi(3, KQ, KP))": lambda p, q: q**3 / p**2,
    "Df((x - 1)^4, KP, KQ)": lambda p, q: (p - q) ** 4 / q**3,
    "chi2(KP, KQ) + 2*KL(KQ, KP) + E(1.2, KP, KQ)": lambda p, q: (
        (p - q) ** 2 / q + 2 * rel_entr(q, p) + np.maximum(p - 1.2 * q, 0)
    ),
}
KL, H2, JS, RENYI, QUARTIC, SUM = TERMS


def slopes(term, p, q):
    p, q, step = p + 1e-9, q + 1e-9, 1e-6
    here = term(p, q)
    along = term(p * (1 + step), q) - here, term(p, q * (1 + step)) - here
    return along[0] / (p * step), along[1] / (q * step)


def search(term, mechanism, on_inputs, outputs=OUTPUTS, enough=-np.inf):
    """Ten starts, and more while the best is not enough: HiGHS breaks ties by its version."""
    rng, best = np.random.default_rng(0), -np.inf
    p, q = cp.Variable(INPUTS, nonneg=True), cp.Variable(INPUTS, nonneg=True)
    k = cp.Variable((INPUTS, outputs if callable(mechanism) else 3), nonneg=True)
    for_p, for_q, for_k = cp.Parameter(INPUTS), cp.Parameter(INPUTS), cp.Parameter(k.shape)
    allowed = [cp.sum(p) == 1, cp.sum(q) == 1, *(c for rule in on_inputs for c in rule(p, q))]
    choose_inputs = cp.Problem(cp.Maximize(for_p @ p + for_q @ q), allowed)
    rules = mechanism(k) if callable(mechanism) else [k == np.array(mechanism)]
    choose_k = cp.Problem(cp.Maximize(cp.sum(cp.multiply(for_k, k))), [cp.sum(k, 1) == 1, *rules])
    for start in range(100):
        if start >= 10 and best >= enough:
            break
        for_p.value, for_q.value = rng.normal(size=(2, INPUTS))
        choose_inputs.solve(cp.HIGHS)
        u, v = slopes(term, *rng.dirichlet([1] * k.shape[1], 2))
        for _ in range(5):
            for_k.value = np.outer(p.value, u) + np.outer(q.value, v)
            choose_k.solve(cp.HIGHS)
            rows = np.maximum(k.value, 0)
            u, v = slopes(term, np.abs(p.value) @ rows, np.abs(q.value) @ rows)
            for_p.value, for_q.value = rows @ u, rows @ v
            choose_inputs.solve(cp.HIGHS)
            masses = np.abs(p.value) @ rows + 1e-14, np.abs(q.value) @ rows + 1e-14
            u, v = slopes(term, *masses)
            best = max(best, term(*masses).sum())
    return best


def reverse(rule):
    return lambda p, q: rule(q, p)


PML, FLOORS = ["pml(log(2), 0.1)", "inputs == 4"], ["minp(P) >= 0.1", "minp(Q) >= 0.1"]


@pytest.mark.parametrize(
    ("objective", "given", "mechanism", "on_inputs"),
    [
        (KL, ["ldp(log(20), 0)", "TV(P, Q) <= 1/4"], ldp(20, 0), [limit(1, 0.25)]),
        (H2, ["ldp(log(3), 0.1)", "E(2, Q, P) <= 0.1"], ldp(3, 0.1), [reverse(limit(2, 0.1))]),
        (RENYI, ["ldp(log(4), 0)", "E(2, P, Q) <= 0.2"], ldp(4, 0), [limit(2, 0.2)]),
        (QUARTIC, ["ldp(log(4), 0)", "Dmax(P, Q) <= log(2)"], ldp(4, 0), [limit(2, 0)]),
        (SUM, ["ldp(log(5), 0)", "TV(P, Q) <= 0.3", "E(2, P, Q) <= 0.1"], ldp(5, 0),
         [limit(1, 0.3), limit(2, 0.1)]),
        (KL, ["ldp(log(3), 0.1)", "inputs == 4", *FLOORS], ldp(3, 0.1), [floor(0.1)]),
        (KL, PML, pml(2, 0.1), []),
        (JS, ["pml(log(3), 0.2)", "inputs == 4", "TV(P, Q) <= 0.5"], pml(3, 0.2), [limit(1, 0.5)]),
        (KL, [*PML, *FLOORS, "TV(P, Q) <= 0.3"], pml(2, 0.1), [floor(0.1), limit(1, 0.3)]),
        (H2, [*PML, "minp(Q) >= 0.2"], pml(2, 0.1), [lambda p, q: [q >= 0.2]]),
        (KL, [f"K == {FIXED}", "TV(P, Q) <= 0.3"], FIXED, [limit(1, 0.3)]),
    ],
)  # fmt: skip
def test_column_shapes(objective, given, mechanism, on_inputs):
    exact = float(verify.worst_case(objective, given))
    found = search(TERMS[objective], mechanism, on_inputs, enough=0.98 * exact)
    assert 0.98 * exact <= found <= exact + 1e-6


def test_two_outputs():
    given = ["ldp(log(5), 0.1)", "E(2, P, Q) <= 0.2"]
    exact = float(verify.worst_case(H2, given, outputs=2))
    assert search(TERMS[H2], ldp(5, 0.1), [limit(2, 0.2)], 2) == pytest.approx(exact, abs=1e-6)
    assert exact < float(verify.worst_case(H2, given))


def random_private(rng, a, delta, inputs, outputs):
    """A mechanism mixed with a blind one until it is just private."""
    rows, blind = rng.dirichlet([0.3] * outputs, inputs), rng.dirichlet([3] * outputs)
    mixed = np.linspace(1, 0, 200)[:, None, None] * (rows - blind) + blind
    excess = np.maximum(mixed[:, :, None] - a * mixed[:, None], 0).sum(-1).max((1, 2))
    return mixed[np.argmax(excess <= delta)]


def upper(objective, *given):
    return float(verify.worst_case(objective, given, seconds=0.05).upper)


def test_floors_on_the_outputs():
    floors = "minp(KP) >= 0.05", "minp(KQ) >= 0.1"
    bound = upper(KL, "ldp(log(2), 0.2)", "TV(P, Q) <= 0.6", *floors)
    rng, seen = np.random.default_rng(0), []
    for _ in range(1500):
        rows = random_private(rng, 2, 0.2, 3, rng.integers(2, 5))
        shared = 0.4 * rng.dirichlet([0.3] * 3) @ rows
        p, q = shared + 0.6 * rows[0], shared + 0.6 * rows[1]
        if p.min() >= 0.05 and q.min() >= 0.1:
            seen.append(rel_entr(p, q).sum())
    assert 0.6 * bound < max(seen) <= bound


def test_floors_on_the_outputs_alone():
    """The class excludes nothing, so the outputs can be (3/4, 1/4) and its reverse."""
    given = ["pml(log(10), 1/10)", "inputs == 2", "minp(KP) >= 1/4", "minp(KQ) >= 1/4"]
    assert upper(KL, *given) == pytest.approx(np.log(3) / 2)


def test_cascades_and_mutual_information():
    cascade = upper(KL, "ldp(log(4), 0, steps=2)")
    information = upper("MI(P, K)", "ldp(log(4), 0)", "inputs == 4")
    rng = np.random.default_rng(0)
    for _ in range(200):
        first, second = (random_private(rng, 4, 1e-12, *shape) for shape in ((4, 2), (2, 2)))
        assert rel_entr(*(first @ second)[:2]).sum() <= cascade
        assert rel_entr(first, first.mean(0)).sum(1).mean() <= information


@pytest.mark.parametrize(
    ("given", "rule"), [("ldp(log(3), 0.1)", ldp(3, 0.1)), ("pml(log(2), 0.1)", pml(2, 0.1))]
)
def test_leakage_and_doeblin(given, rule):
    """With as many outputs as inputs, each output can have its extreme on the diagonal."""
    k = cp.Variable((INPUTS, INPUTS), nonneg=True)
    for objective, sign in (("exp(leakage(K))", 1), ("-doeblin(K)", -1)):
        problem = cp.Problem(cp.Maximize(sign * cp.trace(k)), [cp.sum(k, 1) == 1, *rule(k)])
        found = verify.worst_case(objective, given, inputs=INPUTS)
        assert problem.solve(cp.HIGHS) == pytest.approx(float(found))


@pytest.mark.parametrize(("objective", "gamma"), list(product([KL, H2, JS], [1, 2])))
def test_binary_tests(objective, gamma):
    """Against every pair on three letters, from a grid."""
    grid = np.array([(i, j, 40 - i - j) for i in range(41) for j in range(41 - i)]) / 40
    p, q = grid[:, None], grid[None]
    within = TERMS[objective](p, q).sum(-1) <= 0.2
    best = np.maximum(q - gamma * p, 0).sum(-1)[within].max()
    found = verify.worst_case(f"E({gamma}, Q, P)", f"{objective.replace('KP, KQ', 'P, Q')} <= 0.2")
    assert float(found) - 0.04 <= best <= float(found)
