"""The mean of a rule over point masses: what it gives, and the rules that have none."""

import pytest
from proving import attempt, evidence_for

import verify
from verify.checker.chaining.means import averaged
from verify.checker.chaining.steps import lemma_statement
from verify.checker.proofs import Unproved
from verify.engine.chaining.means import with_means
from verify.engine.chaining.samples import Samples
from verify.language.evaluate import Scope
from verify.reductions.question import questions

CONTRACTION = {
    "lemma": "coefficient",
    "form": "KL(X @ M, Y @ M) <= eta_KL(M)*KL(X, Y)",
    "mean over": "X",
    "drawn from": "Y",
    "with": {"Y": "P", "M": "K"},
}


def is_proved(claim, step):
    return attempt(evidence_for(claim), {"method": "chaining", "steps": [step]}) is not None


def test_each_built_in_mean_holds_on_random_instances_by_the_definitions():
    with_information, without = (
        with_means(evidence_for(claim).questions[0], ())
        for claim in ("MI(P, K) <= 1", "TV(P, Q) <= 1")
    )
    means = with_information[len(without) :]
    assert len(means) >= 9
    for statement in (rule.statement for rule in means):
        samples = Samples(questions(statement)[0], seed=1, count=12)
        assert samples.scopes
        assert samples.allow(statement.goals[0]), statement.goals


def test_a_mean_proves_its_own_inequality_and_no_sharper_one():
    assert is_proved("MI(P, K) <= eta_KL(K)*entropy(P)", CONTRACTION)
    assert not is_proved("MI(P, K) <= 0.999999999999*eta_KL(K)*entropy(P)", CONTRACTION)
    assert not is_proved("MI(P, K) <= eta_KL(K)*entropy(Q)", CONTRACTION)


@pytest.mark.parametrize(
    "change",
    [
        {"mean over": "Y", "drawn from": "X", "with": {"X": "P", "M": "K"}},
        {"drawn from": "X"},
        {"drawn from": "M"},
        {"mean over": "M"},
        {"mean over": "Z"},
    ],
)
def test_the_point_mass_is_the_first_argument_and_the_prior_the_second(change):
    assert not is_proved("MI(P, K) <= eta_KL(K)*entropy(P)", CONTRACTION | change)


@pytest.mark.parametrize(
    "rule",
    [
        "KL(X, Y) <= 1; TV(X, Y) <= 1/9",
        "KL(X, Y) <= log(1/minp(X)) + 9",
        "KL(X, Y) <= KL(X, U)",
        "KL(X, Y)^2 >= 1",
        "KL(X, Y)*KL(X @ M, Y @ M) >= 1",
        "1/KL(X, Y) >= 1",
        "min(KL(X, Y), 1) <= 1/2",
        "KL(X @ M, Y @ N) <= 1",
        "KL(X @ M, Y) <= 1",
        "KL(X/2 + Y/2, Y) <= 1",
        "KL(X, Y) <= KL(Y, X)",
        "KL(X, Y) <= MI(X, M)",
        "KL(X, X) + KL(X, Y) <= 1",
        "entropy(X @ M) <= entropy(Y)",
        "entropy(X/2 + Y/2) <= 1",
        "KL(X, Y) <= chi2(X, Y)",
        "chi2(X, Y) <= inputs",
        "KL(X, Y) == chi2(X, Y)/inputs",
        "KL(X, Y) <= chi2(X @ M, Y @ M)/inputs",
        "KL(X @ M, Y @ M) + KL(U, V) <= chi2(X, Y)/outputs",
    ],
)
def test_a_rule_that_says_more_of_the_point_has_no_mean(rule):
    with pytest.raises(Unproved):
        averaged(lemma_statement(rule), "X", "Y")


def test_the_proof_shows_the_inequality_that_is_averaged():
    result = verify.check("MI(P, K @ L) <= eta_KL(L)*MI(P, K)")
    assert verify.recheck(result.certificate).verdict == "proved"
    assert "drawn from P, of KL(X @ K @ L, KP @ L) <= eta_KL(L)*KL(X @ K, KP)" in result.proof()


def test_the_mean_of_a_users_own_result_is_taken():
    own = verify.check("KL(KP, KQ) <= tanh(eps/2)*KL(P, Q)", "ldp(eps, 0)")
    result = verify.check("MI(P, K) <= tanh(eps/2)*entropy(P)", "ldp(eps, 0)", using=[own])
    steps = result.certificate["proofs"][0]["steps"]
    assert [(step["theorem"], step["mean over"]) for step in steps] == [(own.certificate, "P")]
    assert "drawn from P" in result.proof()


def test_a_bound_on_the_mean_of_chi2_needs_a_factor_that_is_not_negative():
    mean, _ = averaged(lemma_statement("KL(X, Y) <= inputs - z*chi2(X, Y)"), "X", "Y")
    signs = [h for h in mean.hypotheses if h.names == ("z",)]
    assert [all(Scope({"z": z}).truth(h) for h in signs) for z in (-1, 1)] == [True, False]


def test_a_point_mass_is_not_compared_with_itself():
    with pytest.raises(Unproved):
        averaged(lemma_statement("KL(X, X) <= 0"), "X", "X")


@pytest.mark.parametrize("claim", ["entropy(P) <= {}*log(inputs)", "MI(P, K) <= {}*entropy(KP)"])
def test_a_bound_with_entropy_is_proved_and_its_proof_fits_no_sharper_one(claim):
    (proof,) = verify.check(claim.format(1)).certificate["proofs"]
    assert [is_proved(claim.format(x), *proof["steps"]) for x in (1, "0.999999999999")] == [
        True,
        False,
    ]
