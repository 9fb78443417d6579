"""Put one method of proof to a claim, with none of the engine's other means."""

import json

from verify.checker.evidence import Evidence
from verify.checker.proofs import Unproved
from verify.engine.provers import find_basis
from verify.language.reader import read_claim
from verify.solvers.invariants import inductions
from verify.solvers.subdivision import Subdivision


def evidence_for(claim, *given):
    return Evidence(read_claim(claim, given, {}))


def attempt(evidence, document, **hooks):
    """The proof, or None."""
    try:
        evidence.prove(0, json.loads(json.dumps(document)), **hooks)
    except Unproved:
        return None
    return evidence.proofs[0]


def by_regions(claim, *given, **data):
    return attempt(
        evidence_for(claim, *given), {"method": "regions", **data}, find_basis=find_basis
    )


def by_induction(claim, *given):
    evidence = evidence_for(claim, *given)
    proofs = (
        attempt(evidence, d, find_basis=find_basis) for d in inductions(evidence.questions[0])
    )
    return next(filter(None, proofs), None)


def by_boxes(claim, *given):
    return attempt(evidence_for(claim, *given), {"method": "boxes"}, guide=Subdivision())
