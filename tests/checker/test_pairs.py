"""Proofs on a pair: their terms, their verdicts under rewording, and what they must reject."""

import copy
import json
import random

import numpy as np
import pytest
from proving import attempt, evidence_for

import verify
from verify.checker.pairs.routes import ROUTES
from verify.engine.provers import find_basis
from verify.solvers.calculus import find_argument
from verify.solvers.pair_proofs import propose

HOOKS = {"find_basis": find_basis, "find_argument": find_argument}
RENYI = ("E(exp(eps), P, Q) <= {}*exp(rho - eps)/4", "Renyi(2, P, Q) <= rho")
TRUE = {
    "event": ("KL(Q, P) >= 2*t^2*{}", "TV(P, Q) >= t", "t >= 0"),
    "ratio": RENYI,
    "range": ("chi2(KP, KQ) <= {}*(exp(r) - 1)^2/(4*exp(r))", "bounded_range(r)"),
    "shared part": ("chi2(KP, KQ) <= {}*4*TV(P, Q)^2", "rdp(2, log(2))"),
}
SPOILT = {"event": "(1 + 1e-12)", "ratio": "1/2", "range": "(1 - 1e-12)", "shared part": "1/5"}


def on_route(route, claim, *given, seconds=20, choose=propose):
    document = {"method": "pairs", "route": route}
    return attempt(evidence_for(claim, *given), document, seconds=seconds, propose=choose, **HOOKS)


@pytest.fixture(scope="module", params=ROUTES)
def proved(request):
    claim, *given = TRUE[request.param]
    return json.loads(json.dumps(on_route(request.param, claim.format(1), *given).document))


def evidence(document, factor=1):
    claim, *given = TRUE[document["route"]]
    return evidence_for(claim.format(factor), *given)


def test_a_proof_needs_no_solver_and_proves_no_more(proved):
    assert attempt(evidence(proved), proved)
    assert attempt(evidence(proved, SPOILT[proved["route"]]), proved) is None


def test_a_proof_without_a_choice_or_an_argument_is_rejected(proved):
    for key in ("choices", "arguments"):
        assert attempt(evidence(proved), proved | {key: []}) is None
    assert attempt(evidence(proved), proved | {"route": "another"}) is None


def test_altered_choices_do_not_prove_a_false_claim(proved):
    """Each is offered with the search for arguments, so only the checker stands in its way."""
    rng, (claim, *given) = random.Random(0), TRUE[proved["route"]]
    altered = copy.deepcopy(proved["choices"])
    for table in (choice.get("multipliers", {}) for choice in altered):
        for key in rng.sample(sorted(table), min(len(table), 2)):
            table[key] = f"({table[key]})*{rng.choice(['1/5', '-1', '0'])}"
    false = claim.format(SPOILT[proved["route"]])
    offered = [*altered, *proved["choices"]]
    assert on_route(proved["route"], false, *given, seconds=0.4, choose=lambda *_: offered) is None


LIMIT = "Renyi(2, P, Q) <= rho"


@pytest.mark.parametrize(
    ("claim", "given", "choice"),
    [
        # A multiplier that is the term itself would sum to a formula in one letter.
        ("chi2(P, Q) <= 0", "TV(P, Q) <= t", {"Q": "x^2", "P": "0"}),
        # With a negative multiplier, an upper limit would act as a lower one.
        ("-2*chi2(P, Q) <= 2 - 2*exp(rho)", LIMIT, {LIMIT: "-2"}),
        ("KL(P, Q) <= 0", LIMIT, {"ratio": "1"}),
        ("Dmax(P, Q) <= 0", LIMIT, {"ratio": "1", "P": "1"}),
    ],
)
def test_a_fallacy_is_rejected(claim, given, choice):
    offered = [{"multipliers": {}}, {"multipliers": {"Q": "1"}}, {"multipliers": {"Q": "-2"}}]
    offered += [{"multipliers": {"ratio": "1"}}, {"multipliers": choice}]
    assert on_route("ratio", claim, given, seconds=0.4, choose=lambda *_: offered) is None


