"""Composition by dominating pairs, against sums over subsets and against adaptive mechanisms."""

import itertools
import math
import random

import numpy as np
import pytest
from float_values import exceeds, value
from proving import by_regions, evidence_for

import verify
from verify.engine.attempts import try_point

ADAPTIVE = "chosen after the outputs"


def guarantees_from(rng, count):
    return [(rng.randint(0, 150) / 100, rng.choice([0, 0.001, 0.1])) for _ in range(count)]


def stated(guarantees, word="joint"):
    given = [f"ldp({eps}, {delta}, of=M{i})" for i, (eps, delta) in enumerate(guarantees)]
    return f"{word}({', '.join(f'M{i}' for i in range(len(guarantees)))})", given


def by_subsets(guarantees, total):
    """The formula of Murtagh and Vadhan, in floats."""
    levels = np.array([eps for eps, _ in guarantees])
    sums = np.array(list(itertools.product((0, 1), repeat=len(levels)))) @ levels
    excess = np.maximum(np.exp(sums) - np.exp(total + levels.sum() - sums), 0).sum()
    hidden = math.prod(1 - delta for _, delta in guarantees)
    return 1 - hidden * (1 - excess / np.prod(1 + np.exp(levels)))


@pytest.mark.parametrize(("count", "word"), [(2, "joint"), (5, "product"), (10, "joint")])
def test_the_worst_case_is_the_optimal_composition_in_delta_and_in_eps(count, word):
    guarantees = guarantees_from(random.Random(count), count)
    (whole, given), total = stated(guarantees, word), 0.07 * count
    delta = by_subsets(guarantees, total)
    in_delta = verify.worst_case(f"eta(exp({total}), {whole})", given)
    in_eps = verify.worst_case(f"between_rows(Dmax(A, B, {delta}), {whole})", given)
    assert float(in_delta) == pytest.approx(delta, rel=1e-11)
    assert float(in_eps) == pytest.approx(total, rel=1e-8)
    assert verify.recheck(in_delta.certificate).valid
    assert verify.recheck(in_eps.certificate).valid
    assert (ADAPTIVE in repr(in_delta)) == (word == "joint")


def test_many_uses_agree_with_the_binomial_formula():
    found = verify.worst_case("eta(exp(5), joint(K, times=1000))", "ldp(0.05, 1e-9)")
    expected = verify.applications.compose(eps=0.05, delta=1e-9, uses=1000, total_eps=5)
    assert float(found) == pytest.approx(expected, rel=1e-12)


def private_rows(rng, eps, delta):
    """Two random rows, drawn together until they just have the guarantee."""
    rows, low, high = rng.dirichlet([0.3] * 3, 2), 0, 1
    for _ in range(30):
        p, q = rows.mean(axis=0) + (middle := (low + high) / 2) * (rows - rows.mean(axis=0))
        excess = max(np.maximum(x - math.exp(eps) * y, 0).sum() for x, y in ((p, q), (q, p)))
        low, high = (middle, high) if excess <= delta else (low, middle)
    return rows.mean(axis=0) + low * (rows - rows.mean(axis=0))


def test_no_adaptive_composition_exceeds_the_bound():
    rng, guarantees = np.random.default_rng(0), [(0.5, 0.05), (1, 0.02)]
    whole, given = stated(guarantees)
    bound, reached = float(verify.worst_case(f"eta(3/2, {whole})", given)), 0
    for _ in range(150):
        first = private_rows(rng, *guarantees[0])
        p, q = np.hstack([x[:, None] * private_rows(rng, *guarantees[1]) for x in first.T])
        reached = max(reached, np.maximum(p - 1.5 * q, 0).sum())
    assert 0.7 * bound < reached <= bound


