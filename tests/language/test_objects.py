"""Distributions and mechanisms by any name, and those that are made of others."""

import re
from fractions import Fraction

import numpy as np
import pytest

import verify
from verify.language.reader import read_claim

FIRST, SECOND = [["1/2", "1/2"], ["1/5", "4/5"]], [["1/3", "2/3", 0], [0, "1/4", "3/4"]]
PRIOR, OTHER = ["1/4", "3/4"], ["2/3", "1/3"]
K, L, R, S = (np.vectorize(Fraction)(np.array(x, object)) for x in (FIRST, SECOND, PRIOR, OTHER))


def tv(p, q):
    return abs(p - q).sum() / 2


def dobrushin(matrix):
    return max(tv(p, q) for p in matrix for q in matrix)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("TV(R @ K @ L, S @ L)", tv(R @ K @ L, S @ L)),
        ("TV(((R + S)/2) @ L, S @ L)", tv((R + S) / 2 @ L, S @ L)),
        ("TV(R/3 + 2/3*S @ K, R)", tv(R / 3 + 2 * S @ K / 3, R)),
        ("TV(product(R, S @ L), product(S, R @ L))", tv(np.kron(R, S @ L), np.kron(S, R @ L))),
        ("TV(product(R, times=2), product(S, R))", tv(np.kron(R, R), np.kron(S, R))),
        ("eta_TV(K @ L)", dobrushin(K @ L)),
        ("eta_TV(product(K, L))", dobrushin(np.kron(K, L))),
        ("eta_TV(joint(K, L))", dobrushin(list(map(np.kron, K, L)))),
        ("eta_TV(joint(K, times=2))", dobrushin(list(map(np.kron, K, K)))),
        ("eta_TV(N/4 + 3/4*N @ N)", dobrushin(K / 4 + 3 * K @ K / 4)),
        ("between_rows(TV(A, (A + B)/2), L)", dobrushin(L) / 2),
    ],
)
def test_an_operation_agrees_with_numpy(formula, expected):
    values = {"K": FIRST, "N": FIRST, "L": SECOND, "R": PRIOR, "S": OTHER}
    used = {name: value for name, value in values.items() if re.search(rf"\b{name}\b", formula)}
    result = verify.worst_case(formula, **used)
    assert result.lower == result.upper == expected


@pytest.mark.parametrize(
    ("claim", "given", "verdict", "tight"),
    [
        ("TV(R @ L, S @ L) <= tanh(eps/2)*TV(R, S)", "ldp(eps, of=L)", "proved", True),
        ("TV(R @ K, S @ K) <= tanh(eps/2)^n", "ldp(eps, 0, steps=n)", "proved", True),
        ("eta_TV(L) <= 1 - (1 - d)/e", "ldp(1, d, of=L)", "proved", False),
        ("TV(P @ K @ L, Q @ K @ L) <= TV(KP, KQ)", (), "proved", None),
        # The class is that of another mechanism.
        ("TV(R @ L, S @ L) <= tanh(1/2)", "ldp(1)", "refuted", None),
        ("eta_TV(K) <= 1/2", "ldp(0, of=K @ L)", "refuted", None),
        ("TV(P, P @ L) <= 1/2", (), "refuted", None),
        ("KL(P, Q) <= KL(P, R) + KL(R, Q)", (), "refuted", None),
        ("ldp(eps, of=joint(K, times=n))", "ldp(eps)", "refuted", None),
    ],
)
def test_a_verdict_does_not_depend_on_names(claim, given, verdict, tight):
    result = verify.check(claim, given)
    assert result.verdict == verify.recheck(result.certificate).verdict == verdict
    assert tight is None or result.tight is tight
    if verdict == "refuted":
        exec(result.witness.numpy(), {})


def test_a_witness_has_a_key_for_each_object_and_each_is_checked():
    result = verify.check("doeblin(K @ L) <= doeblin(K)")
    assert set(result.witness) == {"parameters", "K", "L"}
    assert len(result.witness.K[0]) == len(result.witness.L)
    for forged in ({"L": [["1", "0"]] * 7}, {"L": [["1", "1"]] * len(result.witness.L)}):
        document = result.certificate | {"witness": result.witness.to_dict() | forged}
        assert not verify.recheck(document).valid


def test_objects_share_an_alphabet_only_where_they_must():
    axes = read_claim("TV(P @ K @ L, R) <= minp(S)", [], {}).alphabets.axes
    assert axes["P"] == axes["K"][:1]
    assert axes["K"][1] == axes["L"][0]
    assert axes["R"] == axes["L"][1:]
    assert len({*axes["K"], *axes["L"], *axes["S"]}) == 4


def test_a_name_that_is_a_number_keeps_that_meaning():
    given = ["ldp(R)", "product == 2", "rdp == 1"]
    assert verify.check("eta_TV(K) <= rdp*R/product", given).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("TV(KR, KP) <= 1", "Write R @ K"),
        ("TV(P @ [[1, 0], [0, 1]], [1/3, 1/3, 1/3]) <= 1", r"2 and 3 disagree[^^]*\^{15}\n"),
        ("TV(product(P, R), product(Q, R, S)) <= 1", "disagree"),
        ("TV(P, R) <= R", "stands where a number is needed"),
        ("TV(P, R) <= eta_TV(R)", "must be a mechanism"),
        ("TV(P/2 + Q/3, P) <= 1", "sums to 5/6"),
        ("TV(2*P - Q, P) <= 1", "negative"),
        ("TV(joint(P, Q), R) <= 1", "must be a distribution"),
        ("eta_TV(joint(K, times=3/2)) <= 1", "whole number"),
        ("between_rows(TV(A, P), K) <= 1", "rows A and B"),
        ("between_rows(KL(A, [1/2, 1/2]), K) <= 1", "rows A and B"),
        ("between_rows(KL(product(A, times=n), product(B, times=n)), K) <= 1", "rows A and B"),
        ("between_rows(Df((x - 1)^2, A, B), K) <= x", "Rename the parameter"),
        ("Df((x - 1)^2, x*P + (1 - x)*Q, Q) <= 1", "Rename the parameter"),
        ("over_stages(2, 2, K) <= 1", "Unknown function"),
        ("ldp(1, of=L, 0)", "in order"),
    ],
)
def test_a_misused_object_names_its_cause(claim, cause):
    with pytest.raises(verify.InputError, match=cause):
        verify.check(claim)


def test_a_part_that_is_subtracted_has_one_weight():
    (goal,) = read_claim("TV(P + q*(Q - P), R) <= 0", [], {}).goals
    assert goal == read_claim("TV((1 - q)*P + q*Q, R) <= 0", [], {}).goals[0]


def test_the_sizes_stay_those_of_a_mechanism_that_is_set():
    result = verify.check("leakage(L) <= log(inputs)", L=[[1, 0, 0], [0, 1, 0], [0, 0, 1]])
    assert result.verdict == "proved"


def test_a_witness_cannot_change_a_number_of_copies():
    document = verify.check("TV(R, product(P, times=9)) <= 1/2").certificate
    witness = {"parameters": {"9": "1"}, "R": ["1", "0"], "P": ["0", "1"]}
    assert not verify.recheck(document | {"witness": witness}).valid
