"""A verdict does not depend on wording, and no wording makes a false claim true."""

import random

import pytest
from proving import attempt, evidence_for

import verify
from benchmarks.rewordings import proved_entries, rewordings
from verify.engine.chaining.plain_forms import isolated, simplified
from verify.engine.effort import Effort
from verify.engine.goals import Goal
from verify.engine.restating import chain_plainly
from verify.language.parser import parse

QUICK = ("many-users", "subsampling", "lip-implies-ldp", "pml-bounds-information")
SAMPLE = random.Random(0).sample(
    [x for t in proved_entries() if t.id in QUICK for x in rewordings(t, 0)], 8
)


@pytest.mark.parametrize("wording", SAMPLE, ids=[x.kind for x in SAMPLE])
def test_a_seeded_sample_of_rewordings_is_proved(wording):
    result = verify.check(wording.claim, wording.given)
    assert verify.recheck(result.certificate).verdict == "proved"


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("tanh(a/2) <= tanh(b/2)", "a <= b"),
        ("1 + 3*a > b*3 + 1", "b < a"),
        ("-2*a <= -2*b", "b <= a"),
        ("(1 + c^2)*(b - a) >= 0*(1 + c^2)", "a <= b"),
        ("1/a <= 1/b", "1/a <= 1/b"),
        ("2*a < 2*a", "2*a < 2*a"),
        ("a/a <= 1", "a <= a"),
        ("a + 1 < 1 + a", "a < a"),
        ("t - 2*TV(P, Q) >= 0", "TV(P, Q) <= t/2"),
        ("1 - TV(P, Q) <= t", "1 - t <= TV(P, Q)"),
    ],
)
def test_plain_forms(typed, plain):
    assert isolated(simplified(parse(typed)[0])) == parse(plain)[0]


def test_a_hypothesis_is_read_in_its_plain_form():
    given = ["exp(eta(exp(eps), K)) <= exp(delta)"]
    bound = "delta + (1 - delta)*tanh(eps/2)"
    result = verify.check(f"exp(eta_TV(K)) <= exp({bound})", given)
    assert verify.recheck(result.certificate).verdict == "proved"
    assert "Step 1." in result.proof()
    assert verify.check(f"exp(eta_TV(K)) <= exp(({bound})*(1 - 1e-12))", given).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("t*TV(KP, KQ) <= t*TV(P, Q)", ["-1 <= t <= 1"]),
        ("(TV(KP, KQ) - 1)^2 <= (TV(P, Q) - 1)^2", []),
        ("TV(P, Q) <= s", ["t*TV(P, Q) <= t*s", "0 <= t"]),
    ],
)
def test_a_cancellation_that_is_not_valid_proves_nothing(claim, given):
    assert verify.check(claim, given).verdict == "refuted"
    goal = Goal(evidence := evidence_for(claim, *given), 0, Effort(1))
    chain_plainly(goal)
    assert not evidence.proofs


@pytest.mark.parametrize(
    ("claim", "opaque", "holds"),
    [
        ("exp(-log(t)) >= 0", ["-log(t)"], True),
        ("exp(-log(t)) > 0", ["log(t)"], False),  # an opaque part may be infinite
        ("exp(t) >= 0", ["exp(t)"], False),  # and nothing is known of it
        ("TV(P, Q) <= 1", ["log(-1 - t^2)"], False),
        ("E(t + 1, P, Q) <= 1", ["t + 1"], False),
    ],
)
def test_only_a_part_of_the_claim_is_opaque(claim, opaque, holds):
    proof = {"method": "chaining", "steps": [], "opaque": opaque}
    assert bool(attempt(evidence_for(claim, "t >= 0"), proof)) is holds


def test_a_rule_with_a_list_needs_the_same_list():
    claim, given = "TV(P, Q) <= q", ["P == [1 - q, q]", "Q == [1, 0]"]
    rule = verify.check(claim, given).certificate

    def applies(bound, *own, value="1/4", first="P"):
        step = {"theorem": rule, "with": {"P": first, "Q": "Q", "q": value}}
        evidence = evidence_for(f"TV({first}, Q) <= {bound}", *own)
        return bool(attempt(evidence, {"method": "chaining", "steps": [step]}))

    assert applies("1/4", "P == [3/4, 1/4]", given[1])
    assert not applies("1/4", "P == [1/2, 1/2]", given[1])
    assert not applies("1/4", given[1])
    assert not applies("1/4")
    assert not applies("1/4", "P == [3/4, 1/4]", given[1], first="R")


def test_a_rule_on_two_letters_is_not_applied_to_three():
    rule = verify.check("TV(P, [1/2, 1/2]) <= 1/2")
    assert rule.verdict == "proved"
    steps = [{"theorem": rule.certificate, "with": {"P": "P"}}]
    for claim in ("TV(P, [1/3, 1/3, 1/3]) <= 1/2", "TV(P, Q) <= 1/2"):
        assert attempt(evidence_for(claim), {"method": "chaining", "steps": steps}) is None


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        ("dp(eps, delta)", "ldp(eps, delta)", "proved"),
        ("dp(eps, delta, [[0, 1, 0], [1, 0, 1], [0, 1, 0]])", "ldp(eps, delta)", "proved"),
        ("dp(eps, delta*(1 - 1e-12))", "ldp(eps, delta)", "refuted"),
        ("dp(eps, delta)", "dp(eps/2, delta/2)", "proved"),
        ("dp(eps/2, delta)", "dp(eps, delta)", "refuted"),
        ("dp(eps, delta, [[0, 1, 1], [1, 0, 1], [1, 1, 0]])", "dp(eps, delta)", "refuted"),
    ],
)
def test_privacy_between_neighbours_follows_from_a_stronger_guarantee(claim, given, verdict):
    assert verify.check(claim, given).verdict == verdict
    if verdict == "refuted":
        assert attempt(evidence_for(claim, given), {"method": "regions"}) is None


OUTLINE = """
[[theorem]]
id = "part"
claim = "(1 + 1/t)^t <= exp(1)"
given = ["t > 0"]
verdict = "proved"

[[theorem]]
id = "whole"
claim = "1/(3 - (1 + 1/(2*s))^(2*s)) <= {}"
given = ["s > 0"]
using = [{}]
verdict = "proved"
"""


def test_a_result_on_parameters_bounds_a_part_of_a_later_claim(tmp_path):
    def outcomes(*blanks):
        (path := tmp_path / "outline.toml").write_text(OUTLINE.format(*blanks))
        return verify.run_theorems(path)

    part, whole = (outcome.result.certificate for outcome in outcomes(4, '"part"'))
    assert whole["proofs"][0]["steps"][0]["theorem"] == part
    assert verify.recheck(whole).verdict == "proved"
    assert not verify.recheck(whole | {"statement": whole["statement"].replace("4", "3")}).valid
    assert outcomes(3, '"part"')[1].result.verdict == "refuted"
    for named in ('"whole"', '"other"', "[1]"):
        with pytest.raises(verify.InputError, match="must be the id of an entry before it"):
            outcomes(4, named)


@pytest.mark.parametrize(
    "claim",
    [
        "MI(P, K @ L) <= {}*tanh(eps/2)^2*MI(P, K)",
        "leakage(joint(K, L)) <= leakage(K) + {}*eps",
    ],
)
def test_a_quantity_that_a_step_puts_on_both_sides_is_cancelled(claim):
    result = verify.check(claim.format(1), "ldp(eps, of=L)")
    assert result.verdict == verify.recheck(result.certificate).verdict == "proved"
    assert verify.check(claim.format("1/4"), "ldp(eps, of=L)").verdict == "refuted"
