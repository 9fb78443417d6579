"""A certificate that was altered never yields a wrong verdict."""

import copy
import json
import subprocess
import sys
from fractions import Fraction as F
from functools import cache

import by_hand
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify

GIVEN = ["ldp(log(6), 1/100)", "E(5/2, P, Q) <= 3/5"]
TRUTH = by_hand.theorem_1(6, F(1, 100), F(5, 2), F(3, 5))
FOR_ALL = "TV(KP, KQ) <= {} * tanh(eps/2) * TV(P, Q)"


def at_a_point(scale):
    return f"E(5/2, KP, KQ) <= {scale} * {TRUTH}"


@cache
def original(kind):
    return {
        "proved": lambda: verify.check(at_a_point(1), GIVEN),
        "refuted": lambda: verify.check(at_a_point("9/10"), GIVEN),
        "regions": lambda: verify.check(FOR_ALL.format(1), "ldp(eps, 0)"),
        "worst": lambda: verify.worst_case("E(5/2, KP, KQ)", GIVEN),
    }[kind]().certificate


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


REPLACEMENTS = st.one_of(
    st.fractions(-2, 2, max_denominator=700).map(str),
    st.sampled_from(
        [None, 0, 1.5, True, "", "inf", "log(2)", "1/0", "TV(P, Q)", "M", [], {}, [[]]]
    ),
)


def tamper(data, document):
    for _ in range(data.draw(st.integers(0, 3))):
        evidence = {
            key: document[key] for key in ("witness", "points", "proofs") if key in document
        }
        node, key = data.draw(st.sampled_from(list(places(evidence))))
        if data.draw(st.booleans()):
            node[key] = copy.deepcopy(data.draw(REPLACEMENTS))
        else:
            del node[key]


def accepted(document):
    try:
        return verify.recheck(document).valid
    except verify.InputError:
        return False


@settings(max_examples=400)
@given(
    st.data(),
    st.sampled_from(["proved", "refuted", "regions"]),
    st.sampled_from([F(1, 2), F(9, 10), 1 - F(1, 10**60), F(1), 1 + F(1, 10**60), F(2)]),
    st.sampled_from(["proved", "refuted"]),
)
def test_altered_claims(data, kind, scale, verdict):
    statement = FOR_ALL.format(scale) if kind == "regions" else at_a_point(scale)
    document = copy.deepcopy(original(kind)) | {"statement": statement, "verdict": verdict}
    tamper(data, document)
    if accepted(document):
        assert (verdict == "proved") == (scale >= 1)
        assert not document["tight"] or abs(scale - 1) < 1e-40


@settings(max_examples=200)
@given(st.data(), st.integers(-1, 1), st.integers(-1, 1))
def test_altered_worst_cases(data, low, high):
    bounds = {"lower": str(TRUTH + F(low, 10**50)), "upper": str(TRUTH + F(high, 10**50))}
    document = copy.deepcopy(original("worst")) | bounds
    tamper(data, document)
    assert not accepted(document) or low <= 0 <= high


@pytest.mark.parametrize("kind", ["proved", "refuted", "regions", "worst"])
def test_untouched_certificates_are_valid(kind):
    assert accepted(original(kind))


@pytest.mark.parametrize(
    ("kind", "change", "reason"),
    [
        ("proved", {"given": GIVEN[:1]}, "no constraint named"),
        ("proved", {"given": ["ldp(log(7), 1/100)", GIVEN[1]]}, "establishes nothing"),
        ("proved", {"lemmas": []}, "does not name"),
        ("proved", {"witness": None, "points": []}, "establishes nothing"),
        ("refuted", {"given": ["ldp(log(5), 1/100)", GIVEN[1]]}, "breaks the hypothesis"),
        ("regions", {"proofs": [{"goal": 0, "method": "regions", "bases": []}]}, "do not cover"),
        ("regions", {"given": ["ldp(eps, 1e-30)"]}, "could not derive the claim|do not cover"),
    ],
)
def test_forgeries_are_explained(kind, change, reason):
    found = verify.recheck(original(kind) | change).reason
    assert any(part in found for part in reason.split("|"))


def test_a_witness_cannot_supply_a_quantity():
    document = copy.deepcopy(original("refuted")) | {"statement": at_a_point(1)}
    document["witness"]["parameters"]["E(5/2, KP, KQ)"] = "1"
    assert not accepted(document)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("nonsense", "not a certificate"), ("[" * 100_000, "not a certificate"), ("{}", "format"),
     ('{"format": "privacy-verify certificate", "version": 99}', "version 99")],
)  # fmt: skip
def test_files_that_are_no_certificates(cli, tmp_path, content, cause):
    (tmp_path / "why.json").write_text(content)
    code, _, err = cli("recheck", tmp_path / "why.json")
    assert code == 2
    assert cause in err


def test_recheck_loads_no_solver(tmp_path):
    (tmp_path / "why.json").write_text(json.dumps(original("regions")))
    script = (
        "import sys; from verify.cli.main import main; code = main(['recheck', sys.argv[1]]);"
        "sys.exit(code or any(m in sys.modules for m in "
        "('cvxpy', 'highspy', 'scipy', 'verify.solvers')))"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "why.json"], check=True)
