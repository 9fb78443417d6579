"""Continuous noise, against values computed by quadrature and against closed forms."""

import itertools
import math
import random
from functools import partial

import numpy as np
import pytest
from flint import fmpq
from scipy import integrate, stats

import verify
from verify.auditing.samplers.laws.integrals import NestedVariable, probability


def binary(n):
    return list(itertools.product((0, 1), repeat=n))


def first_above(noise):
    def sampler(queries):
        threshold = noise(0, 4)
        for i, query in enumerate(queries):
            if query + noise(0, 8) >= threshold:
                return i
        return None

    return sampler


def answers_all(queries):
    threshold = np.random.laplace(0, 4)
    return [query + np.random.laplace(0, 4) >= threshold for query in queries]


def running_maximum(counts):
    best, winner = -math.inf, None
    for i, count in enumerate(counts):
        if (noisy := count + random.gauss(0, 4)) > best:
            best, winner = noisy, i
    return winner


def laplace_by_hand(_, scale):
    return scale * (random.expovariate(1) - random.expovariate(1))


@pytest.mark.parametrize(
    ("sampler", "size", "eps"),
    [
        (first_above(np.random.laplace), 5, 0.412165),
        (first_above(laplace_by_hand), 5, 0.412165),
        (first_above(random.gauss), 5, 0.441930),
        (answers_all, 5, 0.956282),
        (lambda counts, rng: np.argmax(counts + rng.laplace(0, 4, 4)), 4, 0.434844),
        (running_maximum, 4, 0.515163),
    ],
)
def test_sparse_vector_and_noisy_max(sampler, size, eps):
    result = verify.audit(sampler, inputs=binary(size), eps=eps / 1.001)
    assert (result.verdict, round(float(result.epsilon), 6)) == ("refuted", eps)


def test_delta_and_a_proof_for_gaussian_sparse_vector():
    audit = partial(verify.audit, first_above(random.gauss), inputs=binary(5))
    assert round(float(audit(eps=0.1).delta), 7) == 0.0310201
    assert audit(eps=0.1, delta=0.0310202).verdict == "proved"


def test_twenty_five_queries_agree_with_quadrature():
    inputs = [(0,) * 24 + (1,), (1,) * 24 + (0,)]

    def last(queries):
        def density(t):
            below = stats.norm.cdf(t, queries, 8)
            return stats.norm.pdf(t, 0, 4) * below[:-1].prod() * (1 - below[-1])

        return integrate.quad(density, -60, 60, epsabs=0)[0]

    result = verify.audit(first_above(random.gauss), inputs=inputs, eps=1)
    assert result.verdict == "proved"
    assert float(result.epsilon) == pytest.approx(math.log(last(inputs[0]) / last(inputs[1])))


@pytest.mark.parametrize("family", ["normal", "laplace", "exponential", "uniform"])
def test_each_order_of_like_variables_is_equally_likely(family):
    like = partial(NestedVariable, family, fmpq(-3), fmpq(1, 7))
    chain = like(children=((True, like(children=((True, like()),))), (False, like())))
    ball = probability(chain)
    assert ball.lower().fmpq() <= fmpq(1, 24) <= ball.upper().fmpq()
    assert ball.rad() < 1e-12


def test_a_far_tail_gets_more_digits():
    def sampler(x):
        return x + random.gauss(0, 1) > 14 + random.gauss(0, 1)

    truth = stats.norm.logsf(13 / 2**0.5) - stats.norm.logsf(14 / 2**0.5)
    ideal = verify.audit(sampler, inputs=[0, 1], eps=7, ideal=True)
    assert (ideal.verdict, float(ideal.epsilon)) == ("proved", pytest.approx(truth))
    assert verify.audit(sampler, inputs=[0, 1], eps=7).verdict == "supported"  # floats stop short


def laplace(x):
    return x + np.random.laplace()


def piecewise(t):
    e = math.exp(1 / 2)
    c = (e + 1) / (e - 1)
    left = (c + 1) / 2 * t - (c - 1) / 2
    if random.random() < e / (e + 1):
        return random.uniform(left, left + c - 1)
    y = random.uniform(-c, 1)
    return y if y < left else y + c - 1


def square_wave(v, rng):
    b = 1 / (2 * math.e * (math.e - 2))
    if rng.random() < 1 / (2 * b * math.e + 1):
        u = rng.random()
        return u - b if u < v else u + b
    return rng.uniform(v - b, v + b)


def histogram(x, rng):
    return np.eye(6)[int(x)] + rng.laplace(0, 2, 6)


@pytest.mark.parametrize(
    ("sampler", "inputs"),
    [
        (laplace, [0.0, 0.5, 1.0]),
        (piecewise, [-1, -0.3, 0.7, 1]),
        (square_wave, [0, 0.3, 1]),
        (histogram, range(3)),
        (lambda x: min(max(laplace(x), 0.0), 1.0), [0.0, 1.0]),
    ],
)
def test_floats_leak_where_real_numbers_would_not(sampler, inputs):
    audit = partial(verify.audit, sampler, inputs=inputs, trace=True)
    result = audit(eps=1)
    assert (result.verdict, float(result.epsilon)) == ("refuted", math.inf)
    assert float(result.ideal.epsilon) == pytest.approx(1, abs=1e-9)
    assert result.ideal.verdict in ("proved", "supported")
    assert "if the outputs were real numbers" in repr(result)
    assert audit(eps=1 / 1.001, ideal=True).verdict == "refuted"


