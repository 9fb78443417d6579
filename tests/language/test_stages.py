"""`steps=` on any class: what it means, and what it refuses."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import norm

import verify
from verify.errors import InputError
from verify.language.parser import parse
from verify.language.vocabulary import CLASSES
from verify.results.latex import to_latex

OWN = {
    "leaks": "leakage(K) <= s",
    "contracts": "s >= eta_KL(K)",
    "overlaps": "doeblin(K) >= s",
    "spreads": "leakage(K) <= s*log(inputs)",
    "squared": "eta_TV(K @ K) <= s",
    "peaked": "between_rows(minp(A), K) <= s",
}


@pytest.fixture(autouse=True)
def own_classes():
    for name, condition in OWN.items():
        verify.define_class(name, ("s",), condition=condition)
    yield
    for name in OWN:
        del CLASSES[name]


def chi2(p, q):
    return ((p - q) ** 2 / q).sum(axis=-1)


def shift(p, q):
    return np.abs(norm.ppf(p[..., 0]) - norm.ppf(q[..., 0]))


def log_odds(p, q):
    return np.abs(np.log(p[..., 0] * q[..., 1] / (q[..., 0] * p[..., 1])))


# Each class, with what is at most 1 between the two rows of a binary mechanism in it.
BETWEEN_ROWS = {
    "rdp(2, 1, steps=3)": lambda p, q: np.log1p(np.maximum(chi2(p, q), chi2(q, p))),
    "gdp(1, steps=3)": shift,
    "bounded_range(1, steps=3)": log_odds,
    "leaks(log(3/2), steps=3)": lambda p, q: 2 * np.abs(p - q)[..., 0],
}


def binary(mass):
    return np.stack([mass, 1 - mass], axis=-1)


@pytest.mark.parametrize("given", BETWEEN_ROWS)
def test_the_worst_cascade_agrees_with_products_of_matrices(given):
    measure, rng = BETWEEN_ROWS[given], np.random.default_rng(0)
    flip = brentq(lambda x: measure(binary(x), binary(1 - x)) - 1, 1e-6, 0.5, xtol=1e-14)
    symmetric = np.linalg.matrix_power(binary(np.array([flip, 1 - flip])), 3)
    drawn = binary(rng.uniform(size=(20_000, 2)))
    stages = drawn[measure(drawn[:, 0], drawn[:, 1]) <= 1]
    first, second, third = stages[rng.integers(len(stages), size=(3, 20_000))]
    products = first @ second @ third
    worst = verify.worst_case("eta_TV(K)", given)
    assert np.abs(products[:, 0, 0] - products[:, 1, 0]).max() <= worst.upper
    assert [worst.lower, worst.upper] == pytest.approx([symmetric[1, 0] - symmetric[0, 0]] * 2)
    assert verify.recheck(worst.certificate).valid


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("rdp(alpha, rho)", ["rdp(alpha, rho, steps=n)"]),
        ("zcdp(2*rho, of=joint(K, L))", ["zcdp(rho, steps=3)", "zcdp(rho, of=L)"]),
        ("eta_TV(K) <= 0.0562", ["gdp(1, steps=3)"]),
        ("eta_TV(K) <= (exp(s) - 1)^n", ["leaks(s, steps=n)"]),
        ("leakage(K) <= s", ["leaks(s, steps=n)"]),
        ("eta_KL(K) <= s^n", ["contracts(s, steps=n)"]),
        ("eta_TV(K) <= 1/9", ["ldp(log(3), 0, steps=2)", "ldp(0, 1/3, steps=2)"]),
        ("eta_TV(K) <= 1/4", ["ldp(log(3), 0, 2)"]),
    ],
)
def test_true_claims_are_proved(claim, given):
    result = verify.check(claim, given)
    assert result.verdict == verify.recheck(result.certificate).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("eta_TV(K) <= 0.0561", ["gdp(1, steps=3)"]),
        ("eta_TV(K) <= (2*Phi(mu/2) - 1)^(n + 1)", ["gdp(mu, steps=n)"]),
        ("eta_TV(K) <= 0.38", ["gdp(1, steps=1)"]),
        ("eta_TV(K) <= 0.38", ["gdp(1, steps=n)"]),
        ("rdp(2, rho/n)", ["rdp(2, rho, steps=n)"]),
        ("eta_KL(K) <= s^(n + 1)", ["contracts(s, steps=n)"]),
        ("eta_TV(K) <= 1/2", ["rdp(2, inf, steps=n)"]),
        ("eta_TV(K) <= 1/10", ["ldp(log(3), 0, steps=2)", "ldp(0, 1/3, steps=2)"]),
        ("eta_TV(K) <= 1/9", ["ldp(log(3), 0, steps=2)", "ldp(0, 1/3)"]),
        ("eta_TV(K) <= 0.3", ["ldp(log(9), 0, steps=2)", "gdp(1)"]),
        ("eta_TV(K) <= 0.3", ["gdp(3, steps=2)", "gdp(1)"]),
        ("TV(R @ L, S @ L) <= 1/4", ["ldp(log(3), 0, steps=2)", "ldp(log(3), 0, of=L)"]),
        ("eta_KL(K @ L) <= 1/17", ["ldp(log(3), 0)", "ldp(log(3), 0, of=L)"]),
    ],
)
def test_false_claims_are_refuted(claim, given):
    assert verify.check(claim, given).verdict == "refuted"


def test_the_stages_of_one_count_are_not_credited_with_another():
    given = ["ldp(log(9), 0, steps=3)", "ldp(log(3), 0, steps=2)"]
    with pytest.raises(verify.InputError, match="cannot have 2 and 3 steps"):
        verify.check("eta_TV(K) <= 1/8", given)
    given = ["ldp(log(9), 0, steps=3)", "ldp(log(3), 0, steps=n)", "n <= 2"]
    assert verify.check("eta_TV(K) <= 1/8", given, seconds=1).verdict == "undecided"


def test_a_bound_that_a_later_stage_can_undo_does_not_pass_to_the_cascade():
    """Mixing the rows of the last stage evens them out."""
    assert verify.check("peaked(1/10)", "peaked(1/10, steps=2)").verdict == "refuted"


def test_a_witness_must_meet_the_class_at_every_stage():
    certificate = verify.check("eta_TV(K) <= 0.05", "gdp(1, steps=3)").certificate
    witness = certificate["witness"]
    size = range(len(witness["K"]))
    identity = [[str(int(x == y)) for x in size] for y in size]
    assert verify.recheck(certificate).valid
    for stages in ([identity, identity, witness["K"]], [witness["K"]]):
        assert not verify.recheck(certificate | {"witness": witness | {"stages": stages}}).valid


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ("pml(1, 1/10, steps=2)", "input alphabet"),
        ("lip(1, P, steps=n)", "input alphabet"),
        ("prior_pml(1, [1/2, 1/2], steps=2)", "input alphabet"),
        ("dp(1, steps=2)", "input alphabet"),
        ("spreads(1, steps=2)", "input alphabet"),
        ("squared(1, steps=2)", "input alphabet"),
        ("overlaps(1/2, steps=2)", "from above"),
        ("gdp(1, steps=0)", "outside the domain"),
        ("gdp(1, steps=3/2)", "whole number"),
        ("gdp(1, steps=2, of=L)", "always K"),
        ("gdp(1, 2)", "2 argument"),
    ],
)
def test_what_has_no_meaning_is_refused(given, complaint):
    with pytest.raises(InputError, match=complaint):
        verify.check("eta_TV(K) <= 1/2", given)


def test_the_witness_checks_itself_and_the_class_is_typeset():
    exec(verify.check("eta_TV(K) <= 0.05", "gdp(1, steps=3)").witness.numpy(), {})
    assert to_latex(parse("gdp(mu, steps=n)")[0]) == r"K \in \mathrm{GDP}(\mu)^{n}"


def test_a_first_stage_of_one_row_is_continued():
    given = ["contracts(1/2, steps=2)", "KL(P, Q) <= 0"]
    assert verify.worst_case("KL(KP, KQ)", given).upper == 0
    claim = "KL(KP, KQ) <= s^n * KL(P, Q)"
    assert verify.check(claim, "contracts(s, steps=n)").verdict in ("proved", "supported")
