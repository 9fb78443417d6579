"""Claims that a known instance narrowly breaks, put to each method of proof and to the engine."""

import random
import re

import pytest
from proving import attempt, evidence_for
from random_statements import Draw, false_statement, may_hold, value, witness_names

import verify
from verify.engine.provers import find_basis
from verify.solvers.invariants import inductions
from verify.solvers.subdivision import Subdivision

SECONDS = 0.1  # a proof that runs out of time is a proof that failed, so any machine passes


@pytest.mark.parametrize("make", [Draw.of_numbers, Draw.of_mechanism])
@pytest.mark.parametrize("seed", range(40, 75))
def test_no_method_proves_a_false_claim(make, seed):
    draw, claim = false_statement(random.Random(seed), make)
    evidence = evidence_for(claim, *draw.given)
    with_bases = [{"method": "regions"}, *inductions(evidence.questions[0])]
    attempts = [(document, {"find_basis": find_basis}) for document in with_bases]
    attempts += [({"method": "direct"}, {}), ({"method": "boxes"}, {"guide": Subdivision()})]
    for document, hooks in attempts:
        assert attempt(evidence, document, seconds=SECONDS, **hooks) is None, (claim, draw.given)


@pytest.mark.parametrize("seed", range(12))
def test_a_counterexample_is_one_by_hand(seed):
    draw, claim = false_statement(random.Random(seed), Draw.of_mechanism)
    result = verify.check(claim, draw.given, seconds=SECONDS)
    assert result.verdict != "proved"
    if result.verdict == "refuted":
        names = witness_names(result.to_dict()["witness"])
        denial = claim.replace(" < ", " >= ").replace(" <= ", " > ")
        assert all(may_hold(relation, names) for relation in [*draw.given, denial])


@pytest.mark.parametrize("seed", range(12))
def test_no_instance_exceeds_a_worst_case(seed):
    draw, claim = false_statement(random.Random(seed), Draw.of_mechanism)
    objective = re.split(" <=? ", claim)[0]
    used = set(re.findall(r"\b[gstz]\b", " ".join([objective, *draw.given])))
    settings = {name: str(draw.names[name]) for name in sorted(used)}
    upper = verify.worst_case(objective, draw.given, seconds=SECONDS, **settings).to_dict()["upper"]
    assert upper is None or value(objective, draw.names) <= float(upper) + 1e-9
