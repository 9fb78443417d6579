"""A verdict on a law that is known only up to some mass holds for every law that near to it."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

import verify
from verify.arithmetic import log
from verify.checker.audits.leakage import Leakage
from verify.checker.audits.uncertainty import Uncertainty
from verify.checker.audits.verdicts import ClaimedLevels, decide


def random_rows(rng, inputs=2, outputs=3):
    counts = rng.multinomial(1000 - 10 * outputs, rng.dirichlet([2] * outputs), inputs) + 10
    return [[Fraction(int(count), 1000) for count in row] for row in counts]


def test_a_proof_or_a_refutation_survives_moving_the_uncertain_mass():
    rng, moved, verdicts = np.random.default_rng(0), Fraction(1, 1000), set()
    for _ in range(150):
        rows = random_rows(rng)
        ratio, delta = (
            Fraction(int(rng.integers(100, 125)), 100),
            Fraction(int(rng.integers(3)), 100),
        )
        claim = ClaimedLevels(log(fmpq(*ratio.as_integer_ratio())), fmpq(*delta.as_integer_ratio()))
        uncertainty = Uncertainty(float(moved), least_entry=float(min(map(min, rows))))
        verdicts.add(
            verdict := decide(verify.Mechanism(rows).between(None), claim, uncertainty).verdict
        )
        for steps in rng.integers(3, size=(30, 2, 2)):
            near = np.array(rows)
            for row, (source, target) in zip(near, steps, strict=True):
                row[source] -= moved
                row[target] += moved
            holds = all(np.maximum(p - ratio * q, 0).sum() <= delta for p, q in (near, near[::-1]))
            assert verdict != ("refuted" if holds else "proved")
    assert verdicts == {"proved", "supported", "refuted", "undecided"}


@pytest.mark.parametrize("prior", [(), (1, 0, 3)])
def test_the_excess_of_leakage_is_enclosed(prior):
    rows, c = random_rows(np.random.default_rng(1), 3, 5), Fraction(1, 5)
    priors = [np.array(prior) * Fraction(1, 4)] if prior else c + (1 - 3 * c) * np.eye(3, dtype=int)
    exact = max((np.array(rows)[p > 0] - p @ rows).max() for p in priors)
    table = verify.Mechanism(rows).table
    law = Leakage(table, prior=[fmpq(n, 4) for n in prior]) if prior else Leakage(table, fmpq(1, 5))
    peak, exact = law.excess(fmpq(1)), fmpq(*exact.as_integer_ratio())
    assert peak.low < exact < peak.high < peak.low + fmpq(1, 10**13)
    assert law.masses(peak)[0] - law.masses(peak)[1] == exact


def parity(x):
    """It keeps its input with probability 2/3, by a loop that has no end."""
    while random.random() < 0.5:
        x += 1
    return x % 2


@pytest.mark.parametrize(
    ("options", "least"),
    [({}, math.log(2)), ({"c": 0.25}, math.log(8 / 5)), ({"prior": [0.5, 0.5]}, math.log(4 / 3))],
)
def test_a_path_that_was_cut_off_refutes_nothing(options, least):
    assert verify.audit(parity, inputs=[0, 1], eps=least * 1.001, **options).verdict == "supported"
    witness = verify.audit(parity, inputs=[0, 1], eps=least / 1.001, **options).witness
    assert {0, 1} & set(witness.event)
    assert float(witness) == pytest.approx(least)
