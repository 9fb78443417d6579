"""Designs for frequency estimation, against cvxpy, least squares and simulation."""

import json
import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import cvxpy as cp
import design_by_hand as plain
import numpy as np
import pandas as pd
import pytest

import verify

PLAIN, ASKED = "variance(P, K)", "variance(P, K, W)"
SKEWED = np.array([0.5, 0.3, 0.15, 0.05])


def prefixes(k):
    return np.tril(np.ones((k, k), dtype=int))


def least_by_cvxpy(p, queries, columns, a=None, delta=None):
    w, k = cp.Variable(columns.shape[1], nonneg=True), len(p)
    information = columns @ cp.diag(w / (p @ columns)) @ columns.T
    rules = [columns @ w == 1]
    if delta:
        pairs = product(columns, repeat=2)
        rules.append(np.array([np.maximum(x - a * z, 0) for x, z in pairs]) @ w <= delta)
    moment = cp.matrix_frac(np.eye(k) if queries is None else queries.T, information)
    return cp.Problem(cp.Minimize(moment), rules).solve() - plain.second_moment(p, queries)


@pytest.mark.parametrize(
    ("p", "queries", "least", "compared"),
    [
        ([1] * 8, None, 21.73638, {"subset selection": 21.73638, "randomized response": 27.1147}),
        ([1] * 8, prefixes(8), 23.03136, {"subset selection": 32.6046}),
        (SKEWED, None, 7.544172, {}),
    ],
)
def test_reference_values(p, queries, least, compared):
    data = {} if queries is None else {"W": queries}
    found = verify.design(ASKED if data else PLAIN, ["ldp(1, 0)"], P=p, **data)
    assert found.is_closed
    assert float(found.value) == pytest.approx(least, rel=1e-6)
    assert {name: found.comparisons[name] for name in compared} == pytest.approx(compared, rel=1e-5)
    assert verify.audit(found.mechanism, eps=1).verdict == "proved"
    assert found.estimator.variances.sum() == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize(
    ("given", "columns", "budget"),
    [
        ("ldp(log(3), 0)", plain.levels(4, [1, 1 / 3]), {}),
        (
            "ldp(log(3), 1/20)",
            plain.levels(4, [0, 1, 1 / 3, 1 / 9, 1 / 27]),
            {"a": 3, "delta": 0.05},
        ),
        ("pml(log(2), 1/7)", plain.vertices(plain.floored_priors(4, 1 / 7), 2), {}),
        ("prior_pml(log(2), P)", plain.vertices(SKEWED[None], 2), {}),
    ],
)
def test_each_class_agrees_with_the_full_convex_program(given, columns, budget):
    queries = np.array([[1, 0, -1, 2], [0, 1, 1, 0], [3, 0, 0, 1]])
    found = verify.design(ASKED, [given], P=SKEWED, W=queries)
    assert found.is_closed
    expected = least_by_cvxpy(SKEWED, queries, columns, **budget)
    assert float(found.value) == pytest.approx(expected, rel=1e-5)
    assert plain.variance(SKEWED, np.asarray(found.mechanism), queries) == pytest.approx(
        expected, rel=1e-5
    )


def test_one_proportion_is_warners_design_on_any_alphabet():
    found = verify.design(ASKED, ["ldp(1, 0)"], P=range(1, 41), W=[[x % 2 for x in range(40)]])
    assert found.is_closed
    assert found.mechanism.shape == (40, 2)
    assert float(found.value) == pytest.approx(math.e / (math.e - 1) ** 2)


@pytest.mark.parametrize("given", ["ldp(1, 0)", "ldp(4, 0)", "pml(1, 1/20)", "ldp(1, 1e-6)"])
def test_the_relaxation_encloses_the_optimum(monkeypatch, given):
    p = [9, 1, 4, 7, 2, 5]
    optimum = verify.design(PLAIN, [given], P=p)
    monkeypatch.setattr("verify.reductions.design.variance._LISTED", {})
    monkeypatch.setattr("verify.reductions.design.variance._LISTED_OTHERWISE", 2)
    found = verify.design(PLAIN, [given], P=p)
    assert 0.9 * optimum.upper < found.lower <= optimum.upper
    assert optimum.lower <= found.upper < 1.02 * optimum.upper


