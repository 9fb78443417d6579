"""Put one method of proof to a claim, with none of the engine's other means."""

import json

from verify.checker.case import Case
from verify.checker.proofs import Unproved
from verify.engine.provers import find_basis
from verify.language.reader import read_claim
from verify.solvers.invariants import inductions
from verify.solvers.subdivision import Subdivision


def case_of(claim, *given):
    return Case(read_claim(claim, given, {}))


def attempt(case, document, **hooks):
    """The proof, or None."""
    try:
        case.prove(0, json.loads(json.dumps(document)), **hooks)
    except Unproved:
        return None
    return case.proofs[0]


def by_regions(claim, *given, **data):
    return attempt(case_of(claim, *given), {"method": "regions", **data}, find_basis=find_basis)


def by_induction(claim, *given):
    case = case_of(claim, *given)
    proofs = (attempt(case, d, find_basis=find_basis) for d in inductions(case.questions[0]))
    return next(filter(None, proofs), None)


def by_boxes(claim, *given):
    return attempt(case_of(claim, *given), {"method": "boxes"}, guide=Subdivision())
