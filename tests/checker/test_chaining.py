"""Proofs by chaining: what they reach, and the forged steps that they must refuse."""

import copy
import json
import random

import pytest
from proving import attempt, evidence_for

import verify
from verify.checker.chaining.steps import is_usable, lemma_statement
from verify.engine.chaining.samples import Samples
from verify.engine.effort import Effort
from verify.engine.goals import Goal
from verify.reductions.question import questions
from verify.reductions.structure import STRUCTURAL_LEMMAS

MANY_USERS = "KL(product(KP, times=n), product(KQ, times=n)) <= n*(1 - (1 - delta)/e^eps)*KL(P, Q)"
SAME = "[[1, 0], [0, 1]]"
PROCESSING = {"lemma": "data-processing", "form": "KL(X @ M, Y @ M) <= KL(X, Y)"}


@pytest.mark.parametrize("name", STRUCTURAL_LEMMAS)
def test_each_lemma_holds_on_random_instances_by_the_definitions(name):
    for form in STRUCTURAL_LEMMAS[name].forms:
        rule = lemma_statement(form)
        samples = Samples(questions(rule)[0], seed=1, count=12)
        assert is_usable(rule), form
        assert samples.scopes, form
        assert samples.allow(rule.goals[0]), form


def test_the_samples_notice_a_false_lemma():
    for form in ("TV(product(X, U), product(Y, V)) <= TV(X, Y)", "KL(X, Y) <= KL(X @ M, Y @ M)"):
        rule = lemma_statement(form)
        assert not Samples(questions(rule)[0], seed=1, count=12).allow(rule.goals[0])


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("KL(product(KP, times=n), product(KQ, times=n)) <= n*eps^2*TV(P, Q)/2", ["ldp(eps)"]),
        ("eta_TV(K @ L) <= tanh(a/2)*tanh(b/2)", ["ldp(a)", "ldp(b, of=L)"]),
        ("rdp(alpha, r, of=K/2 + L/2)", ["rdp(alpha, r)", "rdp(alpha, r, of=L)"]),
        ("TV(product(P, times=n), product(Q, times=n)) <= n*TV(P, Q)", []),
        ("KL(P @ K @ L, Q @ (K @ L)) <= eta_KL(K)*eta_KL(L)*KL(P, Q)", []),
        ("ldp(eps, delta, of=K/2 + L/2)", ["ldp(eps, delta)", "ldp(eps, delta, of=L)"]),
        ("entropy(q*P + (1-q)*Q) >= q*entropy(P) + (1-q)*entropy(Q)", []),
        ("eta_KL(product(K, times=n)) <= 1 - (1 - eta_KL(K))^n", []),
        ("PML(1/4, K @ L) <= PML(1/4, K)", ["inputs == 3"]),
        ("leakage(joint(K, L, N)) <= leakage(K) + leakage(L) + leakage(N)", []),
    ],
)
def test_a_chain_is_found_rechecked_and_printed(claim, given):
    result = verify.check(claim, given)
    assert result.verdict == "proved"
    assert verify.recheck(json.loads(json.dumps(result.certificate))).verdict == "proved"
    assert "Step 1." in result.proof()
    assert "row A" not in result.proof() + result.proof("latex")


@pytest.fixture(scope="module")
def many_users():
    return verify.check(MANY_USERS, "ldp(eps, delta)").certificate


@pytest.mark.parametrize(
    "change",
    [
        {"statement": MANY_USERS.replace("n*(1 -", "n*(0.999999999999 -")},
        {
            "statement": MANY_USERS.replace("times=n", "times=m"),
            "given": ["ldp(eps, delta)", "n > 0"],
        },
        {"given": ["ldp(2*eps, delta)"]},
        {"given": ["ldp(eps, delta, of=L)"]},
    ],
)
def test_a_chain_proves_no_other_statement(many_users, change):
    assert verify.recheck(many_users).verdict == "proved"
    proof = {key: value for key, value in many_users["proofs"][0].items() if key != "goal"}
    altered = many_users | change
    assert attempt(evidence_for(altered["statement"], *altered["given"]), proof) is None


def test_every_step_is_needed(many_users):
    for index, step in enumerate(many_users["proofs"][0]["steps"]):
        for replacement in ([], [step | {"proofs": [], "form": "TV(X, Y) <= 0"}]):
            forged = copy.deepcopy(many_users)
            forged["proofs"][0]["steps"][index : index + 1] = replacement
            assert not verify.recheck(forged).valid


def slope(low, high):
    values = {"g": high, "h": low, "X": "P", "Y": "Q"}
    return {"lemma": "slopes", "form": STRUCTURAL_LEMMAS["slopes"].forms[0], "with": values}


