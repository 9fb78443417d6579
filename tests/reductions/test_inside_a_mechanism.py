"""Posteriors, walks, cascades and capacities, against definitions that are written out here."""

import copy
import math
import re
from itertools import pairwise, permutations

import numpy as np
import pytest
from proving import attempt, by_regions, evidence_for
from scipy.special import rel_entr

import verify
from verify.checker.evidence import Evidence
from verify.engine.attempts import try_point
from verify.language.reader import read_objective


def information(prior, rows):
    return prior @ rel_entr(rows, prior @ rows).sum(axis=1)


def log_ratios(prior, rows):
    return np.log(rows / (prior @ rows))


def hockey_stick(gamma, p, q):
    return np.maximum(p - gamma * q, 0).sum()


def above(x):
    return f"{x + 1e-9:.10f}"


def draw(seed):
    rng = np.random.default_rng(seed)
    inputs, outputs = rng.integers(2, 5, 2)
    rows = rng.dirichlet(np.full(outputs, rng.choice([2, 10])), inputs)
    return rng.dirichlet(np.full(inputs, 3)), rows, rng.dirichlet(np.ones(3), outputs)


def instances(seed):
    """Objectives, hypotheses that one random instance meets, and its values."""
    prior, rows, second = draw(seed)
    ratios, pairs = log_ratios(prior, rows), list(permutations(rows, 2))
    floor, size = f"minp(P) >= {prior.min() - 1e-9:.10f}", f"inputs == {len(rows)}"
    lip, pml = f"lip({above(abs(ratios).max())}, P)", f"prior_pml({above(ratios.max())}, P)"
    loss = max(np.log(p / q).max() for p, q in pairs)
    distance = max(hockey_stick(1, p, q) for p, q in pairs)
    top, bottom = rows.max(axis=0).sum(), rows.min(axis=0).sum()
    step = max(hockey_stick(math.exp(0.1), *two[::k]) for two in pairwise(rows) for k in (1, -1))
    yield "MI(P, K)", [lip], information(prior, rows)
    yield "MI(P, K)", [f"ldp({above(loss)}, 0)"], information(prior, rows)
    p, q = np.array([[1 - prior[0], prior[0]], [1 - prior[1], prior[1]]])
    span = f"bounded_range({above(np.ptp(np.log(p / q)))})"
    yield "chi2(KP, KQ)", [span], (p * p / q).sum() - 1
    yield "MI(P, K)", [f"ldp(0, {above(distance)})", size], information(prior, rows)
    yield "prior_PML(P, K)", [f"ldp({above(loss)}, 0)", floor, size], ratios.max()
    yield "eta_TV(K)", [pml, floor], distance
    yield "Dmax(KP, KQ)", [lip.replace("P", "R"), floor.replace("P", "R")], loss
    yield "KL(KP, KQ)", [lip, floor], rel_entr(prior @ rows, rows[0]).sum()
    yield "leakage(K)", [pml, floor], math.log(top)
    yield "-doeblin(K)", [lip, floor], -bottom
    yield "eta_TV(K)", [f"leakage(K) <= {above(math.log(top))}"], distance
    yield "eta_TV(K)", [f"dp(0.1, {above(step)})", size], distance
    stages = [f"ldp({above(loss)}, 0)", f"leakage(L) <= {above(math.log(second.max(0).sum()))}"]
    yield "leakage(K @ L)", stages, math.log((rows @ second).max(axis=0).sum())
    stages = [f"doeblin(K) >= {bottom - 1e-9:.10f}"]
    stages += [f"doeblin(L) >= {second.min(axis=0).sum() - 1e-9:.10f}"]
    yield "-doeblin(K @ L)", stages, -(rows @ second).min(axis=0).sum()


def upper_bound(objective, given):
    """The checker's bound from the reductions alone, with no search."""
    return float(try_point(Evidence(read_objective(objective, given, {})), 0, {}).upper)


@pytest.mark.parametrize("seed", range(8))
def test_no_bound_is_below_an_instance(seed):
    for objective, given, value in instances(seed):
        assert value - 1e-12 <= upper_bound(objective, given) < math.inf, (objective, given)


