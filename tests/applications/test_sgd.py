import math
import pickle

import numpy as np
import pytest
from scipy import stats

import verify
from verify.applications import sgd

EXAMPLE = {"steps": 100, "lipschitz": 1, "diameter": 1, "step_size": 0.1, "smoothness": 1}
COMMAND = "sgd --steps 100 --lipschitz 1 --diameter 1 --step-size 0.1 "


def theta(eps, r):
    return stats.norm.sf(eps / r - r / 2) - math.exp(eps) * stats.norm.sf(eps / r + r / 2)


def step_by_step(eps, etas, sigmas):
    """The random stop's and the last iterate's delta for each record, with L = D = 1."""
    leaks, factors = theta(eps, 2 / sigmas), theta(eps, (1 + 2 * etas) / (etas * sigmas))
    sums, products = [1.0], [1.0]
    for factor in factors[:0:-1]:
        sums.append(1 + factor * sums[-1])
        products.append(factor * products[-1])
    return leaks * sums[::-1] / len(etas), leaks * products[::-1]


@pytest.mark.parametrize(("step", "delta"), [(0.05, 2.943e-3), (0.075, 9.998e-5), (0.1, 2.875e-5)])
def test_reference_values(cli, step, delta):
    words = f"{COMMAND} --sigma 3 --eps 2 --smoothness 1 --step-size {step} --json"
    code, found, _ = cli(*words.split())
    assert code == 0
    assert found["delta_summed"] <= found["delta"] == pytest.approx(delta, rel=2e-4)
    assert found["delta_renyi"] == pytest.approx(6.493e-3, rel=2e-4)
    assert found["delta_renyi_plain"] == pytest.approx(3.813e-2, rel=2e-4)


def test_renyi_takes_the_best_order_allowed():
    alpha = np.linspace(1.0001, (1 + math.sqrt(19)) / 2, 100_000)
    plain = np.exp((alpha - 1) * (4 * alpha * math.log(100) / 900 - 0.05))
    found = sgd(**EXAMPLE, sigma=3, eps=0.05)
    assert found.delta_renyi_plain == pytest.approx(plain.min())
    assert found.delta_renyi == pytest.approx(
        (plain * (1 - 1 / alpha) ** (alpha - 1) / alpha).min()
    )


@pytest.mark.parametrize("change", [{"smoothness": None}, {"steps": 5}, {"step_decay": 0.5}])
def test_renyi_is_not_given_outside_its_hypotheses(change):
    assert sgd(**EXAMPLE | change, sigma=3, eps=2).delta_renyi is None


@pytest.mark.parametrize(("steps", "slack"), [(1, 1e-9), (40, 1e-9), (20_000, 0.05)])
@pytest.mark.parametrize(("decay", "growth"), [(0, 0), (0.5, 0.25), (0.1, -0.1)])
def test_schedules_agree_with_the_sum_written_out(steps, slack, decay, growth):
    t = np.arange(1.0, steps + 1)
    etas, sigmas = 0.5 / t**decay, 2 * t**growth
    stopped, last = step_by_step(0.5, etas, sigmas)
    run = {"steps": steps, "lipschitz": 1, "diameter": 1, "eps": 0.5}
    by_law = sgd(**run, step_size=0.5, sigma=2, step_decay=decay, sigma_growth=growth)
    for found in by_law, sgd(**run, step_size=etas, sigma=sigmas):
        assert 1 - 1e-9 <= found.delta_summed / stopped.max() <= 1 + slack
        assert 1 - 1e-9 <= found.delta_last / last.max() <= 1 + 4 * slack


def test_the_last_iterate_for_one_record():
    etas, sigmas = np.array([1, 0.2, 0.7, 0.4]), np.array([1, 3, 0.5, 2])
    run = {"steps": 4, "lipschitz": 1, "diameter": 1, "step_size": etas, "sigma": sigmas, "eps": 1}
    found = [sgd(**run, record=record).delta_last for record in (1, 2, 3, 4)]
    assert found == pytest.approx(step_by_step(1, etas, sigmas)[1])


@pytest.mark.parametrize("target", [1e-5, 1e-300])
@pytest.mark.parametrize("steps", [100, 10**6])
def test_the_inverses_meet_the_target_and_barely(steps, target):
    run = EXAMPLE | {"steps": steps}
    eps, sigma = sgd(**run, sigma=2, delta=target).epsilon, sgd(**run, eps=1, delta=target).sigma
    assert sgd(**run, sigma=2, eps=eps).delta <= target
    assert eps == 0 or sgd(**run, sigma=2, eps=eps * (1 - 1e-7)).delta > target
    assert sgd(**run, sigma=sigma, eps=1).delta <= target
    assert sgd(**run, sigma=sigma * (1 - 1e-7), eps=1).delta > target


def test_a_guarantee_is_never_0_and_never_above_1(cli):
    _, tiny, _ = cli(*f"{COMMAND} --sigma 300 --eps 2 --json".split())
    assert tiny["delta"] > 0
    assert int(tiny["decimals"]["delta"].split("e")[1]) < -19_000
    assert sgd(**EXAMPLE, sigma=1e-9, eps=2).delta == 1


def test_the_utility_bound_is_within_the_papers():
    t = np.arange(1, 401)
    paper = 3 / (2 * 20) + 5 / 800 * (0.25 / np.sqrt(t)).sum()
    run = EXAMPLE | {"steps": 400, "step_size": 1, "step_decay": 0.5}
    assert 0.97 * paper < sgd(**run, sigma=0.5, eps=1, dimension=5).excess_risk <= paper


def test_an_attack_nearly_reaches_the_bound():
    found = sgd(steps=20, lipschitz=1, diameter=1, step_size=0.2, sigma=0.5, eps=1, attack=True)
    assert 0.95 * found.delta_summed < found.delta_reached < found.delta_summed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--sigma 3 --eps 2 --smoothness 20.001", "above 2/smoothness"),
        ("--sigma 3 --eps 2 --smoothness 1 --step-decay -1", "above 2/smoothness"),
        ("--sigma 3", "exactly two"),
        ("--sigma 0 --eps 1", "sigma = 0"),
        ("--sigma 3 --delta 0", "0 < delta < 1"),
        ("--sigma 1e-9 --delta 1e-5", "No eps"),
        ("--sigma 3 --eps nan", "nan"),
        ("--sigma 3 --eps 1 --record 101", "record <= 100"),
        ("--sigma 3 --eps 1 --step-decay -1 --dimension 2", "grows"),
        ("--sigma 3 --eps 1 --steps 1e6 --attack", "limit of 200"),
    ],
)
def test_bad_input(cli, words, message):
    code, _, error = cli(*(COMMAND + words).split())
    assert code == 2
    assert message in error


@pytest.mark.parametrize("sigma", [[1.0, 2.0], [1.0, math.nan, 2.0], [1, -1, 2]])
def test_a_bad_list_is_refused(sigma):
    with pytest.raises(verify.InputError, match="sigma"):
        sgd(**EXAMPLE | {"steps": 3}, sigma=sigma, eps=1)


def test_a_guarantee_can_pass_between_processes():
    found = sgd(**EXAMPLE, sigma=300, eps=2)
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()