def test_a_larger_alphabet_gets_a_small_gap_that_no_forgery_closes():
    found = verify.design(PLAIN, ["ldp(2, 0)"], P=range(1, 19), seconds=300)
    assert 0 < found.gap < 0.02
    assert verify.recheck(found.certificate).valid
    for word, factor in (("unbiased", 1.01), ("sums to 1", 0.99), ("its limits", 1.5)):
        document = json.loads(json.dumps(found.certificate))
        table = next(iter(document["points"][0]["multipliers"].values()))[0]
        table |= {k: str(Fraction(y) * Fraction(factor)) for k, y in table.items() if word in k}
        assert not verify.recheck(document).valid


def test_a_cap_on_the_outputs():
    found = verify.design(PLAIN, ["ldp(1, 0)", "outputs <= 22"], P=[1] * 8)
    assert found.mechanism.shape[1] <= 22
    assert float(found.lower) < float(found.upper) < found.comparisons["randomized response"]


def test_the_comparisons_are_the_usual_estimators():
    k, a, queries = 4, 2, prefixes(4)

    def error(sets, rows):
        own, other = (rows @ sets)[0, :2]
        estimates = (sets - other) / (own - other) @ queries.T
        return SKEWED @ rows @ (estimates**2).sum(axis=1) - plain.second_moment(SKEWED, queries)

    def subsets(size):
        sets = np.array([np.isin(range(k), s) for s in combinations(range(k), size)], dtype=float)
        rows = a**sets.T
        return error(sets, rows / rows.sum(axis=1, keepdims=True))

    bits, chances = np.array(list(product([0, 1], repeat=k))), np.where(np.eye(k), 1 / 2, 1 / 3)
    unary = np.where(bits, chances[:, None], 1 - chances[:, None]).prod(axis=2)
    assert verify.design(
        ASKED, ["ldp(log(2), 0)"], P=SKEWED, W=queries
    ).comparisons == pytest.approx(
        {
            "randomized response": subsets(1),
            "unary encoding": error(bits, unary),
            "subset selection": min(map(subsets, (1, 2, 3))),
        }
    )


def test_estimates_and_their_errors_by_simulation():
    prior = dict(zip("abcd", SKEWED, strict=True))
    found, rng = verify.design(PLAIN, ["ldp(1, 0)"], P=prior), np.random.default_rng(0)
    K, counts = found.mechanism, [10_000, 40_000, 20_000, 30_000]
    reports = np.concatenate([K.sample(x, rng, n) for x, n in zip("abcd", counts, strict=True)])
    errors = found.estimator.standard_errors(reports)
    for estimates in (found.estimator(reports), K.estimate(reports), K.estimate(list(reports))):
        assert (abs(estimates - np.divide(counts, 10**5)) < 4 * errors).all()
    assert K.estimate(Counter(reports.tolist())) == pytest.approx(K.estimate(reports))
    planned = K.sample(rng.choice(list("abcd"), 10**5, p=SKEWED), rng)
    assert found.estimator.planned_errors / 10**2.5 == pytest.approx(
        found.estimator.standard_errors(planned), rel=0.02
    )
    truth = np.divide(counts, 10**5)
    spread = truth @ np.asarray(K) @ found.estimator.matrix**2 - truth**2
    assert errors == pytest.approx(np.sqrt(spread / 10**5), rel=0.02)
    assert np.asarray(K) @ found.to_dict()["estimator"] == pytest.approx(np.eye(4), abs=1e-12)


def test_queries_are_matched_to_the_inputs_by_label(tmp_path):
    (path := tmp_path / "w.csv").write_text("query,c,a,b\nfirst,0,1,0\nsecond,2,0,1\n")
    by_label = verify.design(ASKED, ["ldp(1, 0)"], P={"a": 5, "b": 3, "c": 1}, W=path)
    by_place = verify.design(ASKED, ["ldp(1, 0)"], P=[5, 3, 1], W=[[1, 0, 0], [0, 1, 2]])
    assert by_label.value == by_place.value


