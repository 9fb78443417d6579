"""The search finds arguments for known inequalities, and none once they are tightened."""

import json

import pytest

from benchmarks.inequalities import inequality, load
from verify.checker.calculus import check_argument
from verify.checker.proofs import Unproved
from verify.solvers.calculus import find_argument

KNOWN = load("field") | load("classical") | load("normal")
SECONDS = 60


def rules(account):
    return {account.rule}.union(*map(rules, account.premises))


@pytest.mark.parametrize(
    "key",
    [
        "vajda",
        "bretagnolle-huber",
        "power-above-tangents",
        "dong-durfee-rogers-worst-shift",
        "hoeffding",
        "bernoulli-whole",
        "topsoe-pade-upper",
        "bennett-bernstein",
        "entropy-above-parabola",
        "log-sum",
        "compound-interest",
        "gordon",
    ],
)
def test_a_tight_inequality_is_proved_and_no_more(key):
    claim, _ = KNOWN[key]
    argument = json.loads(json.dumps(find_argument(*claim, SECONDS)))
    assert "derivative" in rules(check_argument(*claim, argument))
    with pytest.raises(Unproved):
        check_argument(*claim.tightened(), argument)


@pytest.mark.parametrize(
    ("goal", "given", "rule"),
    [
        ("exp(x) - log(x) >= 2.33", ["1/4 <= x <= 1"], "boxes"),
        ("exp(x) - log(x) >= 2.33", ["x > 0"], "boxes"),
        ("log(1 + x) < x - x^2/2 + x^3/3", ["x > 0"], "derivative"),
        ("x^y <= exp(1/e)", ["x*y == 1", "x >= 1"], "value"),
        ("log(x^y*y^2) == y*log(x) + 2*log(y)", ["x > 0", "y > 0"], "algebra"),
    ],
)
def test_slack_strictness_and_equations(goal, given, rule):
    claim = inequality(goal, given)
    assert rule in rules(check_argument(*claim, find_argument(*claim, SECONDS)))


@pytest.mark.parametrize("key", ["pinsker", "bennett-bernstein"])
def test_nothing_is_found_for_a_claim_that_is_barely_false(key):
    assert find_argument(*KNOWN[key][0].tightened(), 0.5) is None


BINARY_KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        (f"2*(p - q)^2 + 4/9*(p - q)^4 <= {{}}*({BINARY_KL})", ["0 < q", "q < p", "p < 1"]),
        ("-log(q) <= {}*D", ["0 < q", "q < 1", "a < 1", "exp(D*(a - 1)) <= q^(1 - a)"]),
        ("8*x*y*z <= {}*sqrt((x^2 + y^2)*(y^2 + z^2)*(x^2 + z^2)*8)", ["x > 0", "y > 0", "z > 0"]),
    ],
)
def test_approximants_levels_in_exponents_and_many_roots(goal, given):
    argument = find_argument(*inequality(goal.format(1), given), SECONDS)
    assert check_argument(*inequality(goal.format(1), given), argument)
    with pytest.raises(Unproved):
        check_argument(*inequality(goal.format("(1 - 1e-12)"), given), argument)
