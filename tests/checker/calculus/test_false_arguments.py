"""Each step refuses the fallacies that it invites, and nothing false survives alteration."""

import random

import pytest

from benchmarks.inequalities import inequality, load
from benchmarks.inequalities.attacks import alterations, attack, counterexample
from verify.checker.calculus import check_argument
from verify.checker.proofs import Unproved
from verify.errors import InputError
from verify.solvers.calculus import find_argument

ALGEBRA = {"by": "algebra"}


def step(rule, premises, **data):
    then = [ALGEBRA] * premises if isinstance(premises, int) else premises
    return {"by": rule, "then": then, **{key.strip("_"): value for key, value in data.items()}}


def derivative(*on, **data):
    return step(
        "derivative", 1 + ("from_" in data) + ("to" in data), variable="x", on=list(on), **data
    )


def cases(formula, *ops):
    return {"by": "cases", "sign of": formula, "cases": list(ops), "then": [ALGEBRA] * len(ops)}


def test_a_handwritten_argument_is_followed():
    claim = inequality("log(x) <= x - 1", ["x >= 1"])
    account = check_argument(*claim, derivative("x > 1", from_="1"))
    assert account.shown["slope"].text == "(x - 1)/x"


FALLACIES = {
    "across a pole": ("-1/x >= 1", ["x > 0"], derivative("x > 0", from_="-1")),
    "over a pole": ("-1/x >= 1", ["x > 0"], derivative("x > -1", from_="-1")),
    "across a gap": ("x^3 - 3*x >= 2", ["x^2 >= 1", "x >= -1"], derivative("x^2 >= 1", from_="-1")),
    "from the wrong side": ("x >= 1", ["x > 0"], derivative(from_="1")),
    "from an end that moves": ("x - 2*x^2 >= 0", ["x > 0"], derivative(from_="x")),
    "with a hypothesis out of nowhere": ("x*y >= 0", ["x > 0"], derivative("y > 0", from_="0")),
    "on an empty segment": ("y >= x", ["x == 0"], derivative("y > 1", from_="0")),
    "at a jump": (
        "1 - x^y >= 1",
        ["x > 0", "y == 0"],
        derivative("x > 0", "y == 0", from_="0", order=2),
    ),
    "to an infinite limit": ("log(x) >= 0", ["x > 0"], derivative("x > 0", from_="0", order=2)),
    "strictly, at the end itself": ("x > 0", ["x >= 0"], derivative(from_="0", strictly=True)),
    "strictly, from 0": ("x > 0", ["x >= 0"], derivative(from_="0")),
    "convex between two ends": ("x^2 - x >= 0", ["0 < x < 1"], derivative(from_="0", to="1")),
    "with a negative weight": (
        "x^2 - x >= 0",
        ["0 < x < 1"],
        derivative(from_="0", to="1", weight="-1"),
    ),
    "through whole numbers only": (
        "x^2 - 4*x >= 0",
        ["x >= 0"],
        derivative("x > 0", "x >= 2", from_="0"),
    ),
    "with a case missing": ("x^2 > 0", [], cases("x", ">", "<")),
    "by cases on what is undefined": ("x^2 > 0", [], cases("x^2/x^2", ">")),
    "by a negative factor": ("-x >= 0", ["x > 0"], step("factor", 1, factor="-1", quotient="x")),
    "by a factor that vanishes": ("x > 0", ["x >= 0"], step("factor", 1, factor="x", quotient="1")),
    "by a wrong quotient": ("x >= 1", ["x > 0"], step("factor", 1, factor="x", quotient="1")),
    "with a name like the checker's own": (
        "x <= 0",
        ["x > 0", "t' < 0"],
        derivative("0 < x < 0", from_="0"),
    ),
    "by a false lemma": ("x >= 1", ["x > 0"], step("lemma", 2, claim="x >= 1")),
    "by a bound that is too high": ("x >= 1", ["x > 0"], step("bound", 2, lower="0")),
    "by logarithms of negatives": ("-x >= -1", ["x > 1"], step("logarithm", 1, of="-x")),
    "at one value": ("x >= 1", ["x > 0"], step("value", 1, variable="x", value="1")),
    "by a substitution that misses points": (
        "x >= 0",
        [],
        step("substitution", 1, let={"u": "x"}, margin="u", given=["u >= 0"]),
    ),
    "by a substitution into another claim": (
        "x >= 0",
        [],
        step("substitution", 1, let={"u": "x"}, margin="u^2", given=[]),
    ),
    "on boxes that are too few": (
        "x >= 1",
        ["x > 0"],
        step("boxes", 0, range={"x": ["2", "3"]}, steps=[{}]),
    ),
    "with log 0 as a hypothesis": ("x > 0", ["log(x) <= 0"], ALGEBRA),
    "with an even power past the limit": ("x > 0", ["x^200 > 0"], ALGEBRA),
    "where it is undefined": ("x/x >= 0", [], ALGEBRA),
}


@pytest.mark.parametrize("fallacy", FALLACIES)
def test_a_fallacy_is_refused(fallacy):
    goal, given, argument = FALLACIES[fallacy]
    claim = inequality(goal, given, ("x",) * ("whole" in fallacy))
    assert counterexample(claim, random.Random(0)), "the claim should be false"
    with pytest.raises(Unproved):
        check_argument(*claim, argument)


@pytest.mark.parametrize(
    "argument",
    [
        [],
        {},
        {"by": "magic"},
        {"by": "exponential"},
        step("lemma", 2, claim="ldp(1)"),
        derivative(from_=0),
    ],
)
def test_a_malformed_argument_is_refused(argument):
    with pytest.raises((Unproved, InputError)):
        check_argument(*inequality("x >= 0", ["x > 0"]), argument)


def test_an_endless_argument_is_refused():
    argument = ALGEBRA
    for _ in range(500):
        argument = step("factor", [argument], factor="1", quotient="x")
    with pytest.raises(Unproved, match="nested"):
        check_argument(*inequality("x >= 0", ["x > 0"]), argument)


@pytest.mark.parametrize("key", ["pinsker", "bounded-range-by-square", "bernoulli"])
def test_altered_arguments_prove_nothing_false(key):
    claim, _ = load("field")[key]
    tally = alterations(claim, find_argument(*claim, 60), random.Random(key), 8)
    assert tally["altered, and rejected"] > 4


def test_random_false_statements_are_not_accepted():
    tallies = [attack(seed, seconds=0.1) for seed in range(50)]
    assert sum(tally["false statements"] for tally in tallies) > 20
    assert sum(tally["proved"] for tally in tallies) > 3