@pytest.mark.parametrize(
    ("given", "inputs", "message"),
    [
        (["ldp(0, 0)"], 3, "unbiased"),
        (["ldp(1, 0)", "outputs <= 2"], 3, "unbiased"),
        (["rdp(2, 1)"], 3, "only the classes"),
        (["ldp(1, 0)"], 129, "up to 128"),
    ],
)
def test_refusals(given, inputs, message):
    with pytest.raises(verify.InputError, match=message):
        verify.design(PLAIN, given, P=[1] * inputs)


@pytest.mark.parametrize(
    ("reports", "message"),
    [
        ([], "0 reports"),
        ([0, 7], "7 is not an output"),
        ("01", "must be a list"),
        (pd.Series([0, 1, 0]).value_counts(), "may hold counts"),
        ({0: 0.5, 1: 0.5}, "whole number of users"),
    ],
)
def test_bad_reports(reports, message):
    with pytest.raises(verify.InputError, match=message):
        verify.Mechanism([[0.75, 0.25], [0.25, 0.75]]).estimate(reports)


def test_a_design_names_its_errors_and_saves_no_certificate_as_a_table(tmp_path):
    found = verify.design(PLAIN, ["ldp(log(3))"], P={"no": 1, "yes": 1})
    assert "no: 1, yes: 1" in repr(found)
    with pytest.raises(verify.InputError, match="writes its certificate"):
        found.save(tmp_path / "survey.csv")
    assert not list(tmp_path.iterdir())


def test_a_mechanism_of_low_rank_has_no_estimate():
    with pytest.raises(verify.InputError, match="rank 2"):
        verify.Mechanism([[0.75, 0.25], [0.5, 0.5], [0.25, 0.75]]).estimate([0, 1])


def test_claims():
    for bound, verdict in (("7.544", "proved"), ("7.545", "refuted")):
        assert verify.check(f"{PLAIN} >= {bound}", ["ldp(1, 0)"], P=SKEWED).verdict == verdict


def test_a_singular_optimum_survives_being_made_exact():
    queries = [[0, 1, 2, 3], [1, 1, 0, 0]]
    best = verify.design("variance(P, K, W)", ["ldp(1, 0)"], P=[10, 6, 3, 1], W=queries)
    assert best.gap < 1e-4
    assert best.estimator.variances.sum() == pytest.approx(float(best.value))


def test_a_file_of_queries_keeps_its_total_and_refuses_a_number_in_brackets(tmp_path):
    (path := tmp_path / "W.csv").write_text(",a,b,c\nlow,1,0,0\nmid,0,1,0\nTotal,1,1,0\n")
    K = verify.Mechanism(np.eye(3), "abc")
    assert K.estimate(range(3), queries=path) == pytest.approx([1 / 3, 1 / 3, 2 / 3])
    path.write_text(",a,b,c\nprofit,1,0,(30)\n")
    with pytest.raises(verify.InputError, match="without brackets"):
        K.estimator(queries=path)


@pytest.mark.parametrize("codes", [[2, 0, 1], [3, 1, 2], [-1, 1, 0]])
def test_numbers_out_of_order_are_labels_like_any_other(codes, tmp_path):
    def designed(labels):
        mean = pd.DataFrame([[2, 0, 1]], columns=labels)[sorted(labels)]
        prior = dict(zip(labels, [80, 15, 5], strict=True))
        return verify.design("variance(P, K, W)", ["ldp(1)"], P=prior, W=mean)

    found, by_words = designed(codes), designed(list("cab"))
    assert np.asarray(found.mechanism) @ found.estimator.matrix[:, 0] == pytest.approx([2, 0, 1])
    assert found.errors_text == by_words.errors_text
    found.in_decimals().save(tmp_path / "survey.csv")
    assert list(pd.read_csv(tmp_path / "survey.csv", index_col=0).index) == codes


def test_a_design_says_when_it_gives_an_input_away():
    leaky, pure = (verify.design(PLAIN, [f"ldp(1, {x})"], P=[5, 3, 1]) for x in (0.01, 0))
    assert "give the input away, with probability up to 0.01" in repr(leaky)
    assert not pure.notes


def test_the_cost_of_rounding_is_that_of_the_rounded_mechanism():
    found = verify.design(PLAIN, ["ldp(1)"], P=SKEWED)
    rounded = found.in_decimals(2)
    assert found.value_of(rounded) == pytest.approx(rounded.estimator(SKEWED).variances.sum())
    assert found.value_of(rounded) > 1.001 * found.value
