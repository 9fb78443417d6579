"""An argument prints with its derivatives, its ends and every claim that it cites."""

import re

import pytest

import verify
from benchmarks.inequalities import inequality, load
from verify.checker.calculus import check_argument
from verify.results.calculus.argument import argument_blocks
from verify.results.typesetting import typeset
from verify.solvers.calculus import find_argument

FIELD = load("field")


def printed(claim, format="text"):
    account = check_argument(*claim, find_argument(*claim, 60))
    return " ".join(typeset(argument_blocks(account, claim.goal), format).split())


def test_pinsker_shows_its_derivative_and_its_anchor():
    text = printed(FIELD["pinsker"][0])
    assert "where 0 < p < 1, 0 < q < 1. If p >= q, it holds by (2)." in text
    assert "derivative in q is (q - p)*(2*q - 1)^2/(q*(1 - q)), which is at least 0" in text
    assert "At q == p it is 0." in text


@pytest.mark.parametrize(
    "claim",
    [
        FIELD["canonne-kamath-steinke-dual"][0],
        FIELD["bounded-range-by-square"][0],
        inequality("exp(x) - log(x) >= 2.33", ["x > 0"]),
    ],
)
def test_every_claim_that_is_cited_is_stated(claim):
    text = printed(claim)
    cited = re.findall(r"(?:by|of) \((\d+)\)[.,]", text)
    stated = re.findall(r"(?:^|\. )\((\d+)\) ", text)
    assert stated == [str(k + 1) for k in range(len(stated))]
    assert sorted(cited, key=int) == stated[1:]


def test_a_claim_prints_its_reduction_and_its_argument_in_each_format():
    result = verify.check("Renyi(alpha, KP, KQ) <= alpha*eps^2/2", ["ldp(eps, 0)", "alpha > 1"])
    assert "Any two rows, or outputs, are a post-processing" in result.proof()
    assert r"derivative in $\alpha$" in result.proof("markdown")
    assert r"derivative in $\alpha$" in result.proof("latex")
