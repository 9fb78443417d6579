"""What the evidence yields does not rest on one reduction alone."""

from dataclasses import replace

import pytest
from flint import fmpq

import verify
from verify.language.reader import read_claim
from verify.reductions.question import questions


def test_an_upper_bound_that_a_witness_beats_is_withheld():
    evidence = verify.worst_case("eta_TV(K)", "ldp(log(3))").evidence
    assert evidence.lower == evidence.upper == fmpq(1, 2)
    evidence.findings = [replace(finding, upper=fmpq(1, 3)) for finding in evidence.findings]
    assert evidence.upper is None


def test_a_witness_past_the_points_budget_attains_nothing():
    result = verify.check("TV(P, Q) <= sqrt(H2(P, Q)*(1 - H2(P, Q)/4))")
    evidence, shown = result.evidence, result.to_dict()["typical"]
    assert abs(shown["lower"] - shown["bound"]) < 1e-12
    inside = next(f for f in evidence.findings if f.is_attained and 0 < f.upper < 1)
    apart = {"P": (fmpq(1), fmpq(0)), "Q": (fmpq(0), fmpq(1))}
    disjoint = evidence.consider(inside.witnessed.instance.with_objects(apart))
    assert not evidence.examine(inside.offered, disjoint).is_attained


def test_a_witness_at_other_parameters_attains_nothing():
    evidence = verify.check("eta_TV(K) <= tanh(eps/2)", "ldp(eps, 0)").evidence
    low, *_, high = sorted((f for f in evidence.findings if f.is_attained), key=lambda f: f.upper)
    assert low.upper < high.upper
    assert not evidence.examine(low.offered, high.witnessed).is_attained


@pytest.mark.parametrize("order", [1, -1])
def test_a_budget_of_two_quantities_is_judged_within_the_wider_range(order):
    given = ["H2(P, Q) <= t", "TV(P, Q) <= t"][::order]
    (question,) = questions(statement := read_claim("TV(P, Q) <= t", given, {}))
    scopes = [statement.scope({"t": fmpq(n, 2)}) for n in (1, 3, 5)]
    assert [all(map(x.satisfies, question.budgets)) for x in scopes] == [True, True, False]
