"""One definition gives a class its claims, audits, strategies and printing."""

import math
import pickle
from fractions import Fraction

import pytest
from hypothesis import given, settings

import verify
from verify.arithmetic import minimum, sqrt
from verify.language.vocabulary import CLASSES, QUANTITIES
from verify.results.latex import to_latex

SURVEY = [["3/4", "1/4"], ["1/4", "3/4"]]


def renyi_between_rows(alpha, rows):
    sums = (
        sum(p**alpha * q ** (1 - alpha) if q else p and math.inf for p, q in zip(a, b, strict=True))
        for a in rows
        for b in rows
    )
    return math.log(max(sums)) / (alpha - 1)


@pytest.fixture
def own_class():
    verify.define_class("chi2_private", ["level"], between_rows="chi2(A, B) <= level")
    yield
    del CLASSES["chi2_private"]


def test_a_counterexample_is_in_the_class():
    result = verify.check("eta_TV(K) <= 0.54", "rdp(2, 1)")
    rows = result.witness.K
    assert renyi_between_rows(2, rows) <= 1 + 1e-12
    assert (
        max(sum(abs(p - q) for p, q in zip(a, b, strict=True)) for a in rows for b in rows) > 1.08
    )
    assert verify.recheck(result.certificate).verdict == "refuted"


@pytest.mark.parametrize(("level", "verdict"), [("0.8473", "proved"), ("0.8472", "refuted")])
def test_an_audit_tests_the_level_and_reports_the_least(level, verdict):
    result = verify.audit(SURVEY, against=f"rdp(2, {level})")
    assert result.verdict == verify.recheck(result.certificate).verdict == verdict
    assert float(result.least) == pytest.approx(math.log(7 / 3), rel=1e-14)
    assert "least rho" in repr(pickle.loads(pickle.dumps(result)))


def test_a_sampler_is_traced_and_measured():
    result = verify.audit(
        lambda x, rng: x ^ int(rng.random() < 0.25), inputs=[0, 1], against="rdp(3, r)"
    )
    assert result.verdict == "proved"
    assert float(result.least) == pytest.approx(renyi_between_rows(3, [[0.75, 0.25], [0.25, 0.75]]))


def test_an_output_that_one_input_never_gives_has_no_finite_level(cli):
    code, found, _ = cli("audit", "[[1, 0], [1/2, 1/2]]", "--against", "rdp(2, 50)", "--json")
    assert (code, found["verdict"], found["least"]) == (1, "refuted", "inf")
    assert verify.audit([[1, 0], [0.5, 0.5]], against="rdp(2, rho)").least == math.inf


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"against": "TV(P, Q) <= 1"}, "must be one class"),
        ({"against": "rdp(alpha, 1)"}, "'alpha' has no value"),
        ({"against": "rdp(2, 1)", "eps": 1}, "'eps' does not go with"),
        ({"against": "rdp(2, 1)", "neighbours": "adjacent"}, "'neighbours' does not go with"),
        ({"against": "rdp(-1, 1)"}, "outside the domain"),
    ],
)
def test_a_bad_class_names_its_cause(options, cause):
    with pytest.raises(verify.InputError, match=cause):
        verify.audit(SURVEY, **options)


def test_the_strategy_stays_in_the_class_and_reaches_its_boundary():
    levels = []

    @settings(max_examples=25)
    @given(verify.strategies.mechanisms("rdp(2, 1/2)", inputs=3, outputs=3))
    def draw(mechanism):
        assert all(sum(row) == 1 and isinstance(row[0], Fraction) for row in mechanism)
        levels.append(renyi_between_rows(2, list(mechanism)))

    draw()
    assert 0.49 < max(levels) <= 0.5 + 1e-12


def test_a_class_prints_with_its_mechanism():
    assert to_latex("rdp(alpha, rho)") == r"K \in \mathrm{RDP}(\alpha, \rho)"
    assert to_latex("ldp(eps, of=L)") == r"L \in \mathrm{LDP}(\varepsilon)"


@pytest.mark.usefixtures("own_class")
def test_a_users_class_is_the_condition_that_defines_it():
    assert verify.audit(SURVEY, against="chi2_private(c2)").least == Fraction(4, 3)
    for hypothesis in ("chi2_private(1)", "between_rows(chi2(A, B), K) <= 1"):
        assert verify.check("eta_TV(K) <= 0.4", hypothesis).verdict == "refuted"


def test_a_class_needs_exactly_one_condition():
    with pytest.raises(verify.InputError, match="exactly one"):
        verify.define_class("empty", ["level"])


def test_a_built_in_divergence_cannot_be_given_another_meaning():
    with pytest.raises(verify.InputError, match="'TV' is built in"):
        verify.define_divergence("TV", lambda p, q: abs(p - q), high=2)


