"""The checker gets the solver's program only if it would have built the same one."""

from dataclasses import replace

import pytest
from flint import fmpq

import verify
from verify.arithmetic import above, below, exp
from verify.language.reader import read_objective
from verify.language.syntax import ONE, ZERO
from verify.reductions.question import questions
from verify.reductions.reduction import reusing
from verify.solvers import bounds

FACTS = questions(read_objective("eta_TV(K)", ["ldp(1)"], {}))[0].facts
E = exp(fmpq(1))


@pytest.mark.parametrize(
    ("target", "facts", "number", "is_reused"),
    [
        (ONE, FACTS, below(E), True),
        (ONE, FACTS, above(E), False),
        (ONE, FACTS, E, False),
        (ZERO, FACTS, below(E), False),
        (ONE, replace(FACTS, upper=()), below(E), False),
    ],
)
def test_any_change_builds_it_again(target, facts, number, is_reused):
    build = reusing(lambda target, facts, value: [value(target)])
    first = build(ONE, FACTS, lambda node: below(E))
    second = build(target, facts, lambda node: number)
    assert (second is first) == is_reused
    assert second == [number]


@pytest.mark.parametrize("objective", ["TV(KP, KQ)", "H2(KP, KQ)"])
def test_a_solver_with_the_wrong_numbers_lowers_no_bound(objective, monkeypatch):
    truth = verify.worst_case(objective, "ldp(log(3), 1/10)")
    monkeypatch.setattr(bounds, "rounded", lambda x: fmpq(2) if x == 3 else x)
    found = verify.worst_case(objective, "ldp(log(3), 1/10)", seconds=0.01)
    assert found.evidence.findings[0].upper > truth.bounds[1]
