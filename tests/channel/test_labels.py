"""One rule matches labels, wherever two tables meet."""

from fractions import Fraction

import pandas as pd
import pytest

import verify
from verify import InputError, Mechanism, applications

ROWS = [["1/2", "1/4", "1/4"], ["1/8", "3/4", "1/8"], ["1/3", "1/3", "1/3"]]
K = Mechanism(ROWS, "abc", "abc")
P = {"a": 6, "b": 3, "c": 1}


def mechanism_of(masses):
    return Mechanism({x: [Fraction(1, m + 1), Fraction(m, m + 1)] for x, m in masses.items()})


def losses_of(masses):
    return {x: {"a": m, "b": 4, "c": 7 - m} for x, m in masses.items()}


USES = {
    "claim": lambda x: verify.worst_case("TV(P, Q)", P=P, Q=x).upper,
    "mechanism": lambda x: verify.worst_case("TV(KP, KQ)", K=K, P=[1, 0, 0], Q=x).upper,
    "losses": lambda x: verify.worst_case("loss(P, K, C)", K=K, P=P, C=losses_of(x)).upper,
    "sweep": lambda x: verify.sweep("TV(P, Q)", points=[{"Q": x}], P=P)[0]["upper"],
    "prior": lambda x: K.pml(prior=x).upper,
    "design": lambda x: verify.design("TV(KP, KQ)", "ldp(1, 0)", P=P, Q=x).upper,
    "repair": lambda x: (
        verify.make_private(
            pd.DataFrame([[1, 0], [0, 1], [0, 1]], list(P)), "prior_pml(1, P)", P=x
        ).moved
    ),
    "risk": lambda x: applications.error_exponent(P, x, eps=1).to_dict(),
    "cascade": lambda x: (K @ mechanism_of(x)).rows,
    "joint": lambda x: K.joint(mechanism_of(x)).rows,
    "mixture": lambda x: K.mixture(mechanism_of(x)).rows,
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_order_does_not_matter_and_a_wrong_label_is_refused(use):
    assert use({"c": 5, "a": 1, "b": 2}) == use({"a": 1, "b": 2, "c": 5})
    assert use({"a": 5, "b": 1, "c": 2}) != use({"a": 1, "b": 2, "c": 5})
    with pytest.raises(InputError, match="do not match, at 'c' and 'C'"):
        use({"a": 1, "b": 2, "C": 5})


def test_a_numbering_is_matched_by_position_unless_it_partly_agrees():
    plain = Mechanism(ROWS)
    expected = plain.pml(prior=[6, 3, 1]).exact
    for prior in (P, {1: 6, 2: 3, 3: 1}, {"2": 1, "0": 6, 1.0: 3}):
        assert plain.pml(prior=prior).exact == expected
    assert K.pml(prior=pd.Series([6, 3, 1])).exact == expected
    with pytest.raises(InputError, match="do not match"):
        plain.pml(prior={3: 6, 1: 3, 2: 1})
    with pytest.raises(InputError, match="do not match"):
        verify.check("TV(P, Q) <= 0", P={0: 1, 1: 2}, Q={1: 1, 2: 2})


def test_a_mixture_merges_an_output_with_the_same_output_from_a_file():
    identity, flip = Mechanism([[1, 0], [0, 1]]), Mechanism([[1, 0], [0, 1]], outputs=["1", "0"])
    assert identity.mixture(flip).epsilon().upper == 0


def test_a_graph_is_reordered_both_ways():
    graph = pd.DataFrame([[0, 1, 0], [1, 0, 0], [0, 0, 0]], columns=list("cab"))
    found = verify.worst_case("eta_neighbours(1, K, N)", K=K, N=graph)
    assert found.upper == K.delta(0, neighbours=[("c", "a")]).upper == Fraction(1, 6)


def test_a_cascade_in_a_statement_matches_the_outputs_of_one_with_the_inputs_of_the_next():
    first = Mechanism(ROWS, "abc", "cab")
    second = Mechanism([[1, 0], ["1/2", "1/2"], [0, 1]], "abc", "uv")
    found = verify.worst_case("eta_TV(K @ L)", K=first, L=second)
    assert found.upper == (first @ second).contraction().upper == Fraction(7, 16)
    with pytest.raises(InputError, match="do not match"):
        verify.worst_case("eta_TV(K @ L)", K=Mechanism(ROWS, "abc", "xyz"), L=second)


def test_objects_that_no_formula_joins_need_not_share_labels():
    found = verify.worst_case("minp(P) + minp(R)", P=P, R={"yes": 1, "no": 4})
    assert found.upper == Fraction(3, 10)


def test_a_product_has_pairs_for_labels():
    pairs = {("b", "x"): 3, ("b", "y"): 9, ("a", "x"): 1, ("a", "y"): 3}
    factors = {"S": {"a": 1, "b": 3}, "T": {"x": 1, "y": 3}}
    assert verify.worst_case("TV(product(S, T), R)", R=pairs, **factors).upper == 0


def test_a_plain_list_beside_numbers_out_of_order_is_refused():
    rows = [[0.9, 0.1], [0.3, 0.7]]
    with pytest.raises(verify.InputError, match="either order may be meant"):
        verify.audit(verify.Mechanism(rows, inputs=[1, 0]), eps=1.2, prior=[0.9, 0.1])
    assert verify.audit(rows, eps=1.2, prior={1: 0.1, 0: 0.9}).verdict == "refuted"
    assert verify.audit(rows, eps=1.2, prior={1: 0.9, 0: 0.1}).verdict == "proved"


def test_adjacent_inputs_must_be_in_order():
    rows, loss = [[0.5, 0.5], [0.4, 0.6], [0.3, 0.7]], {x: {"a": x, "b": 1} for x in range(3)}
    assert verify.Mechanism(rows, [2, 1, 0]).epsilon(neighbours="adjacent").exact == "log(4/3)"
    with pytest.raises(verify.InputError, match="out of order"):
        verify.Mechanism(rows, [2, 0, 1]).epsilon(neighbours="adjacent")
    with pytest.raises(verify.InputError, match="out of order"):
        verify.design("loss(P, K, L)", "dp(1, 0)", P={2: 5, 0: 3, 1: 1}, L=loss)


def test_a_symmetric_design_in_pandas_json_is_not_transposed(tmp_path):
    (path := tmp_path / "K.json").write_text(
        '{"0": {"no": 0.75, "yes": 0.25}, "1": {"no": 0.25, "yes": 0.75}}'
    )
    with pytest.raises(verify.InputError, match="ambiguous"):
        verify.Mechanism(path)