def by_regions(claim):
    return {"claim": claim, "proofs": [{"goal": 0, "method": "regions"}]}


def copies(n):
    form = "KL(product(X, times=n), product(Y, times=n)) == n*KL(X, Y)"
    return {"lemma": "products", "form": form, "with": {"X": "P", "Y": "Q", "n": n}}


@pytest.mark.parametrize(
    ("claim", "given", "steps"),
    [
        # A premise that fails.
        ("E(2, P, Q) <= E(3, P, Q)", [], [slope("3", "2")]),
        # Outside a domain the formula means nothing, so it cannot link two steps.
        ("TV(P, Q) <= 0", [], [slope("1/2", "1"), slope("-1", "1/2")]),
        # A count that is not whole, or not positive, would make KL at most 0.
        ("KL(P, Q) <= 0", [], [copies("-1")]),
        ("KL(P, Q) <= 0", ["u < 0"], [copies("u")]),
        # A mechanism that the statement does not have, or that does not fit.
        ("KL(P, Q) <= 1", [], [PROCESSING | {"with": {"X": "P", "Y": "Q", "M": "L"}}]),
        ("KL(KP, KQ) <= 1", [], [PROCESSING | {"with": {"X": "KP", "Y": "KQ", "M": "K"}}]),
        # A further claim with no proof, and one whose proof is of something else.
        ("TV(P, Q) <= 1/2", [], [{"claim": "TV(P, Q) <= 1/2"}]),
        ("TV(P, Q) <= 1/2", [], [by_regions("TV(P, Q) <= 1/2")]),
        # A claim that is true only because it has no value.
        ("TV(P, Q) <= 0", [], [{"claim": "between_rows(log(-1 - TV(A, B)), K) <= 0"}]),
        ("TV(P, Q) <= 0", [], [by_regions("E(inf, [1, 0], [0, 1]) <= -1")]),
        ("TV(P, Q) <= 0", [], [by_regions(f"between_rows(E(-log(0), A, B/2 + A/2), {SAME}) < 0")]),
        ("TV(P, Q) <= 0", [], [by_regions(f"variance([1, 0], {SAME}, [[log(-1), 0]]) <= -1")]),
        # On one letter, minp leaves its range.
        ("TV(P, Q) <= 0", [], [by_regions("minp([1]) >= 1")]),
        # A relation for a number, and a floor on the prior where `inputs` has no value.
        ("TV(P, Q) <= 0", [], [slope("1", "2 <= 3")]),
        ("eta_TV(K) <= 0", [], [by_regions("PML(1/4, K) >= 0")]),
    ],
)
def test_a_forged_chain_is_refused(claim, given, steps):
    assert attempt(evidence_for(claim, *given), {"method": "chaining", "steps": steps}) is None


def test_a_rule_is_not_applied_beyond_the_size_that_it_assumes():
    rule = verify.check("leakage(K) <= log(2)", "inputs == 2").certificate
    steps = [{"theorem": rule, "with": {"K": "K"}}]
    for given, holds in ((["inputs == 2"], True), (["inputs == 3"], False), ([], False)):
        evidence = evidence_for("leakage(K) <= log(2)", *given)
        assert bool(attempt(evidence, {"method": "chaining", "steps": steps})) is holds


def test_a_rule_is_not_applied_where_one_of_its_definitions_has_no_value():
    rule = verify.check("0 <= t", "s == exp(sqrt(t))")
    steps = [{"theorem": rule.certificate, "with": {"t": "-1"}}]
    assert rule.verdict == "proved"
    assert attempt(evidence_for("TV(P, Q) <= 0"), {"method": "chaining", "steps": steps}) is None


def test_a_step_does_not_change_how_a_later_statement_is_read():
    proof = {"method": "chaining", "steps": [{"claim": "KL(R, S) <= 7"}]}
    assert attempt(evidence_for("KL(R, S) <= 1"), proof) is None
    assert evidence_for("KL(R, S) <= 7").statement.mentions == {"R", "S"}


def test_a_level_that_is_only_enclosed_is_no_point_of_a_step():
    claim = "KL(P @ K @ L, Q @ K @ L) <= eta_KL(K)*eta_KL(L) + KL(P, Q)"
    assert verify.recheck(verify.check(claim, seconds=1).certificate).verdict == "proved"


