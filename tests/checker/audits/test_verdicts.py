"""Verdicts at the boundary, known bugs, certificates and the command."""

import math
import sys
from fractions import Fraction as F
from itertools import pairwise, product

import numpy as np
import pytest

import mechanisms
import verify
from verify import InputError, Mechanism

HAIR = F(1, 10**40)


def two_bits(one_is_set, zero_is_set, second=None):
    """Unary encoding of two values: each bit is reported as set with the given probability."""

    def row(x):
        rules = [(one_is_set, zero_is_set), second or (one_is_set, zero_is_set)]
        ones = [rule[bit != x] for bit, rule in enumerate(rules)]
        return [
            math.prod(p if b else 1 - p for p, b in zip(ones, y, strict=True))
            for y in product([0, 1], repeat=2)
        ]

    return [row(0), row(1)]


def exponential(utilities, base):
    return [[F(base**u, sum(base**v for v in row)) for u in row] for row in utilities]


QUARTERS, ERASED = (F(3, 4), F(1, 4)), F(7, 16)
# The matrix, the claimed e^eps, the true eps, delta at the claim, and eta_TV.
KNOWN = {
    "correct": (two_bits(*QUARTERS), 9, "log(9)", 0, F(1, 2)),
    "a set bit sticks": (two_bits(F(13, 16), F(1, 4)), 9, "log(13)", F(3, 16), F(9, 16)),
    "last bit never flipped": (two_bits(*QUARTERS, second=(1, 0)), 9, "inf", 1, 1),
    "no factor two": (
        exponential([[1, 0, 0], [0, 1, 1], [0, 1, 1]], 4),
        4,
        "log(6)",
        F(2, 9),
        F(5, 9),
    ),
    "reveal or erase": (
        [[F(1, 8), ERASED, ERASED, 0], [0, ERASED, ERASED, F(1, 8)]],
        1,
        "inf",
        F(1, 8),
        F(1, 8),
    ),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_bugs_are_measured_exactly_and_certified(name):
    matrix, claimed, eps, delta, eta = KNOWN[name]
    result = verify.audit(matrix, eps=f"log({claimed})")
    assert (result.epsilon.exact, result.delta.upper, result.eta_tv.upper) == (eps, delta, eta)
    assert result.verdict == ("refuted" if delta else "proved") == result.certificate["verdict"]
    assert verify.audit(matrix, f"log({claimed})", delta).verdict == "proved"


def test_exact_entries_get_exact_verdicts():
    K = mechanisms.bsc("1/4")
    for options, verdict in [
        ({"eps": "log(3)"}, "proved"),
        ({"eps": "log(3) - 1e-40"}, "refuted"),
        ({"eps": "log(2)", "delta": F(1, 4)}, "proved"),
        ({"eps": "log(2)", "delta": F(1, 4) - HAIR}, "refuted"),
        ({"eps": 1, "delta": "(3 - e)/4"}, "proved"),
        ({"eps": "log(3/2)", "c": "1/2"}, "proved"),
        ({"eps": "log(3/2) - 1e-40", "prior": [1, 1]}, "refuted"),
        ({"eps": "log(3)", "neighbours": "adjacent"}, "proved"),
    ]:
        result = verify.audit(K, **options)
        assert result.verdict == verdict == result.certificate["verdict"]


def test_an_input_that_cannot_occur_leaks_nothing():
    result = verify.audit([[1, 0], ["1/4", "3/4"], ["3/4", "1/4"]], "log(3/2)", prior=[0, 1, 1])
    assert (result.verdict, result.certificate["verdict"]) == ("proved", "proved")
    assert (result.pml.pair, result.pml.event) in [((2,), (0,)), ((1,), (1,))]


def float_response(k, eps):
    truth = math.exp(eps) / (math.exp(eps) + k - 1)
    return np.where(np.eye(k), truth, (1 - truth) / (k - 1))


@pytest.mark.parametrize("k", [2, 7, 150])
@pytest.mark.parametrize("eps", [0.1, 1, 3, 12])
def test_rounding_is_explained_and_a_real_excess_is_not(k, eps):
    matrix = float_response(k, eps)
    delta = matrix[0, 0] - math.exp(eps / 2) * matrix[0, 1]
    for options in ({}, {"neighbours": "adjacent"}):
        assert verify.audit(matrix, eps, **options).verdict in ("proved", "supported")
        assert verify.audit(matrix, eps - 1e-8, **options).verdict == "refuted"
        assert verify.audit(matrix, eps + 1e-8, **options).verdict == "proved"
    assert verify.audit(matrix, eps / 2, delta).verdict in ("proved", "supported")
    assert verify.audit(matrix, eps / 2, delta - 1e-10).verdict == "refuted"


def test_only_floats_and_long_decimals_carry_rounding():
    def audited(top, bottom):
        return verify.audit([[top, bottom], [bottom, top]], eps="log(3)")

    long = audited("0.750000000000001", "0.249999999999999")
    assert long.verdict == audited(0.7500000000000001, 0.25).verdict == "supported"
    assert "rounding" in long.notes[-1]
    assert audited("0.75000000000001", "0.24999999999999").verdict == "refuted"
    assert audited(F(3, 4) + HAIR, F(1, 4) - HAIR).verdict == "refuted"
    with pytest.raises(InputError, match="supported"):
        long.save("unwritten.json")


def test_a_float_eps_carries_rounding_and_its_digits_do_not():
    K = mechanisms.bsc("1/7")
    assert verify.audit(K, math.log(6)).verdict == "supported"
    assert verify.audit(K, repr(math.log(6))).verdict == "refuted"


@pytest.mark.parametrize("k", [2, 150])
@pytest.mark.parametrize("speck", [1e-17, 5e-324])
@pytest.mark.parametrize("neighbours", [None, "adjacent"])
def test_a_zero_beside_a_positive_entry_is_never_explained(k, speck, neighbours):
    matrix = np.column_stack([float_response(k, 1), np.zeros(k)])
    matrix[1, -1] = speck
    result = verify.audit(matrix, eps=1, neighbours=neighbours)
    assert (result.verdict, result.witness.event, result.witness.pair[0]) == ("refuted", (k,), 1)
    assert result.to_dict()["epsilon"] == "inf"


def test_a_leak_between_tiny_entries_is_not_rounding():
    assert verify.audit([[1e-200, 1.0], [3e-200, 1.0]], eps=1).verdict == "refuted"


def test_catalogue_bounds_hold_and_the_extremal_mechanisms_attain_them():
    shares = {row.id: row.share for row in verify.audit(mechanisms.bsc(eps=1)).bounds}
    assert (shares["tv-pure-ldp"], shares["theorem-1"]) == pytest.approx((1, 1))
    extremal = verify.audit(mechanisms.pml_extremal(5, 1, "1/10"), c="1/10").bounds
    assert next(row.share for row in extremal if row.id == "pml-dobrushin") == pytest.approx(1)
    for seed in range(5):
        matrix = np.random.default_rng(seed).dirichlet(np.ones(4), 3)
        rows = verify.audit(matrix, delta=0.05).bounds + verify.audit(matrix, c=0.1).bounds
        assert len(rows) > 8
        assert all(0 <= row.share <= 1 + 1e-9 for row in rows)


def test_the_command_gives_json_exit_codes_and_a_certificate(cli, tmp_path):
    Mechanism(KNOWN["a set bit sticks"][0], ["yes", "no"]).save(path := tmp_path / "k.csv")
    why = tmp_path / "why.json"
    code, document, _ = cli("audit", path, "--eps", "log(9)", "--certificate", why, "--json")
    assert (code, document["verdict"], document["delta"]) == (1, "refuted", 3 / 16)
    assert (document["epsilon"], document["eta_tv"]) == (pytest.approx(math.log(13)), 9 / 16)
    assert set(document["witness"]["pair"]) == {"yes", "no"}
    assert cli("recheck", why)[0] == 0
    code, document, _ = cli("audit", path, "--json", "--profile", "--gamma", 9, "--t", 1)
    assert (code, "verdict" in document, document["delta"]) == (0, False, 9 / 16)
    assert document["curve"]["exact"] == document["eta_gamma"]["exact"] == "3/16"
    assert cli("audit", path, "--eps", 3)[0] == 0
    assert cli("audit", "[[3/4, 1/4], [1/4, 3/4]]", "--eps", 1)[0] == 1


def test_code_is_found_in_the_current_folder(cli, tmp_path, monkeypatch):
    source = "print('noise')\ndef flip(p=0.25):\n    return [[1 - p, p], [p, 1 - p]]\n"
    for name in ("my_flip.py", "mechanisms.py"):
        (tmp_path / name).write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert cli("audit", "my_flip:flip(p=0.125)", "--json")[1]["eta_tv"] == 0.75
    assert cli("audit", "mechanisms:flip", "--json")[1]["eta_tv"] == 0.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["mechanisms:bsc(open('made', 'w'))"], "not a literal"),
        (["mechanisms:bsc(0.25).rows"], "one list of arguments"),
        (["mechanisms:bcs(0.25)"], "Did you mean 'bsc'"),
        (["mechanisms:bsc(q=1)"], "TypeError"),
        (["no_such_module:f()"], "no_such_module"),
        (["sys:exit(0)"], "SystemExit"),
        (["missing.csv"], "Cannot read"),
        (["mechanisms:bsc(0.25)", "--eps", "-1"], "domain"),
        (["mechanisms:bsc(0.25)", "--c", "0.1", "--delta", "0.1"], "no delta"),
        (["mechanisms:bsc(0.25)", "--alpha", "0.1"], "not an option"),
    ],
)
def test_bad_input_exits_with_one_message(cli, words, message):
    code, _, error = cli("audit", *words)
    assert (code, message in error, "Traceback" in error) == (2, True, False)


@pytest.mark.parametrize("size", [12, 80])
@pytest.mark.parametrize("kind", [float, F])
def test_pure_eps_between_neighbours_is_the_largest_ratio(size, kind):
    weights = np.random.default_rng(size).integers(1, 9, (size, size)).tolist()
    rows = [[F(w, sum(row)) for w in row] for row in weights]
    truth = max(max(x / y, y / x) for p, q in pairwise(rows) for x, y in zip(p, q, strict=True))
    K = verify.Mechanism([list(map(kind, row)) for row in rows])
    for change, verdict in (
        (1 + F(1, 10**9), "proved"),
        (1 - F(1, 10**9), "refuted"),
    ):
        assert (
            verify.audit(K, eps=f"log({truth * change})", neighbours="adjacent").verdict == verdict
        )
