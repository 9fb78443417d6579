"""Each reduction against a search over whole mechanisms and input pairs on larger alphabets.

The search alternates between two linear programs: the best mechanism for the inputs, and the best
inputs for the mechanism. It must never beat a reduction, and from enough starts it reaches it.
"""

import cvxpy as cp
import numpy as np
import pytest

import verify

INPUTS, OUTPUTS = 4, 3


def ldp(a, delta):
    return lambda k: [
        cp.sum(cp.pos(k[x] - a * k[z])) <= delta
        for x in range(k.shape[0])
        for z in range(k.shape[0])
    ]


def pml(a, c):
    priors = c + (1 - INPUTS * c) * np.eye(INPUTS)
    return lambda k: [k[x] <= a * (prior @ k) for x in range(INPUTS) for prior in priors]


def limit(gamma, t):
    return lambda p, q: [cp.sum(cp.pos(p - gamma * q)) <= t]


def floor(c):
    return lambda p, q: [p >= c, q >= c]


def search(h, classes, on_inputs, fixed=None, starts=12):
    """The largest E_h found after a cascade of one mechanism from each class."""
    rng, best = np.random.default_rng(0), 0.0
    p, q = cp.Variable(INPUTS, nonneg=True), cp.Variable(INPUTS, nonneg=True)
    test = cp.Parameter(INPUTS)
    allowed = [cp.sum(p) == 1, cp.sum(q) == 1, *(c for rule in on_inputs for c in rule(p, q))]
    choose_inputs = cp.Problem(cp.Maximize(test @ (p - h * q)), allowed)
    choose_stage = []
    for index, rule in enumerate(classes):
        k = cp.Variable((OUTPUTS if index else INPUTS, OUTPUTS), nonneg=True)
        gain = cp.Parameter(k.shape)
        problem = cp.Problem(
            cp.Maximize(cp.sum(cp.multiply(gain, k))), [cp.sum(k, 1) == 1, *rule(k)]
        )
        choose_stage.append((problem, k, gain))
    for _ in range(starts):
        event = np.eye(OUTPUTS)[rng.integers(OUTPUTS)]
        event = event if rng.random() < 0.5 else 1 - event
        stages = [rng.dirichlet([0.1] * OUTPUTS, k.shape[0]) for _, k, _ in choose_stage] or [fixed]
        for _ in range(3):
            test.value = chain(stages, event)
            choose_inputs.solve(cp.HIGHS)
            signed = p.value - h * q.value
            for index, (problem, k, gain) in enumerate(choose_stage):
                gain.value = np.outer(signed, chain(stages[index + 1 :], event))
                problem.solve(cp.HIGHS)
                stages[index] = k.value
                signed = signed @ k.value
        best = max(best, (p.value - h * q.value) @ chain(stages, event))
    return best


def chain(stages, event):
    return stages[0] @ chain(stages[1:], event) if stages else event


FIXED = [[0.7, 0.2, 0.1], [0.1, 0.1, 0.8], [0.3, 0.6, 0.1], [0.25, 0.25, 0.5]]


@pytest.mark.parametrize(
    ("h", "given", "classes", "on_inputs"),
    [
        (1.5, ["ldp(log(4), 0.1)", "E(1.5, P, Q) <= 0.7"], [ldp(4, 0.1)], [limit(1.5, 0.7)]),
        (1.2, ["ldp(log(3), 0.2)", "E(2, P, Q) <= 0.3", "TV(P, Q) <= 0.5"], [ldp(3, 0.2)],
         [limit(2, 0.3), limit(1, 0.5)]),
        (1, ["ldp(log(5), 0)", "E(3, Q, P) <= 0.1"], [ldp(5, 0)],
         [lambda p, q: limit(3, 0.1)(q, p)]),
        (1.5, ["pml(log(2), 0.15)", "inputs == 4"], [pml(2, 0.15)], []),
        (1.1, ["pml(log(2), 0.1)", "inputs == 4", "E(2, P, Q) <= 0.4"],
         [pml(2, 0.1)], [limit(2, 0.4)]),
        (1.1, ["pml(log(2), 0.1)", "inputs == 4", "minp(P) >= 0.1", "minp(Q) >= 0.1"],
         [pml(2, 0.1)], [floor(0.1)]),
        (1.2, ["ldp(log(6), 0.1, steps=2)", "TV(P, Q) <= 0.8"], [ldp(6, 0.1)] * 2, [limit(1, 0.8)]),
        (1.3, [f"K == {FIXED}", "E(2, P, Q) <= 0.3"], [], [limit(2, 0.3)]),
    ],
)  # fmt: skip
def test_hockey_stick(h, given, classes, on_inputs):
    found = verify.worst_case(f"E({h}, KP, KQ)", given)
    assert found.lower == found.upper > 0
    assert search(h, classes, on_inputs, np.array(FIXED)) == pytest.approx(found.upper, abs=1e-6)


@pytest.mark.parametrize(
    ("delta", "given", "classes", "on_inputs"),
    [
        (0.2, ["ldp(log(3), 0.1)", "TV(P, Q) <= 0.6"], [ldp(3, 0.1)], [limit(1, 0.6)]),
        (0.05, ["pml(log(2), 0.1)", "inputs == 4", "minp(P) >= 0.1", "minp(Q) >= 0.1"],
         [pml(2, 0.1)], [floor(0.1)]),
    ],
)  # fmt: skip
def test_max_divergence_is_where_the_hockey_stick_falls_to_delta(delta, given, classes, on_inputs):
    ratio = float(verify.worst_case(f"exp(Dmax(KP, KQ, {delta}))", given))
    assert search(ratio, classes, on_inputs) == pytest.approx(delta, abs=1e-6)
