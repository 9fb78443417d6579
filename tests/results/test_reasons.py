"""A printed proof tells the argument that gave each bound, and no program that did not."""

import pytest

import verify


def told(claim, *given):
    return " ".join(verify.check(claim, given).proof().split())


@pytest.mark.parametrize(
    ("claim", "given", "words"),
    [
        ("KL(P, Q) <= Dmax(P, Q)", [], "KL(P, Q) is a rising function of that of order 1"),
        ("H2(R, S) <= 2*TV(R, S)", [], "[TV(R, S), 1 - TV(R, S), 0] and [0, 1 - TV(R, S), TV(R"),
        ("eta_KL(K) <= tanh(eps/2)^2", ["ldp(eps)"], "of [exp(eps)/(exp(eps) + 1), 1/(exp(eps)"),
        ("MI(P, K) <= eps", ["prior_pml(eps, P)"], "KL(A, B) is a rising function of that of"),
        ("MI(P, K) <= leakage(K)", [], "from a row to the column maxima over their sum"),
        ("zcdp(mu^2/2)", ["gdp(mu)"], "times the density f(z + alpha*mu), whose integral is 1"),
        ("KL(KP, KQ) <= tanh(eps/2)^2*KL(P, Q)", ["ldp(eps)"], "<= eta_KL(K)*KL(P, Q) by"),
    ],
)
def test_a_bound_in_closed_form_has_its_argument(claim, given, words):
    text = told(claim, *given)
    assert words in text
    assert "By the lemmas" not in text


def test_a_hypothesis_is_stated_once():
    text = told("TV(P, Q) <= sqrt(KL(P, Q)/2)")
    assert text.count("Write D") == text.count("D > 0") == text.count("The claim is then") == 1
    assert "Its derivative in q is -(p - q)*(2*q - 1)^2/(q*(1 - q))" in text


def test_a_program_is_shown_only_where_it_decides():
    text = told("MI(P, K) <= s", "leakage(K) <= s", "s <= 1/2", "outputs == 2")
    assert "Add up" not in text
    assert "which is exp(leakage). So MI(P, K) <= " in text


def test_each_ceiling_on_leakage_is_a_constraint_with_a_multiplier():
    text = told("leakage(K) <= log(min(inputs, outputs))")
    assert text.count("Add up") == 2
    assert "[no entry is above 1] top <= outputs times 1" in text