def test_a_users_own_result_is_a_rule(tmp_path, cli):
    own = verify.check("chi2(KP, KQ) <= (e^eps - 1)^2/e^eps*TV(P, Q)", "ldp(eps)")
    own.save(tmp_path / "own.json")
    claim = "chi2(P @ K @ L, Q @ K @ L) <= (e^a - 1)^2/e^a*eta_TV(K)"
    code, found, _ = cli(
        "claim", claim, "--given", "ldp(a, of=L)", "--using", tmp_path / "own.json",
        "--certificate", tmp_path / "why.json", "--json",
    )  # fmt: skip
    steps = json.loads((tmp_path / "why.json").read_text())["proofs"][0]["steps"]
    assert (code, found["verdict"]) == (0, "proved")
    assert any(step.get("theorem") == own.certificate for step in steps)
    assert cli("recheck", tmp_path / "why.json")[0] == 0


def test_only_a_proved_result_can_be_used():
    false = verify.check("TV(P, Q) <= 1/2")
    for source in (false, false.certificate | {"verdict": "proved", "witness": None}):
        with pytest.raises(verify.InputError, match="Prove it first"):
            verify.check("TV(KP, KQ) <= 1/2", using=[source])


@pytest.mark.parametrize("seed", range(6))
def test_random_steps_prove_no_false_claim(seed):
    rng = random.Random(seed)
    objects = {"X": ["P", "Q", "KP"], "M": ["K", "L", "K @ L"]}
    objects |= {"Y": objects["X"], "U": objects["X"], "V": objects["X"], "N": objects["M"]}
    numbers = ["0", "1", "2", "1/2", "-1", "t", "TV(P, Q)", "1/0"]
    evidence = evidence_for("KL(KP @ L, KQ @ L) + eta_TV(K @ L) <= t + KL(P, Q)", "t < 1")
    for _ in range(25):
        steps = []
        for _ in range(rng.randint(1, 3)):
            name = rng.choice(list(STRUCTURAL_LEMMAS))
            values = {key: rng.choice(options) for key, options in objects.items()}
            values |= {key: rng.choice(numbers) for key in "aghdnvw"}
            form = rng.choice(STRUCTURAL_LEMMAS[name].forms)
            steps.append({"lemma": name, "form": form, "with": values})
        assert attempt(evidence, {"method": "chaining", "steps": steps}, seconds=1) is None


RENYI = "between_rows(Renyi(2, A, B), {})"
MIXED = ["rdp(2, 1/2)", "zcdp(1/4, of=L)"]


def test_a_step_is_used_only_where_its_own_premises_are_shown():
    claim = f"{RENYI.format('joint(K, L)')} <= 3/4"
    step = by_regions(claim) | {"if": [f"{RENYI.format('L')} <= 1/4"]}
    proof = {"method": "chaining", "steps": [step]}
    assert attempt(evidence_for(claim, "rdp(2, 1/2)", "rdp(2, 1/5, of=L)"), proof)
    for given in (MIXED, MIXED[:1], ["rdp(2, 1/2)", "rdp(2, 1/3, of=L)"]):
        assert attempt(evidence_for(claim, *given), proof) is None
    for premise in ("1 <= 0", "K == L", "log(-1) <= 0", "eta(1/2, L) <= 0", "eta(inf, L) < 0"):
        forged = {"method": "chaining", "steps": [step | {"if": [*step["if"], premise]}]}
        assert attempt(evidence_for(claim, *MIXED), forged) is None


def test_a_dominated_part_gives_the_optimal_composition():
    """The lemma, with L bounded as any mechanism is, against the product of both pairs."""
    form = STRUCTURAL_LEMMAS["dominated-part"].forms[0].split("; ")[0]
    for g in ("3/2", "4"):
        values = {"g": g, "h": "2", "d": "1/10"}
        by_lemma = verify.worst_case(form.split(" <= ")[1], "ldp(log(3), 1/5, of=N)", **values)
        given = ["ldp(log(2), 1/10, of=M)", "ldp(log(3), 1/5, of=N)"]
        assert by_lemma.upper == verify.worst_case(f"eta({g}, joint(M, N))", given).lower


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("ldp(r + eps, of=joint(K, L))", ["bounded_range(r)", "ldp(eps, of=L)"]),
        ("TV(product(P, R), product(Q, R)) == TV(P, Q)", []),
        ("1 - eta_KL(K) >= exp(-rho)", ["rdp(2, rho)"]),
    ],
)
def test_a_chain_converts_a_class_drops_a_part_or_solves_for_a_quantity(claim, given):
    assert verify.recheck(verify.check(claim, given).certificate).verdict == "proved"


def test_the_search_for_a_chain_survives_a_step_with_an_infinite_side():
    """It tries the bound as the slack of a max divergence, which a negative one makes infinite."""
    evidence = evidence_for("TV(P, Q) <= -1/2", "Dmax(P, Q, 1/20) <= t", "0 <= t <= 1")
    Goal(evidence, 0, Effort(seconds=1)).chain()
    assert not evidence.is_established(0)
