"""The strategies are private by an independent check, reach extremes, and shrink."""

import math
from fractions import Fraction as F
from itertools import product
from random import Random

import pytest
from by_hand import hockey_stick, pml_ratio, push, theorem_1
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import verify
from verify import strategies as vs

SHRUNK = 1 - F(1, 10**6)


def excess(gamma, p, q):
    return sum(max(x - gamma * y, 0) for x, y in zip(p, q, strict=True))


def delta_of(a, mechanism):
    return max(excess(a, p, q) for p, q in product(set(mechanism), repeat=2))


def found(strategy, condition, seed=0, shrink=False):
    """An example within 200, or else NoSuchExample."""
    phases = [Phase.generate, Phase.shrink][: 1 + shrink]
    limits = settings(max_examples=200, phases=phases, derandomize=False)
    return find(strategy, condition, settings=limits, random=Random(seed))


@given(st.data(), vs.sizes(), vs.log_epsilons() | vs.epsilons() | st.just(0), vs.deltas())
def test_ldp_mechanisms_are_private(data, inputs, eps, delta):
    outputs = data.draw(st.none() | vs.sizes(1, 5))
    mechanism = data.draw(vs.ldp_mechanisms(eps, delta, inputs=inputs, outputs=outputs))
    assert mechanism.is_exact
    assert mechanism.shape == (inputs, outputs or mechanism.shape[1])
    assert delta_of(verify.exp_below(eps), mechanism) <= delta


@given(st.data(), vs.sizes(), vs.log_epsilons() | st.just(0))
def test_pml_mechanisms_are_private(data, inputs, eps):
    c = data.draw(vs.floors(inputs))
    mechanism = data.draw(vs.pml_mechanisms(eps, c, inputs=inputs))
    assert pml_ratio(c, list(mechanism)) <= verify.exp_below(eps)


@given(st.data(), vs.sizes(2, 5), vs.probabilities(), vs.gammas("log(5)"))
def test_pairs_are_exactly_as_far_apart_as_asked(data, size, t, gamma):
    p, q = data.draw(vs.pairs(size, t, gamma=gamma))
    assert (sum(p), sum(q), len(p), len(q)) == (1, 1, size, size)
    assert min(p + q) >= 0
    assert hockey_stick(gamma, p, q) == t


@pytest.mark.parametrize(
    ("divergence", "term"),
    [
        ("KL", lambda p, q: p and p * math.log(p / q)),
        ("chi2", lambda p, q: q and (p - q) ** 2 / q),
        ("H2", lambda p, q: (math.sqrt(p) - math.sqrt(q)) ** 2),
    ],
)
@settings(max_examples=10)
@given(data=st.data(), t=vs.probabilities())
def test_pairs_at_a_smooth_divergence(divergence, term, data, t):
    p, q = data.draw(vs.pairs(4, t, divergence=divergence))
    assert sum(p) == sum(q) == 1
    assert t - 1e-9 <= sum(map(term, p, q)) <= t + 1e-14


@given(vs.distributions(5, floor="1/10"))
def test_distributions_keep_their_floor(p):
    assert (sum(p), len(p)) == (1, 5)
    assert min(p) >= F(1, 10)


@given(vs.ldp_cases())
def test_theorem_1_survives(case):
    assert excess(case.gamma, case.P, case.Q) == case.t
    assert list(case.KP) == push(case.P, list(case.K))
    bound = theorem_1(case.exp_eps, case.delta, case.gamma, case.t)
    assert excess(case.gamma, case.KP, case.KQ) <= bound


def breaks_shrunk_theorem(case):
    bound = theorem_1(case.exp_eps, case.delta, case.gamma, case.t)
    return excess(case.gamma, case.KP, case.KQ) > SHRUNK * bound


@st.composite
def separate_draws(draw, inputs):
    """The mechanism and the pair know nothing of each other."""
    eps, delta, t = draw(vs.log_epsilons()), draw(vs.deltas()), draw(vs.probabilities())
    gamma, mechanism = draw(vs.gammas(eps)), draw(vs.ldp_mechanisms(eps, delta, inputs=inputs))
    return vs.LdpCase(eps, delta, gamma, t, mechanism, *draw(vs.pairs(inputs, t, gamma=gamma)))


@pytest.mark.parametrize("strategy", [vs.ldp_cases, separate_draws])
@pytest.mark.parametrize("inputs", [4, 8])
@pytest.mark.parametrize("seed", range(3))
def test_theorem_1_shrunk_by_a_millionth_is_refuted(strategy, inputs, seed):
    assert len(found(strategy(inputs), breaks_shrunk_theorem, seed).K) == inputs


@pytest.mark.parametrize("inputs", [4, 8])
def test_the_lower_branch_is_reached_too(inputs):
    def on_lower_branch(case):
        bound = theorem_1(case.exp_eps, case.delta, case.gamma, case.t)
        return 0 < case.t < 1 and bound == case.delta * case.t and breaks_shrunk_theorem(case)

    assert found(vs.ldp_cases(inputs), on_lower_branch).delta > 0


def test_counterexamples_shrink():
    case = found(vs.ldp_cases(), breaks_shrunk_theorem, shrink=True)
    assert (case.eps, case.delta, case.gamma, case.t) == ("log(2)", 0, 1, 1)
    assert repr(case.K) == "Mechanism([['2/3', '1/3'], ['1/3', '2/3']])"


@pytest.mark.parametrize("inputs", [2, 5, 40])
def test_the_boundary_is_reached_at_every_size(inputs):
    ldp = vs.ldp_mechanisms("log(3)", "1/10", inputs=inputs)
    assert found(ldp, lambda K: delta_of(1, K) == F(11, 20))
    c = F(1, 2 * inputs)
    pml = vs.pml_mechanisms("log(3/2)", c, inputs=inputs)
    assert found(pml, lambda K: pml_ratio(c, list(K)) == F(3, 2))


def test_the_largest_dobrushin_coefficient_under_pml_is_reached():
    strategy = vs.pml_mechanisms("log(2)", "1/10", inputs=3)
    assert found(strategy, lambda K: delta_of(1, K) == F(5, 12))


def test_vertices_with_three_levels_in_a_column_are_reached():
    def has_staircase(mechanism):
        columns = (set(column) for column in zip(*mechanism, strict=True))
        return any(min(c) and c == {min(c), 3 * min(c), 9 * min(c)} for c in columns)

    assert found(vs.ldp_mechanisms("log(3)", "1/10", inputs=4), has_staircase)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vs.ldp_mechanisms(-1), "eps = -1"),
        (lambda: vs.ldp_mechanisms(1, 2), "delta = 2"),
        (lambda: vs.ldp_mechanisms(1, inputs=1), "inputs = 1"),
        (lambda: vs.pairs(3, gamma=0.5), "gamma = 0.5"),
        (lambda: found(vs.pml_mechanisms(1, 0.5, inputs=3), bool), "at most 1/3"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(verify.InputError, match=message):
        call()