@pytest.mark.parametrize("seed", range(2))
def test_no_claim_that_an_instance_breaks_is_proved_for_a_range_of_levels(seed):
    for objective, (first, *rest), value in instances(seed):
        level = re.search(r"\d\.\d{10}", first)[0]
        given = [first.replace(level, "t"), f"0 <= t <= {level}", *rest]
        assert not by_regions(f"{objective} <= {value - 1e-6:.10f}", *given), (objective, given)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("eta_TV(K) <= {}*(exp(leakage(K)) - 1)", []),
        ("leakage(K) <= {}*log(min(inputs, outputs))", []),
        ("MI(P, K) <= {}*eps", ["prior_pml(eps, P)"]),
        ("MI(P, K) <= {}*log(5/4)", ["K == [[1, 0], [1/2, 1/2]]"]),
        ("leakage(K) <= {}*eps", ["prior_pml(eps, P)", "minp(P) > 0"]),
        ("ldp({}*2*eps, 0)", ["lip(eps, P)", "minp(P) > 0"]),
        ("ldp({}*(inputs - 1)*eps, 0)", ["dp(eps, 0)"]),
        ("Dmax(KP, KQ) <= {}*(inputs - 1)*eps", ["dp(eps, 0)"]),
        ("1 - doeblin(K @ L) <= {}*(1 - doeblin(K))*(1 - doeblin(L))", []),
    ],
)
def test_a_sharp_bound_is_proved_and_its_proof_fits_no_sharper_one(claim, given):
    result, sharper = verify.check(claim.format(1), given), claim.format("(1 - 1e-12)")
    assert result.verdict == "proved"
    assert verify.recheck(result.certificate).valid
    assert not verify.recheck(result.certificate | {"statement": sharper, "tight": None}).valid
    assert verify.check(sharper, given).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        ("prior_pml(eps, [1/2, 1/4, 1/4])", ["ldp(eps, 0)"], "proved"),
        ("lip(eps, R, of=L)", ["ldp(eps, 0, of=L)"], "proved"),
        ("lip(eps, P, of=K @ L)", ["lip(eps, P)"], "proved"),
        ("lip(eps, P)", ["prior_pml(eps, P)"], "refuted"),
        ("ldp(2, 0)", ["lip(1, [1/2, 1/4, 1/4])"], "proved"),
        ("ldp(2*eps, 0)", ["lip(eps, P)", "minp(Q) > 0"], "refuted"),
        ("ldp(2*eps, 0)", ["lip(eps, P)", "minp(P) >= 0"], "refuted"),
        ("Dmax(KP, KQ) <= 2*eps", ["lip(eps, R)", "minp(R) > 0"], "proved"),
        ("Dmax(KP, KQ) <= 2*eps", ["lip(eps, R)", "minp(P) > 0"], "refuted"),
        ("rdp(2, 2*eps)", ["lip(eps, P)", "minp(P) > 0"], "proved"),
        ("leakage(K) <= prior_PML(P, K)", [], "refuted"),
        ("ldp(9, 0)", ["dp(1, 0)", "inputs <= 10"], "proved"),
        ("ldp(99, 0)", ["dp(1, 0)", "inputs == 100"], "proved"),
        ("ldp(2*eps, 0)", ["dp(eps, 0, [[0, 1, 0], [1, 0, 0], [0, 0, 0]])"], "refuted"),
        ("doeblin(K @ L) >= 3/4", ["doeblin(K) >= 1/2", "doeblin(L) >= 1/2"], "proved"),
        ("doeblin(K @ L @ M) >= 7/8", [f"doeblin({x}) >= 1/2" for x in "KLM"], "proved"),
    ],
)
def test_verdicts(claim, given, verdict):
    assert verify.check(claim, given).verdict == verdict


@pytest.mark.parametrize(
    "invariant",
    ["least", "0", "exp(eps)*least", "exp((stage - 1)*eps)*least", "exp(eps)^stage*least/least"],
)
def test_a_false_invariant_proves_nothing(invariant):
    evidence = evidence_for("ldp((inputs - 2)*eps, 0)", "dp(eps, 0)")
    assert attempt(evidence, {"method": "walks", "invariant": invariant}) is None


