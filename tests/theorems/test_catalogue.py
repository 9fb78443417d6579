import json

import pytest

import verify
from verify.arithmetic.notation import RELATIONS
from verify.language.parser import parse
from verify.theorems.run import run_theorem

IN_THE_LANGUAGE = [theorem for theorem in verify.THEOREMS if not theorem.check]


@pytest.mark.parametrize("theorem", verify.THEOREMS, ids=lambda theorem: theorem.id)
def test_entry_gets_its_verdict(theorem):
    outcome = run_theorem(theorem)
    assert outcome.as_expected
    assert outcome.result.verdict == theorem.expected.verdict
    if not theorem.check:
        saved = json.loads(json.dumps(outcome.result.certificate))
        assert verify.recheck(saved).verdict == theorem.expected.verdict


def has_a_tight_bound(theorem):
    goal = parse(theorem.claim)[0]
    return theorem.expected.tight and goal.op in RELATIONS and goal.args[1].text != "0"


TIGHT = list(filter(has_a_tight_bound, IN_THE_LANGUAGE))


@pytest.mark.parametrize("theorem", TIGHT, ids=lambda theorem: theorem.id)
def test_a_tight_bound_cannot_be_improved_by_1e_12(theorem):
    goal = parse(theorem.claim)[0]
    factor = "1 + 1e-12" if goal.op == ">=" else "1 - 1e-12"
    claim = f"{goal.args[0]} {goal.op} ({factor}) * ({goal.args[1]})"
    assert verify.check(claim, theorem.given, **theorem.settings).verdict == "refuted"


def test_ids_are_unique_and_sources_are_complete():
    assert len({theorem.id for theorem in verify.THEOREMS}) == len(verify.THEOREMS)
    assert all(t.source.title and t.source.result for t in verify.THEOREMS)
