"""A proof by boxes cannot establish a false claim through what it does not enclose."""

import pytest
from proving import attempt, evidence_for

from verify.checker.symbolic.cases import each_case
from verify.errors import Rejected, Undecidable


def one_box(claim, given, multipliers=()):
    document = {"method": "boxes", "steps": [{"multipliers": list(multipliers)}]}
    return attempt(evidence_for(claim, *given), document)


def test_one_box_proves_a_true_claim_with_room_to_spare():
    assert one_box("a <= 5", ["0 <= a <= 1", "a - b >= 1"])


@pytest.mark.parametrize(("claim", "given"), [("a <= b", []), ("a <= 5", ["a - b >= 1"])])
def test_two_unbounded_parameters_are_not_one_number(claim, given):
    assert one_box(claim, given) is None


def test_an_unbounded_divergence_may_be_infinite():
    assert one_box("-inf < -KL(P, Q) - 0*eta_TV(K)", []) is None


def test_a_negative_lower_bound_is_not_squared():
    given, loose = ["ldp(log(3))", "inputs == 2"], {"top is at least 1": ["1"]}
    assert one_box("doeblin(K)^2 >= 1/2", given, [loose]) is None


def test_a_later_path_cannot_bring_other_multipliers():
    """The path on which one is negative was given a table with none, and so was never met."""

    def table(slope):
        lines = {"p is at most M": (1, 0), "q is at least m": (1, 0)}
        lines |= dict.fromkeys(["LDP of B", "LDP of not B"], ("1/4", f"{-slope}/8"))
        lines["LDP #2 of B"] = (0, f"{slope}/2")
        return {name: list(map(str, (*line, 0, 0, 0, 0))) for name, line in lines.items()}

    given = ["ldp(log(3), 0)", "ldp(0, 1)", "-1 <= x <= 1", "0 <= y <= 1"]
    assert one_box("eta_TV(K) <= 76/100 + x/4 + 0^y", given, [table(0)] * 2)
    with pytest.raises(Rejected, match="is negative"):
        one_box("eta_TV(K) <= 51/100 + x/4 + 0^y", given, [table(1), table(1), table(0)])


def test_a_choice_that_failed_fails_again_in_the_cases_queued_after_it():
    def unanswered():
        raise Undecidable

    def run(branch):
        with pytest.raises(Undecidable):
            branch.choose(unanswered)
        return branch.choose(lambda: ["first", "second"])

    assert list(each_case(run, 60)) == ["first", "second"]
