"""Statements at the edges of the language get a right answer, or a clear refusal."""

import pytest

import verify
from verify.errors import InputError
from verify.language.parser import parse_expression


def test_a_fixed_output_distribution_is_not_ignored_when_judging_tightness():
    # KP = (1, 0) makes every row (1, 0) under pure LDP, so the divergence is always 0.
    given = ["ldp(eps)", "KP == [1, 0]"]
    result = verify.check("TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)", given, seconds=1)
    assert result.verdict == "proved"
    assert result.tight is not True


def test_an_infinite_divergence_is_not_ignored_when_judging_tightness():
    evidence = verify.check("TV(P, Q) <= 1", ["Dmax(P, Q) == inf"]).evidence
    assert not evidence.questions[0].is_exact


def test_slack_is_slack_however_small():
    result = verify.check("eta_TV(K) <= 1/2 + 1e-50", ["ldp(log(3))"])
    assert (result.verdict, result.tight) == ("proved", False)


def test_a_limit_on_both_sizes_together_leaves_fewer_inputs_more_outputs():
    sizes = ["inputs <= 5", "outputs <= 4", "inputs + outputs <= 7"]
    worst = verify.worst_case("outputs * eta_TV(K)", ["ldp(log(3))", *sizes])
    assert worst.lower == worst.upper == 2


def test_merged_inputs_are_written_out_against_a_list():
    given = ["ldp(log(3))", "TV(P, [1/5, 1/5, 1/5, 1/5, 1/5]) <= 4/5"]
    worst = verify.worst_case("TV(KP, KQ)", given)
    assert worst.lower == worst.upper == 0.5


def test_the_floor_of_a_given_matrix_is_limited_by_its_own_rows():
    result = verify.check("0 * PML(c, [[1, 0], [0, 1], [0, 1]]) + c <= 1/3")
    assert result.verdict == "proved"


@pytest.mark.parametrize(("given", "verdict"), [("ldp(0)", "proved"), ("ldp(1)", "refuted")])
def test_two_distributions_can_be_claimed_equal(given, verdict):
    assert verify.check("KP == KQ", [given]).verdict == verdict


def test_two_matrices_cannot_be_claimed_equal():
    with pytest.raises(InputError, match="only a hypothesis"):
        verify.check("K == [[1, 0], [0, 1]]", ["ldp(1)"])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("a⁴", "a^4"), ("a²³", "a^23"), ("10⁻⁶", "1e-6"), ("e¹⁰*χ²(P, Q)", "e^10*chi2(P, Q)")],
)
def test_raised_digits_are_an_exponent(typed, meant):
    assert parse_expression(typed) == parse_expression(meant)


@pytest.mark.parametrize("typed", ["½", "aⁿ", "eᵋ", "①", "₁", "t½"])
def test_a_typeset_number_or_raised_letter_is_never_a_parameter(typed):
    with pytest.raises(InputError, match="Unexpected"):
        parse_expression(typed)


def test_a_margin_past_the_range_of_floats_is_no_error():
    assert verify.check("x^100000 >= 0", seconds=0.1).verdict in ("proved", "supported")


def test_a_hypothesis_with_equal_sides_keeps_its_domain():
    assert verify.check("t >= 0", "sqrt(t) == sqrt(t)").verdict == "proved"
