"""Claims that a known instance narrowly breaks, put to each method of proof and to the engine."""

import random

import pytest
from proving import attempt, evidence_for
from random_statements import Draw, random_statement
from random_verdicts import judge

from verify.engine.provers import find_basis
from verify.solvers.calculus import find_argument
from verify.solvers.invariants import inductions
from verify.solvers.subdivision import Subdivision

SECONDS = 0.1  # a proof that runs out of time is a proof that failed, so any machine passes


@pytest.mark.parametrize("make", [Draw.of_numbers, Draw.of_mechanism])
@pytest.mark.parametrize("seed", range(40, 75))
def test_no_method_proves_a_false_claim(make, seed):
    draw, claim = random_statement(random.Random(seed), make)
    evidence = evidence_for(claim, *draw.given)
    with_bases = [{"method": "regions"}, *inductions(evidence.questions[0])]
    attempts = [(document, {"find_basis": find_basis}) for document in with_bases]
    attempts += [
        ({"method": "calculus"}, {"find_basis": find_basis, "find_argument": find_argument})
    ]
    attempts += [({"method": "direct"}, {}), ({"method": "boxes"}, {"guide": Subdivision()})]
    for document, hooks in attempts:
        assert attempt(evidence, document, seconds=SECONDS, **hooks) is None, (claim, draw.given)


@pytest.mark.parametrize("seed", [*range(30), 2619, 4705])
def test_every_answer_stands_up_to_an_exact_evaluation(seed):
    judge(seed, SECONDS)