@pytest.mark.parametrize("seed", range(12))
def test_a_claim_just_past_the_optimum_is_refuted_and_a_true_ones_evidence_does_not_carry(seed):
    rng = random.Random(seed)
    guarantees = [(eps + 0.1, delta) for eps, delta in guarantees_from(rng, rng.randint(2, 9))]
    total = round(rng.random() * sum(eps for eps, _ in guarantees), 2)
    (whole, given), delta = stated(guarantees), by_subsets(guarantees, total)
    true, false = (f"eta(exp({total}), {whole}) <= {delta * x}" for x in (1 + 1e-9, 1 - 1e-9))
    proved, refuted = verify.check(true, given), evidence_for(false, *given)
    assert not try_point(refuted, 0, {}).holds
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    weaker = [given[0].replace("ldp(", "ldp(3 + "), *given[1:]]
    for change in ({"statement": false}, {"given": given[1:]}, {"given": weaker}):
        assert not verify.recheck(proved.certificate | change).valid


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("ldp(a + b, (1 - 1e-12)*(s + t - s*t), of=joint(K, L))", ["ldp(a, s)", "ldp(b, t, of=L)"]),
        ("ldp(a + b, 0, of=joint(K, L))", ["ldp(a)", "ldp(b, of=M)", "eta_TV(L) <= 1"]),
        ("ldp(a + b, 0, of=joint(K, K, L))", ["ldp(a)", "ldp(b, of=L)"]),
        ("ldp((n - 1)*eps, 0, of=joint(K, times=n))", ["ldp(eps)"]),
        ("ldp(n*eps, 0, of=joint(joint(K, times=n), times=2))", ["ldp(eps)"]),
        ("ldp(n*eps, delta, of=product(K, times=n))", ["ldp(eps, delta)"]),
        ("ldp(2*eps, 0, of=joint(K, K/2 + L/2))", ["ldp(eps)"]),
        ("between_rows(Dmax(A, B, delta), joint(K, times=n)) <= n*eps", ["ldp(eps, delta)"]),
        ("Dmax(product(KP, R), product(KQ, S)) <= eps", ["ldp(eps)"]),
        ("Dmax(product(KP, KP), product(KQ, Q @ L)) <= 2*eps", ["ldp(eps)", "ldp(eps, of=L)"]),
        ("Dmax(product(KP, times=n), product(KQ, times=n)) <= eps", ["ldp(eps)"]),
        ("ldp(2*eps, 0, of=joint(K, K))", ["dp(eps)"]),
        ("dp(2*eps, 0, of=product(K, K))", ["dp(eps)"]),
        ("dp(2*eps, 0, of=joint(L @ K, L @ K))", ["dp(eps)"]),
        ("dp(2*eps, 0, [[0, 0, 1], [0, 0, 0], [0, 0, 0]], of=joint(K, K))", ["dp(eps)"]),
        ("between_rows(-TV(A, B), joint(K, K)) <= -tanh(eps/2)", ["ldp(eps)"]),
    ],
)
def test_the_reduction_proves_no_false_claim(claim, given):
    assert by_regions(claim, *given) is None


def test_a_bound_is_not_called_tight_where_the_pair_is_not_allowed():
    claim = "ldp(2*eps, 1 - (1 - delta)^2, of=joint(K, K))"
    assert by_regions(claim, "ldp(eps, delta)").tight
    for more in ("outputs == 2", "eta_TV(K) <= 1/2", "leakage(K) <= 1/10"):
        assert not by_regions(claim, "ldp(eps, delta)", more).tight


@pytest.mark.parametrize(
    ("claim", "given", "is_adaptive"),
    [
        ("ldp(n*eps, 0, of=joint(K, times=n))", ["ldp(eps)"], True),
        ("zcdp(r + s, of=joint(K, L))", ["zcdp(r)", "zcdp(s, of=L)"], True),
        ("dp(a + b, 0, of=joint(K, L))", ["dp(a)", "dp(b, of=L)"], True),
        ("ldp(1000, 0, of=joint(K, times=10^6))", ["ldp(1/1000)"], True),
        ("between_rows(JS(A, B), joint(K, K)) <= 2*t", ["between_rows(JS(A, B), K) <= t"], False),
        ("gdp(5, of=product(K, L))", ["gdp(3)", "gdp(4, of=L)"], False),
        ("bounded_range(n*r, of=joint(K, times=n))", ["bounded_range(r)"], False),
        ("gdp(mu, of=K/3 + 2*L/3)", ["gdp(mu)", "gdp(mu, of=L)"], False),
        ("pml(eps, c, of=K @ L)", ["pml(eps, c)"], False),
    ],
)
def test_classes_compose_and_the_scope_says_when_adaptively(claim, given, is_adaptive):
    result = verify.check(claim, given)
    assert (result.verdict, ADAPTIVE in result.scope) == ("proved", is_adaptive)
    assert verify.recheck(result.certificate).valid