def test_an_audit_against_a_class_allows_for_rounding_and_no_more():
    p = math.e / (1 + math.e)
    floats = [[p, 1 - p], [1 - p, p]]
    assert verify.audit(floats, eps=1).verdict == "supported"
    assert verify.audit(floats, against="ldp(1)").verdict == "supported"
    assert verify.audit(floats, against="bounded_range(2)").verdict == "supported"
    assert verify.audit(floats, against="bounded_range(1.9999999999)").verdict == "refuted"
    assert verify.audit([[p, 1 - p, 1e-30], [1 - p, p, 0]], against="ldp(2)").verdict == "refuted"


@pytest.mark.parametrize("eps", [1, 3, 12])
def test_rounding_between_neighbours_refutes_nothing(eps):
    """The zeros stand between inputs that are no neighbours, and 1 - p has lost some digits."""
    p = math.exp(eps) / (1 + math.exp(eps))
    rows = [[p, 1 - p, 0, 0], [1 - p, p, 0, 0], [0, 0, p, 1 - p], [0, 0, 1 - p, p]]
    graph = [[0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]]
    assert verify.audit(rows, against=f"dp({eps}, 0, {graph})").verdict == "supported"
    assert verify.audit(rows, against=f"dp({eps} - 1e-8, 0, {graph})").verdict == "refuted"
    assert verify.audit(rows, against=f"dp({eps})").verdict == "refuted"
    assert verify.audit([[p, 1 - p, 0], [p, 1 - p, 1e-30]], against="dp(1)").verdict == "refuted"


def test_a_level_of_zero_does_not_make_rounding_a_refutation():
    rows = [[1 / 3, 2 / 3, 0], [0, 2 / 3, 1 / 3 + 2**-53]]
    assert verify.audit(rows, against="between_rows(TV(A, B) - 1/3, K) <= 0").verdict == "supported"


@pytest.mark.parametrize("name", [3, None, "", "two words"])
def test_a_name_that_cannot_be_typed_is_refused(name):
    with pytest.raises(verify.InputError, match="must be one word"):
        verify.define_class(name, ("t",), between_rows="TV(A, B) <= t")


def test_an_audit_takes_a_condition_on_rows_as_its_class():
    rows, against = [["3/4", "1/4"], ["1/4", "3/4"]], "between_rows(chi2(A, B), K) <= {}"
    assert verify.audit(rows, against=against.format("level")).least == Fraction(4, 3)
    assert verify.audit(rows, against=against.format("1.33")).verdict == "refuted"


def test_defaults_must_name_their_parameters():
    with pytest.raises(verify.InputError, match="must map names"):
        verify.define_class("near", ("t",), between_rows="TV(A, B) <= t", defaults=("1/2",))


@pytest.mark.parametrize(
    ("name", "parameters", "condition", "message"),
    [
        ("ldp", ["eps"], "KL(A, B) <= eps", "built in"),
        ("lip", ["eps"], "KL(A, B) <= eps", "built in"),
        ("neg", ["eps"], "TV(A, B) <= eps", "built in"),
        ("KL", ["eps"], "TV(A, B) <= eps", "built in"),
        ("own", ["level"], "KL(A, B) <= lvl", "uses 'lvl'"),
        ("own", "level", "KL(A, B) <= level", "must list names"),
    ],
)
def test_a_faulty_class_is_refused(name, parameters, condition, message):
    with pytest.raises(verify.InputError, match=message):
        verify.define_class(name, parameters, between_rows=condition)
    assert verify.audit([["4/5", "1/5"], ["1/5", "4/5"]], against="ldp(1)").verdict == "refuted"


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (lambda p, q: (p - q) * (p - q), "does not halve"),
        (lambda p, q: minimum(abs(p - q), (p + q) / 4), "are merged"),
        (lambda p, q: p, "is not 0"),
        (lambda p, q: 3 * abs(p - q), "exceeds high"),
        (lambda p, q: (sqrt(p) - sqrt(q)) ** 2, "fails on exact numbers"),
        (lambda p, q: (p - q) * (p - q) / q, "fails on exact numbers"),
        ("x*log(x)", "write Df"),
    ],
)
def test_a_term_that_is_no_divergence_is_refused(term, message):
    with pytest.raises(verify.InputError, match=message):
        verify.define_divergence("own", term, high=2)


@pytest.mark.parametrize("name", ["TV", "KL", "chi2", "H2", "JS"])
def test_the_built_in_terms_pass_for_divergences(name, monkeypatch):
    monkeypatch.setitem(QUANTITIES, "own", None)
    verify.define_divergence("own", QUANTITIES[name].term, high=QUANTITIES[name].high)
    found, expected = (verify.worst_case(f"{x}(KP, KQ)", "ldp(1)") for x in ("own", name))
    assert float(found) == pytest.approx(float(expected))


@pytest.mark.parametrize("high", [2.0, float("inf")])
def test_the_largest_value_of_a_divergence_may_be_a_float(high, monkeypatch):
    monkeypatch.setitem(QUANTITIES, "own", None)
    verify.define_divergence("own", lambda p, q: abs(p - q), high=high)
    assert verify.check("own(P, Q) <= 2").verdict == "proved"
    assert verify.check("own(P, Q) <= 3/2").verdict == "refuted"
