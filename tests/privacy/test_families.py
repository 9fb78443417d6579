"""The classes zcdp, gdp and bounded_range, against their definitions computed in floats."""

import math
from fractions import Fraction
from importlib import import_module
from itertools import combinations, permutations

import numpy as np
import pytest
import sympy
from flint import fmpq
from scipy.optimize import minimize_scalar
from scipy.stats import norm

import verify
from verify.checker.evidence import Evidence
from verify.engine.attempts import try_point
from verify.language.reader import read_claim
from verify.privacy.classes.gdp import renyi_of
from verify.privacy.definition import CLASSES
from verify.privacy.families import FAMILIES, Shift

SKEWED = [["9/10", "9/100", "1/100"], ["1/2", "1/5", "3/10"], ["7/10", "1/4", "1/20"]]


def concentration(a, b):
    orders = 1 + np.geomspace(1e-7, 100, 20_000)[:, None]
    sums = (a * (a / b) ** (orders - 1)).sum(axis=1, keepdims=True)
    return (np.log(sums) / (orders - 1) / orders).max()


def gaussian_shift(a, b):
    events = [list(e) for size in range(1, len(a)) for e in combinations(range(len(a)), size)]
    return max(norm.ppf(a[e].sum()) - norm.ppf(b[e].sum()) for e in events)


MEASURES = {
    "zcdp": concentration,
    "gdp": gaussian_shift,
    "bounded_range": lambda a, b: np.ptp(np.log(a / b)),
}


def least(word, rows):
    return max(MEASURES[word](a, b) for a, b in permutations(np.array(rows, float), 2))


@pytest.mark.parametrize("word", MEASURES)
def test_an_audit_reports_the_least_parameter(word):
    expected = least(word, list(verify.Mechanism(SKEWED)))
    for factor, verdict in ((1.0001, "proved"), (0.9999, "refuted")):
        result = verify.audit(SKEWED, against=f"{word}({factor * expected:.8f})")
        assert result.verdict == verify.recheck(result.certificate).verdict == verdict
        assert float(result.least) == pytest.approx(expected, rel=1e-6)
    assert verify.audit([[1, 0], [0.5, 0.5]], against=f"{word}(level)").least == math.inf


@pytest.mark.parametrize("word", MEASURES)
def test_a_counterexample_is_in_the_class(word):
    result = verify.check("eta_TV(K) <= 0.2", f"{word}(1)")
    assert verify.recheck(result.certificate).verdict == "refuted"
    assert least(word, list(result.witness.K)) <= 1 + 1e-6


@pytest.mark.parametrize("word", MEASURES)
def test_a_class_is_a_claim(word):
    keep = math.e / (1 + math.e)
    level = least(word, [[keep, 1 - keep], [1 - keep, keep]])
    for factor, verdict in ((1.0001, "proved"), (0.9999, "refuted")):
        result = verify.check(f"{word}({factor * level:.8f}, of=L)", "ldp(1, 0, of=L)")
        assert result.verdict == verify.recheck(result.certificate).verdict == verdict


def test_a_bound_that_only_its_witness_shows_tight_rechecks():
    result = verify.check("bounded_range(1)", "ldp(1/2, 0)")
    assert result.tight
    assert verify.recheck(result.certificate).verdict == "proved"


def delta_of_zcdp(eps):
    """The largest p - e^eps q over two-letter pairs is below this bound, at every order."""

    def bound(alpha):
        return math.exp((alpha - 1) * (alpha / 2 - eps)) / (alpha - 1) * (1 - 1 / alpha) ** alpha

    return minimize_scalar(bound, bounds=(1.01, 20)).fun


def test_conversions_meet_their_witnesses():
    q = np.linspace(0, 1, 200_001)
    expected = {
        "gdp(1)": norm.cdf(-1.5) - math.e**2 * norm.cdf(-2.5),
        "bounded_range(3)": (math.e**3 * q / (1 - q + math.e**3 * q) - math.e**2 * q).max(),
    }
    for given in (*expected, "zcdp(1/2)"):
        result = verify.worst_case("eta(exp(2), K)", given)
        assert float(result.upper) - float(result.lower) < 1e-9
        if given in expected:
            assert float(result.upper) == pytest.approx(expected[given], rel=1e-7)
        else:
            assert 0.9 * delta_of_zcdp(2) < float(result.upper) <= delta_of_zcdp(2)


@pytest.mark.parametrize(("r", "delta"), [(0.6, 1e-2), (1.2, 1e-5), (8, 1e-5), (1.35, 1e-15)])
def test_a_bounded_range_converts_at_its_closed_form(r, delta):
    found = verify.worst_case(f"Dmax(KP, KQ, {delta})", f"bounded_range({r})")
    expected = 2 * math.log(math.exp(r / 2) - math.sqrt(delta * math.expm1(r)))
    assert [float(found.lower), float(found.upper)] == pytest.approx([expected] * 2, rel=1e-12)


def family(label):
    CLASSES.load_all()
    return next(found for found in FAMILIES if found.label == label)


