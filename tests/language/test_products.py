"""Quantities of products, taken from the factors, against the products written out."""

import itertools
import math
import random
from fractions import Fraction

import pytest
from flint import fmpq

import verify
from verify.arithmetic import above, below, exp, is_infinite
from verify.language.evaluate import Scope
from verify.language.reader import read_objective
from verify.language.vocabulary import QUANTITIES
from verify.model import large_pairs
from verify.model.factors import separated
from verify.model.instance import Instance

PAIRS = [
    "product(P, R), product(Q, S)",
    "product(P, times=4), product(Q, times=4)",
    "product(P, R, KP, R @ L), product(Q, S, KQ, S @ L)",
    "P @ joint(K, L, K), Q @ joint(K, L, K)",
    "product(P, Q), product(Q, times=2)",
]
MECHANISMS = ["joint(K, L, M, K)", "joint(K, times=3)", "product(K, L)", "product(K, times=2)"]
OF_PAIRS = ["TV({})", "E(3/2, {})", "KL({})", "Renyi(3, {})", "H2({})", "Dmax({})", "Dmax({}, 1/5)"]
OF_MECHANISMS = [
    "eta(2, {})",
    "leakage({})",
    "doeblin({})",
    "F(2, 1/2, {})",
    "eta_neighbours(2, {})",
]
OF_MECHANISMS += ["between_rows(Dmax(A, B, 1/3) + chi2(B, A), {})", "between_rows(minp(A), {})"]


def masses(rng, zeros):
    weights = [rng.randint(1, 9) * (rng.random() >= zeros) for _ in range(3)]
    weights[rng.randrange(3)] += 1
    return tuple(fmpq(weight, sum(weights)) for weight in weights)


def agree(first, second):
    if is_infinite(first) or is_infinite(second):
        return first == second
    return abs(above(first) - below(second)) < fmpq(1, 10**40)


@pytest.mark.parametrize("zeros", [0, 0.2, 0.5])
def test_the_factors_give_what_the_definitions_give(zeros):
    rng = random.Random(zeros)
    formulas = [form.format(x) for form in OF_PAIRS for x in PAIRS]
    formulas += [form.format(x) for form in OF_MECHANISMS for x in MECHANISMS]
    for formula in formulas:
        objects = {name: masses(rng, zeros) for name in "PQRS"}
        objects |= {name: tuple(masses(rng, zeros) for _ in range(3)) for name in "KLM"}
        quantity, scope = read_objective(formula, [], {}).goals[0], Scope({}, Instance(objects))
        word = QUANTITIES[quantity.op]
        written_out = word.define(*map(scope.argument, word.kinds, quantity.args))
        assert agree(scope(quantity), written_out), formula


@pytest.mark.parametrize("seed", range(8))
def test_a_large_pair_is_enclosed_at_ties_too(seed):
    """Irrational masses take the rounded route, and small whole ratios make many letters tie."""
    rng = random.Random(seed)
    ratios = [rng.choice([2, 3, 4]) for _ in range(7)]
    one = exp(fmpq(1)) / exp(fmpq(1)) if seed % 2 else 1
    rows = [(one * fmpq(a, a + 1), one * fmpq(1, a + 1)) for a in ratios]
    pair = separated([((row, row[::-1]), 1) for row in rows])
    letters = [
        [math.prod(Fraction(a ** (bit ^ side), a + 1) for a, bit in zip(ratios, bits, strict=True))
         for side in (0, 1)]
        for bits in itertools.product((0, 1), repeat=len(ratios))
    ]  # fmt: skip
    for gamma in (1, 2, 6, 24, math.prod(ratios) // 2):
        delta = fmpq(*sum(max(p - gamma * q, 0) for p, q in letters).as_integer_ratio())
        found = large_pairs.hockey_stick(fmpq(gamma), pair)
        assert below(found) <= delta <= above(found) < below(found) + fmpq(1, 10**40)
        slope = exp(large_pairs.max_divergence(pair, delta))
        assert below(slope) <= gamma <= above(slope) < below(slope) + fmpq(1, 10**30)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("ldp(1, 1e-2, of=joint(K, times=60))", ["ldp(log(11/10), 1e-4)"]),
        ("KL(product(KP, times=40), product(KQ, times=40)) <= 1", ["ldp(log(2))"]),
        ("TV(P @ joint(K, times=30), Q @ joint(K, times=30)) <= 1/2", ["ldp(log(2))"]),
    ],
)
def test_a_witness_with_a_large_product_has_numpy_and_latex(claim, given, capsys):
    witness = verify.check(claim, given).witness
    exec(witness.numpy(), {})  # which asserts that the claim fails
    assert "left - right" in capsys.readouterr().out
    assert "pmatrix" in witness.latex() or "bmatrix" in witness.latex()


def test_a_witness_has_as_few_copies_as_will_do():
    claim = "Renyi(2, product(P, times=n), product(Q, times=n)) <= 50*Renyi(2, P, Q)"
    assert verify.check(claim).witness.parameters["n"] == 51


def test_a_joint_release_inside_the_prior_keeps_its_letters():
    statement = read_objective("MI(P @ joint(K, L), joint(K, L))", [], {})
    half, one, zero = fmpq(1, 2), fmpq(1), fmpq(0)
    objects = {"K": [(one, zero)] * 2 + [(zero, one)] * 2, "L": [(half, half)] * 4}
    scope = Scope({}, Instance(objects | {"P": (fmpq(1, 4),) * 4}))
    assert float(scope(statement.goals[0])) == pytest.approx(math.log(2))


@pytest.mark.parametrize(("factor", "verdict"), [("2", "refuted"), ("inputs", "proved")])
def test_a_size_may_be_the_number_of_copies(factor, verdict):
    claim = f"KL(product(P, times=inputs), product(Q, times=inputs)) <= {factor}*KL(P, Q)"
    assert verify.check(claim).verdict == verdict
