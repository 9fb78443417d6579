import io
import math
import sys
from fractions import Fraction as F
from functools import partial
from pathlib import Path

import by_hand
import pytest
import tqdm

import verify
from verify.checker.evidence import Evidence
from verify.engine import searching
from verify.engine.attempts import try_point
from verify.engine.margins import narrow_the_margin
from verify.language.reader import read_claim
from verify.solvers.points import designed_points
from verify.solvers.search.run import Search
from verify.theorems.catalogue import load

SUITE = Path(__file__).parents[2] / "benchmarks" / "conjectures"
FALSE = {t.id: t for path in SUITE.glob("false*.toml") for t in load(path)}
TRUE = {t.id: t for path in SUITE.glob("true*.toml") for t in load(path)}


def searched(claim, given=(), work=4000, seed=0):
    """The search by itself, with no reduction to help it."""
    evidence = Evidence(read_claim(claim, list(given), {}))
    search = Search(evidence.questions[0], seed)
    for instance in search.run(work, seconds=600):
        evidence.consider(instance)  # raises if a proposal breaks a hypothesis
        if evidence.counterexample:
            break
    return evidence, search


def kl(p, q):
    return sum(x * math.log(x / y) for x, y in zip(p, q, strict=True) if x)


def test_the_suite_is_large_enough():
    assert len(FALSE) >= 60
    assert len(TRUE) >= 30


@pytest.mark.parametrize("name", list(FALSE)[1::4])
def test_a_false_conjecture_is_refuted(name):
    result = verify.check(FALSE[name].claim, FALSE[name].given)
    assert result.verdict == "refuted"
    assert verify.recheck(result.certificate).verdict == "refuted"


@pytest.mark.parametrize(
    "name",
    [
        "pinsker-1e-12",
        "kl-contraction-at-one-1e-12",
        "chi2-contraction-1e-12",
        "pml-dobrushin-1e-12",
        "cascade-1e-12",
        "output-floor-1e-12",
        "two-inputs-kl",
        "equal-output-distance",
        "many-inputs",
    ],
)
def test_the_search_needs_no_reduction(name):
    evidence, _ = searched(FALSE[name].claim, FALSE[name].given, work=8000)
    assert evidence.verdict == "refuted"


@pytest.mark.parametrize("name", list(TRUE)[::3])
def test_a_true_statement_survives(name):
    evidence, search = searched(TRUE[name].claim, TRUE[name].given, work=600)
    assert evidence.example
    assert not evidence.counterexample
    assert search.best.score.value <= 0


def test_corollary_3_falls_to_a_finite_kl_by_hand():
    result = verify.check(FALSE["corollary-3"].claim, FALSE["corollary-3"].given)
    matrix, p, q = by_hand.read(result.witness)
    eps, delta = (result.witness.parameters[name] for name in ("eps", "delta"))
    eps, outputs = float(eps), (by_hand.push(p, matrix), by_hand.push(q, matrix))
    a, lam, tau = math.exp(eps), min(outputs[0]), by_hand.hockey_stick(1, p, q)
    bound = eps * (a - 1 + 2 * delta) / (a + 1) * tau - eps * (a - 1 / a) / (a - 1) * delta
    bound += lam * (a + delta / lam - 1) * math.log(a + delta / lam)
    bound += lam * (1 - a + delta / lam / a) * eps
    assert by_hand.least_delta(a, matrix) <= delta + 1e-15
    assert bound + 1e-6 < kl(*outputs) < math.inf


def test_two_equations_are_met_exactly():
    given = ["TV(P, Q) == 1/3", "E(2, P, Q) == 1/5", "minp(Q) >= 1/1000"]
    _, p, q = by_hand.read(verify.check("KL(P, Q) <= 1", given).witness)
    assert [by_hand.hockey_stick(gamma, p, q) for gamma in (1, 2)] == [F(1, 3), F(1, 5)]
    assert min(q) >= F(1, 1000)
    assert kl(p, q) > 1


def test_the_seed_decides_the_search():
    def trace(seed):
        _, search = searched("H2(P, Q) <= KL(P, Q)", work=800, seed=seed)
        return search.scorer.evaluations, search.best.scope.instance["P"]

    assert trace(1) == trace(1) != trace(2)


def test_time_is_a_backstop():
    search = Search(Evidence(read_claim("H2(P, Q) <= KL(P, Q)", [], {})).questions[0], 0)
    assert list(search.run(work=1e12, seconds=-1)) == []


def test_progress_is_shown_only_on_a_terminal(monkeypatch):
    monkeypatch.setattr(tqdm, "tqdm", lambda real=tqdm.tqdm, **k: real(**k | {"delay": 0}))
    for is_terminal in (True, False):
        monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
        screen.isatty = partial(bool, is_terminal)
        searched("H2(P, Q) <= KL(P, Q)", work=50)
        assert ("searching" in screen.getvalue()) == is_terminal


def test_what_a_reduction_settles_is_not_searched(monkeypatch):
    monkeypatch.setattr(searching, "start_search", None)
    assert verify.check("TV(KP, KQ) <= tanh(eps/2)", "ldp(eps, 0)").verdict == "proved"
    assert verify.worst_case("TV(KP, KQ)", "ldp(log(3), 0)").upper == F(1, 2)


def test_undecided_says_what_was_searched():
    result = verify.check("eta_KL(K) <= between_rows(H2(A, B) - H2(A, B)^2/4, K)", seconds=0.5)
    notes = " ".join(result.notes)
    assert result.verdict == "undecided"
    assert all(words in notes for words in ("searched", "seed 0", "least margin", "--seconds"))


def test_an_equation_with_no_rational_solution_is_explained():
    result = verify.check("TV(P, Q) <= 1/4", "KL(P, Q) == 1/2", seconds=1)
    assert result.verdict == "undecided"
    assert any("narrow range" in note for note in result.notes)
    assert verify.check("TV(P, Q) <= 1/4", "0.499 <= KL(P, Q) <= 0.5").verdict == "refuted"


def test_the_margin_is_followed_between_the_points():
    claim = "TV(KP, KQ) <= tanh(eps/2) * (0.9999 + (eps - 1.23)^2)"
    evidence = Evidence(read_claim(claim, ["ldp(eps, 0)"], {}))
    for point in designed_points(evidence.questions[0], 12):
        try_point(evidence, 0, point)
    assert evidence.verdict == "supported"
    narrow_the_margin(evidence, 0)
    assert evidence.verdict == "refuted"


@pytest.mark.parametrize(
    ("objective", "given", "supremum"),
    [
        ("TV(P, Q)^2 / KL(P, Q)", [], 1 / 2),
        ("TV(KP, KQ)", ["ldp(1, 0)", "inputs >= 3"], math.tanh(1 / 2)),
        ("KL(KP, KQ)", ["minp(KQ) >= 1/8", "outputs == 2", "TV(KP, KQ) == 1/2"], math.log(2)),
    ],
)
def test_a_worst_case_is_approached_from_below(objective, given, supremum):
    found = verify.worst_case(objective, given, seconds=3)
    assert supremum - 1e-11 < found.lower < supremum + 1e-15
    assert found.upper is None or found.upper >= found.lower
    assert verify.recheck(found.certificate).valid


def test_an_unbounded_objective_gets_no_upper_bound():
    found = verify.worst_case("chi2(P, Q) / KL(P, Q)", seconds=1)
    assert found.lower > 10**20
    assert found.upper is None


def test_a_designed_point_beyond_the_floats_is_left_out():
    evidence, _ = searched("TV(P, Q) <= t", ["t >= 10^400"], work=20)
    assert evidence.counterexample is None
