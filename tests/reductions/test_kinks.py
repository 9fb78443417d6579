"""An f that is made of lines, against the definition of its divergence."""

import pytest
from flint import fmpq

import verify
from verify.language.evaluate import Scope
from verify.language.reader import read_objective
from verify.model.instance import Instance
from verify.reductions.pair_problem.terms import Hinge, terms_of

P, Q = ([fmpq(n, 10) for n in row] for row in ([0, 1, 2, 7, 0], [3, 4, 3, 0, 0]))


@pytest.mark.parametrize(
    "f",
    [
        "max(g - x, 0)",
        "abs(x - g)/2 + 3*x - 1",
        "-min(x, g) + max(2*x, 1 - x*g)*g",
        "1 - min(3*x - 1, x/g)",
    ],
)
@pytest.mark.parametrize(("first", "second"), [(1, 0), (0, 1), (fmpq(1, 3), fmpq(3, 4))])
def test_its_hinges_add_up_to_the_divergence(f, first, second):
    mixed = (f"{w}*P + {1 - w}*Q" for w in (first, second))
    (divergence,) = read_objective(f"Df({f}, {', '.join(mixed)})", [], {}).goals
    scope = Scope({"g": fmpq(2, 3)}, Instance({"P": P, "Q": Q}))
    terms, constant = terms_of(divergence, fmpq(first), fmpq(second), scope)
    assert all(isinstance(term, Hinge) for _, term in terms)
    letters = (w * term(p, q) for w, term in terms for p, q in zip(P, Q, strict=True))
    assert sum(letters) + constant == scope(divergence)


def test_a_hinge_of_the_wrong_sign_is_not_taken_for_convex():
    claim = "Df(g*max(1/2 - x, 0), KP, KQ) <= Df(g*max(1/2 - x, 0), P, Q)"
    assert verify.check(claim, "-1 <= g <= 1", seconds=1).verdict == "refuted"


def test_a_quotient_is_not_bounded_by_1_for_an_f_that_is_nonnegative_but_not_convex():
    f = "max(min(1, 200*x), 0)"  # it bends only where the reader does not probe it
    quotient = f"Df({f}, KP, KQ)/Df({f}, P, Q)"
    (goal,) = read_objective(quotient, [], {}).goals
    half = [fmpq(1, 2)] * 2
    instance = Instance({"K": [half, half], "P": [fmpq(0), fmpq(1)], "Q": half})
    assert Scope({}, instance)(goal) == 2
    upper = verify.worst_case(quotient, "ldp(1)", seconds=0.1).upper
    assert upper is None or upper >= 2