def test_the_float_that_gives_the_input_away_is_no_sum_for_the_other():
    result = verify.audit(lambda x: x + random.gauss(0, 1), inputs=[0.0, 1.0], eps=9, delta=0.01)
    y = float(result.to_dict()["output"])
    assert (result.verdict, result.epsilon.pair) == ("refuted", (0.0, 1.0))
    assert all(1 + (y - 1 + k * 2**-53) != y for k in range(-8, 9))


def test_the_ideal_laplace_mechanism_is_exact():
    result = verify.audit(laplace, inputs=[0.0, 1.0], eps=1, ideal=True)
    assert (result.verdict, result.epsilon.exact) == ("proved", "1")
    looser = verify.audit(laplace, inputs=[0.0, 1.0], eps=0.5, delta=0.1, ideal=True)
    assert float(looser.delta) == pytest.approx(-math.expm1(-0.25))
    assert float(looser.epsilon) == pytest.approx(1 + 2 * math.log(0.9))


@pytest.mark.parametrize("size", [1, 4])
def test_the_ideal_gaussian_mechanism(size):
    mu = math.sqrt(size) / 3
    delta = stats.norm.cdf(mu / 2 - 1 / mu) - math.e * stats.norm.cdf(-mu / 2 - 1 / mu)
    audit = partial(verify.audit, lambda x, rng: rng.normal(x, 3, size), inputs=[0, 1], ideal=True)
    assert audit(eps=1, delta=delta * 1.001).verdict == "proved"
    assert audit(eps=1, delta=delta / 1.001).verdict == "refuted"
    assert audit(eps=20).verdict == "refuted"


def test_a_scale_that_depends_on_the_input():
    result = verify.audit(lambda x: random.gauss(0, 1 + x), inputs=[0, 1], eps=0.5, ideal=True)

    def excess(y):
        return max(stats.norm.pdf(y, 0, 2) - math.exp(0.5) * stats.norm.pdf(y), 0)

    assert float(result.delta) == pytest.approx(2 * integrate.quad(excess, 0, 30)[0])


def test_one_sided_noise_is_refuted():
    result = verify.audit(lambda x: x + random.expovariate(1), inputs=[0, 1], eps=5, ideal=True)
    assert (result.verdict, float(result.delta)) == ("refuted", pytest.approx(1 - 1 / math.e))


def test_rounding_mends_the_low_bits():
    def sampler(x):
        return max(-5, min(5, round(laplace(x))))

    assert verify.audit(sampler, inputs=[0.0, 1.0], eps=1.000001).verdict == "proved"


def three_ways(x):
    first, second = random.random(), random.random()
    return 0 if first < second else 1 if first > second else f"tie on {x}"


def index_of_the_largest(x):
    noisy = [count + np.random.laplace(0, 2) for count in (x, 0, 1)]
    return noisy.index(max(noisy))


def test_a_tie_stands_in_the_way_of_a_proof_only_if_it_has_an_output_of_its_own():
    audit = partial(verify.audit, inputs=[0, 1], eps=1)
    assert audit(three_ways).verdict == "supported"
    assert audit(three_ways, delta=1e-9).verdict == "proved"
    assert audit(three_ways, ideal=True).verdict == "proved"
    assert audit(index_of_the_largest).verdict == "proved"


@pytest.mark.parametrize(
    "sampler",
    [
        lambda x: random.uniform(0, 1 + x * 1e-14),
        lambda x: random.random() if random.random() > 1e-16 else float(x),
    ],
)
def test_a_sliver_that_only_one_input_gives_is_not_proved_away(sampler):
    audit = partial(verify.audit, sampler, inputs=[0, 1], eps=1, ideal=True)
    assert (audit().verdict, audit(delta=1e-9).verdict) == ("supported", "proved")


@pytest.mark.parametrize(
    ("sampler", "inputs", "eps"),
    [
        (lambda total, rng: total / 7 + rng.laplace(0, 1 / 7), range(10**6, 10**6 + 3), 1),
        (lambda x, rng: (x + 3e9) / 3 + rng.laplace(0, 1 / 3) > 1e9 + 1, range(3), 1),
        (lambda salary, rng: salary + rng.laplace(0, 100_000 / 0.9), [0, 100_000], 0.9),
    ],
)
def test_the_rounding_of_a_large_constant_refutes_no_ideal_claim(sampler, inputs, eps):
    audit = partial(verify.audit, sampler, inputs=inputs, neighbours="adjacent", ideal=True)
    verdicts = [audit(eps=eps * factor).verdict for factor in (0.9999, 1, 1.0001)]
    assert verdicts == ["refuted", "supported", "proved"]


def test_the_tails_of_floats_count_for_no_more_at_a_large_eps():
    audit = partial(verify.audit, lambda x: math.floor(laplace(x)), inputs=[0, 8])
    assert (audit(eps=8).verdict, audit(eps=7.999).verdict) == ("supported", "refuted")