def test_the_true_invariant_proves_only_the_true_claim():
    proof = {"method": "walks", "invariant": "exp(stage*eps)*least"}
    assert attempt(evidence_for("ldp((inputs - 1)*eps, 0)", "dp(eps, 0)"), proof)
    assert not attempt(evidence_for("ldp((inputs - 2)*eps, 0)", "dp(eps, 0)"), proof)
    assert not attempt(evidence_for("ldp((inputs - 1)*eps, 0)", "dp(eps, delta)"), proof)
    for length in (-1, 0, 8):
        too_few = evidence_for("ldp(8*eps, 0)", "dp(eps, 0)", "inputs <= 10")
        assert not attempt(too_few, proof | {"length": length})


def blahut_arimoto(rows):
    prior = np.full(len(rows), 1 / len(rows))
    for _ in range(3000):
        distances = rel_entr(rows, prior @ rows).sum(axis=1)
        prior = prior * np.exp(distances) / (prior @ np.exp(distances))
    return information(prior, rows), distances.max()


@pytest.mark.parametrize(("shape", "concentration"), [((3, 2), 1), ((40, 5), 1), ((6, 30), 0.05)])
def test_capacity_agrees_with_blahut_and_arimoto(shape, concentration):
    counts = np.random.default_rng(0).dirichlet([concentration] * shape[1], shape[0]) * 1024 // 1
    counts[:, 0] += 1024 - counts.sum(axis=1)
    rows = counts / 1024
    low, high = blahut_arimoto(rows)
    measured = verify.Mechanism(rows).capacity()
    for found in (measured, verify.worst_case("MI(P, K)", K=rows)):
        assert low - 1e-12 <= found.upper <= found.lower + 1e-9 <= high + 2e-9
    assert information(measured.prior, rows) == pytest.approx(float(measured), abs=1e-12)


@pytest.mark.parametrize(
    ("objective", "given", "value"),
    [
        ("MI(P, K)/log(2)", ["K == [[.8, .1, .1], [.1, .8, .1], [.1, .1, .8]]"], 0.663034),
        ("MI(P, K)", ["ldp(1, 0)"], 0.123302),
        ("MI(P, K)", ["lip(1, P)"], math.tanh(1 / 2)),
        ("MI(P, K)", ["ldp(log(3), 0)", "inputs == 2"], 0.75 * math.log(3) - math.log(2)),
    ],
)
def test_reference_values(objective, given, value):
    found = verify.worst_case(objective, given)
    assert found.upper - found.lower < 1e-9
    assert float(found.upper) == pytest.approx(value, abs=1e-6)


def with_multipliers(document, change):
    document = copy.deepcopy(document)
    (tables,) = document["points"][0]["multipliers"].values()
    tables[-1] = {key: change(value) for key, value in tables[-1].items()}
    return document


@pytest.mark.parametrize("weight", ["0", "1/10", "1/2", "-1", "2"])
def test_no_weights_prove_less_than_the_capacity(weight):
    document = verify.worst_case("MI(P, K)", "K == [[1, 0], [1/2, 1/2]]").certificate
    assert not verify.recheck(with_multipliers(document, lambda _: weight)).valid


ROWS = np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.2, 0.2, 0.6]])


def test_the_divergence_out_is_above_random_pairs_and_resists_other_multipliers():
    found = verify.worst_case("KL(KP, KQ)", "KL(P, Q) <= 1/2", K=ROWS.tolist())
    p, q = np.random.default_rng(1).dirichlet([0.3] * 3, (2, 200_000))
    out = rel_entr(p @ ROWS, q @ ROWS).sum(axis=1)[rel_entr(p, q).sum(axis=1) <= 1 / 2]
    assert out.max() <= found.upper < found.lower + 1e-9 < out.max() + 0.005
    assert "two free masses" in " ".join(found.proof().split())
    for weight in ("0", "-1"):
        assert not verify.recheck(with_multipliers(found.certificate, lambda _, y=weight: y)).valid


def test_an_audit_gives_the_least_level_of_local_information_privacy():
    prior = np.array([0.5, 0.25, 0.25])
    result = verify.audit(ROWS.tolist(), against="lip(eps, P)", prior=prior.tolist())
    assert result.verdict == "proved"
    assert float(result.least) == pytest.approx(abs(log_ratios(prior, ROWS)).max())
    assert verify.audit(ROWS.tolist(), against="lip(1, P)", prior=prior).verdict == "refuted"