def test_the_proof_names_each_pair():
    proof = verify.check("ldp(n*eps, 0, of=joint(K, times=n))", "ldp(eps)").proof()
    assert "K, which is (eps, 0)-LDP, used n times" in proof


def random_mechanism(rng, depth):
    """As text, and as a function of the matrices. Each has two inputs and is written out."""
    kind = rng.choice(["joint", "joint", "copies", "@", "mixed"]) if depth else "name"
    if kind == "name":
        return (name := rng.choice("KL")), lambda known: known[name]
    (text, first), (other, second) = (random_mechanism(rng, depth - 1) for _ in range(2))
    if kind == "@":
        return f"(M @ {text})", lambda known: known["M"] @ first(known)
    if kind == "mixed":
        return f"joint({text}, K/2 + L/2)", lambda x: by_rows(first(x), (x["K"] + x["L"]) / 2)
    if kind == "copies":
        return f"joint({text}, times=2)", lambda known: by_rows(first(known), first(known))
    return f"joint({text}, {other})", lambda known: by_rows(first(known), second(known))


def by_rows(first, second):
    return np.array([np.kron(x, y) for x, y in zip(first, second, strict=True)])


MEASURES = {
    "E(3/2, A, B)": lambda p, q: np.maximum(p - 1.5 * q, 0).sum(),
    "KL(A, B)": lambda p, q: p @ np.log(p / q),
    "Renyi(2, B, A)": lambda p, q: np.log(q @ (q / p)),
    "Dmax(A, B) + Dmax(B, A)": lambda p, q: np.ptp(np.log(p / q)),
}


@pytest.mark.parametrize("seed", range(20))
def test_no_bound_is_below_a_composition_written_out(seed):
    """The hypotheses are the true levels of random matrices, in a random class."""
    rng, draws = random.Random(seed), np.random.default_rng(seed)
    known = {name: draws.dirichlet([2, 2], 2) for name in "KLM"}
    (text, build), given, goal = random_mechanism(rng, 2), *rng.choices(list(MEASURES), k=2)

    def level(measure, rows):
        return max(MEASURES[measure](*rows), MEASURES[measure](*rows[::-1]))

    limits = [f"between_rows({given}, {x}) <= {level(given, known[x]) + 1e-9:.12f}" for x in "KL"]
    claim = f"between_rows({goal}, {text}) <= {level(goal, build(known)) - 1e-9:.12f}"
    finding = try_point(evidence_for(claim, *limits), 0, {})
    assert finding is None or not finding.holds


@pytest.mark.parametrize(
    ("measure", "is_kept"),
    [
        ("Dmax(A, B) + KL(A, B)", False),
        ("KL(A, B) + KL(B, A)", True),
        ("Dmax(B, A) + Dmax(A, B)", True),
    ],
)
def test_a_cascade_has_its_second_stages_bound_only_if_mixing_rows_keeps_it(measure, is_kept):
    whole, second = (f"between_rows({measure}, {mechanism})" for mechanism in ("K @ L", "L"))
    rows = [(1e-10, 1e-3), (1e-6, 1e-3), (3e-8, 0.5)]
    names = {"K": np.array([[1, 0, 0], [0, 0.25, 0.75]])}
    names["L"] = np.array([[*row, 1 - sum(row)] for row in rows])
    assert exceeds(value(whole, names), value(second, names)) is not is_kept
    assert bool(by_regions(f"{whole} <= r", f"{second} <= r")) is is_kept


def test_a_proof_that_takes_the_logarithm_of_an_optimum_is_printed():
    result = verify.check("MI(P, K @ L) <= min(leakage(K @ L), leakage(K))")
    assert result.verdict == "proved"
    assert "leakage" in result.proof()
