"""What the decider of audits takes from elsewhere, and who loads it."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
from flint import fmpq

import verify
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.checker.audits.verdicts import ClaimedLevels, decide

FLIP = verify.Mechanism([["3/4", "1/4"], ["1/4", "3/4"]])


def test_a_lower_bound_without_its_event_refutes_nothing():
    class Mistaken(MatrixPairs):
        def excess(self, gamma, patient=False):
            peak = super().excess(gamma)
            return replace(peak, event=np.setdiff1d([0, 1], peak.event))

    claim = ClaimedLevels(fmpq(0), fmpq(1, 4))
    assert decide(MatrixPairs(FLIP.table), claim).verdict == "refuted"
    assert decide(Mistaken(FLIP.table), claim).verdict == "undecided"


def test_rechecking_a_claim_does_not_load_it(tmp_path):
    verify.audit(FLIP, eps=2).save(path := tmp_path / "proof.json")
    code = (
        "import sys, verify; assert verify.recheck(sys.argv[1]).valid; "
        "print([m for m in sys.modules if 'audits' in m or 'matrices' in m])"
    )
    run = subprocess.run([sys.executable, "-c", code, path], capture_output=True, check=True)
    assert run.stdout.strip() == b"[]"