def test_a_family_has_no_member_below_order_1():
    family = "KP, KQ by zCDP rho"
    offered = [{"limits": []}, {"limits": [family], "orders": {family: "0"}}]
    offered += [{"limits": [family], "orders": {family: "1/2"}}]
    found = on_route("event", "eta_TV(K) <= 0", "zcdp(rho)", seconds=0.4, choose=lambda *_: offered)
    assert found is None


DIVERGENCES = {
    "TV({}, {})": lambda p, q: np.abs(p - q).sum() / 2,
    "E(2, {}, {})": lambda p, q: np.maximum(p - 2 * q, 0).sum(),
    "KL({}, {})": lambda p, q: (p * np.log(p / q)).sum(),
    "chi2({}, {})": lambda p, q: (p * p / q).sum() - 1,
    "H2({}, {})": lambda p, q: ((p**0.5 - q**0.5) ** 2).sum(),
    "Renyi(3, {}, {})": lambda p, q: np.log((p**3 / q**2).sum()) / 2,
    "Renyi(1/2, {}, {})": lambda p, q: -2 * np.log(np.sqrt(p * q).sum()),
    "Dmax({}, {})": lambda p, q: np.log(p / q).max(),
}


@pytest.mark.parametrize("seed", range(24))
def test_no_route_proves_a_claim_that_a_random_pair_breaks(seed):
    rng = np.random.default_rng(seed)
    p, q = rng.dirichlet(np.ones(2 + seed % 2), 2)
    sides = [("P", p), ("Q", q), ("P/4 + 3/4*Q", p / 4 + 3 / 4 * q)]
    texts, values = [], []
    for key in rng.choice(list(DIVERGENCES), 2, replace=False):
        (first, a), (second, b) = (sides[i] for i in rng.permutation(3 if seed % 3 else 2)[:2])
        texts.append(key.format(first, second))
        values.append(DIVERGENCES[key](a, b))
    claim = f"{texts[0]} <= {values[0] - 1e-3:.6f} + t - {values[1] + 1e-6:.6f}"
    for route in ("ratio", "event"):
        assert on_route(route, claim, f"{texts[1]} <= t", "t > 0", seconds=0.15) is None


@pytest.mark.parametrize(
    ("route", "claim", "given"),
    [
        ("event", "1 - TV(R, S) >= exp(-KL(S, R))/2", []),
        ("event", "eta_TV(K) <= sqrt(rho/2)", ["zcdp(rho)"]),
        ("event", "eta_TV(K) <= tanh(r/4)", ["bounded_range(r)"]),
        ("ratio", "Dmax(P, Q, delta) <= 1 + log(1/delta)/2", ["Renyi(3, P, Q) <= 1", "0 < delta"]),
        ("ratio", "E(1 + q*(g - 1), (1 - q)*Q + q*P, Q) <= q*E(g, P, Q)", ["0 <= q <= 1"]),
    ],
)
def test_other_wordings_are_proved(route, claim, given):
    assert on_route(route, claim, *given)


def test_zcdp_is_proved_at_every_order_and_no_more():
    result = verify.check("zcdp(mu^2/2)", "gdp(mu)")
    assert verify.recheck(result.certificate).verdict == "proved"
    assert "is a supremum" in " ".join(result.proof().split())
    assert attempt(evidence_for("zcdp(mu^2/3)", "gdp(mu)"), result.certificate["proofs"][0]) is None


def test_the_proof_shows_the_multipliers_and_covers_continuous_distributions():
    result = verify.check(RENYI[0].format(1), RENYI[1])
    assert "continuous distributions too" in result.scope
    assert "max(x - exp(eps), 0) <= " in result.proof()
    assert "times 1/(4*exp(eps))" in result.proof()
    sized = verify.check("TV(P, Q) <= 1/2", ["KL(P, Q) <= 1/2", "minp(P) >= 1/10"])
    assert sized.verdict == "proved"
    assert "continuous" not in sized.scope


@pytest.mark.parametrize("key", ["subsampling", "gaussian-kernel"])
def test_an_attained_bound_cannot_be_improved_by_1e_12(key):
    (theorem,) = (theorem for theorem in verify.THEOREMS if theorem.id == key)
    smaller, larger = theorem.claim.split(" <= ")
    assert verify.check(f"{smaller} <= (1 - 1e-12)*({larger})", theorem.given).verdict == "refuted"