@pytest.mark.parametrize("label", ["GDP", "bounded range"])
def test_a_shift_has_the_density_of_its_distribution_function(label):
    z, names = sympy.Symbol("z"), {"Phi": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2}
    cdf, log_density = (sympy.sympify(text, names) for text in family(label).shift[:2])
    constants = [float((sympy.log(cdf.diff(z)) - log_density).subs(z, x)) for x in (-3, 0, 1, 4)]
    assert constants == pytest.approx([constants[0]] * 4)
    assert all(log_density.diff(z, 2).subs(z, x) < 0 for x in (-3, 0, 1, 4))


@pytest.mark.parametrize("error", ["- 1/10", "+ 1/10"])
def test_a_tangent_at_the_wrong_place_gives_no_wrong_bound(monkeypatch, error):
    gdp = family("GDP")
    wrong = gdp._replace(shift=gdp.shift._replace(place=f"{gdp.shift.place} {error}"))
    monkeypatch.setattr(
        import_module("verify.reductions.pair_problem.families"), "FAMILIES", [wrong]
    )
    found = verify.worst_case("E(exp(2), P, Q)", "GDP(P, Q) <= 1", seconds=0.05)
    assert float(found.upper) > 1.01 * (norm.cdf(-1.5) - math.e**2 * norm.cdf(-2.5))


def test_the_renyi_divergence_comes_from_the_density():
    assert renyi_of(Shift("", "3*z - z^2/8", "")) == "1/8*order*level^2"
    with pytest.raises(AssertionError):
        renyi_of(Shift("", "-z^4", ""))


@pytest.mark.parametrize(
    ("p", "q", "given"), [("KP", "KQ", "gdp(1)"), ("P", "Q", "GDP(P, Q) <= 1")]
)
def test_a_bound_on_mixtures_names_its_lemmas(p, q, given):
    found = verify.worst_case(f"E(3/2, {p}/4 + 3*{q}/4, {q})", given)
    expected = (norm.cdf(0.5 - math.log(3)) - 3 * norm.cdf(-0.5 - math.log(3))) / 4
    assert [float(found.lower), float(found.upper)] == pytest.approx([expected] * 2)
    assert "trade-off-tangents" in found.lemmas


def test_a_point_that_no_pair_meets_has_no_witness():
    assert verify.check("between_rows(Dmax(A, B), K) <= r", "bounded_range(r)").verdict == "proved"


@pytest.mark.parametrize("given", ["zcdp(1/1000)", "gdp(1/25)"])
def test_a_far_tail_is_bounded_and_not_called_zero(given):
    result = verify.worst_case("eta(e, K)", given)
    assert 0 < result.upper < 1e-60
    assert repr(result).startswith("worst case between ")


@pytest.mark.parametrize("given", [["zcdp(1/1000)"], ["zcdp(1/1000)", "gdp(1/25)"]])
@pytest.mark.parametrize("claim", ["ldp(1)", "ldp(1, 10^-200)"])
def test_a_far_tail_has_a_counterexample(claim, given):
    assert verify.check(claim, given).verdict == "refuted"


def test_a_tail_past_every_witness_is_not_taken_for_zero():
    assert verify.check("ldp(1)", "zcdp(10^-6)", seconds=0.1).verdict == "undecided"


@pytest.mark.parametrize("claim", ["ldp(eps)", "2*E(exp(eps), KP, KQ) <= 0"])
def test_nor_is_it_at_one_value_of_a_parameter(claim):
    evidence = Evidence(read_claim(claim, ["zcdp(10^-6)"], {}))
    assert not try_point(evidence, 0, {"eps": fmpq(1)}).agrees


def test_a_pure_class_that_only_rounding_breaks_is_supported():
    claim = "ldp(log((1 + tanh(1/2)^6)/(1 - tanh(1/2)^6)))"
    assert verify.check(claim, "ldp(1, 0, steps=6)").verdict == "supported"


@pytest.mark.parametrize("given", ["gdp(1/25)", "rdp(300, 1/10)"])
def test_a_tiny_bound_far_above_the_tail_is_not_tight(given):
    assert verify.check("ldp(1, 10^-110)", given).verdict == "proved"
    result = verify.check("ldp(1, 10^-100)", given)
    assert (result.verdict, result.tight) == ("proved", None)


@pytest.mark.parametrize("claim", ["{} - 10^-110 <= 0", "0 <= 10^-110 - {}", "-10^-110 <= -{}"])
def test_nor_is_it_tight_on_the_other_side(claim):
    result = verify.check(claim.format("E(e, KP, KQ)"), "gdp(1/25)")
    assert (result.verdict, result.tight) == ("proved", None)


@pytest.mark.parametrize("claim", ["KL(KP, KQ) - tanh(1/2) <= 0", "0 <= tanh(1/2) - KL(KP, KQ)"])
def test_a_difference_that_reaches_zero_is_tight(claim):
    assert verify.check(claim, "ldp(1)").tight


@pytest.mark.parametrize("digits", [120, 130, 133, 400])
def test_zcdp_of_rows_that_differ_in_one_very_rare_letter(digits):
    """It fails where 3^order times the letter's mass passes exp((order - 1) order rho)."""
    worst = max(a * math.log(3) - (a - 1) * a / 1000 for a in range(1, 2000)) / math.log(10)
    mass = Fraction(1, 10**digits)
    result = verify.audit([[1 - 3 * mass, 3 * mass], [1 - mass, mass]], against="zcdp(1/1000)")
    assert result.verdict == ("refuted" if digits < worst else "proved")
