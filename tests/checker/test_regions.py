import math
import random
from collections import deque
from fractions import Fraction as F

import by_hand
import pytest
import z3
from flint import fmpq
from proving import attempt, by_induction, by_regions, evidence_for

import verify
from verify.arithmetic import log
from verify.checker.points import PointEvidence, examine
from verify.checker.symbolic import smt
from verify.engine.attempts import offer
from verify.reductions.relaxations import RELAXATIONS, relaxed
from verify.solvers.bounds import propose
from verify.solvers.points import designed_points

ANY, PURE = "ldp(eps, delta)", "ldp(eps, 0)"
THEOREM_1 = "max(((e^eps + 2*delta - 1)*t - (gamma - 1)*(1 - delta))/(e^eps + 1), delta*t)"
XI = "min((e^eps - 1)/(e^eps*(1 - inputs*c) + 1), 1)"


@pytest.mark.parametrize(
    ("claim", "given", "tight"),
    [
        ("TV(KP, KQ) <= (eps/2 + delta) * TV(P, Q)", [ANY], False),
        ("TV(KP, KQ) < eps/2", [PURE, "eps > 0"], False),
        ("TV(KP, KQ) <= log(1 + eps)", [PURE], False),
        ("TV(KP, KQ) <= tanh(k*x/2)", [PURE, "eps <= k*x"], False),
        ("TV(KP, KQ) <= tanh(sqrt(2)/2) * TV(P, Q)", ["ldp(sqrt(2), 0)"], True),
        ("E(e^(eps/2), KP, KQ) <= (e^eps - e^(eps/2))/(e^eps + 1)", [PURE], True),
        ("max(E(e^eps, KP, KQ), E(e^eps, KQ, KP)) <= delta", [ANY], True),
        ("chi2(KP, KQ) <= (e^eps - 1)^2/e^eps", [PURE], True),
        ("KL(KP, KQ) <= eps*tanh(eps/2)", [PURE], True),
        ("KL(KP, KQ) <= eps*tanh(eps/2) * TV(P, Q)", [PURE], False),
        ("KL(KP, KQ) <= eps^2/2", [PURE], False),
        ("eta_TV(K) <= 2*tanh(eps/2)", [PURE, "TV(P, Q) <= 2"], False),
        ("TV(KP, KQ) <= t", ["TV(P, Q) <= t"], True),
        ("TV(KP, KQ) <= t*(1 + t^2)", ["TV(P, Q) <= t", "TV(P, Q) <= 1 + t"], False),
        ("TV(KP, KQ) <= t", ["TV(P, Q) <= t", "E(2, P, Q) <= 2*t"], True),
        ("TV(KP, KQ) <= 1 + t^2", ["TV(P, Q) <= 1 + t", "t >= 0"], None),
        ("TV(KP, KQ) <= tanh(eps/2) + eps", [PURE, "E(2, P, Q) <= 1 + eps"], False),
        ("TV(KP, KQ) <= tanh(eps/2)", [PURE, "E(2, P, Q) <= 1 + eps"], True),
        ("TV(KP, KQ) <= tanh(eps/2) * eps", [PURE, "TV(P, Q) <= eps"], False),
        ("TV(KP, KQ) <= tanh(eps/2)", [PURE, "TV(P, Q) >= 1/2"], None),
        ("TV(KP, KQ) <= tanh(eps/2)", [PURE, "TV(P, Q) == 1/2"], False),
        ("TV(KP, KQ) <= eps/2 * TV(P, Q)", [PURE, "TV(P, Q) >= 1/2"], False),
        ("TV(KP, KQ) * TV(P, Q) <= tanh(eps/2)", [PURE], None),
        ("TV(KP, KQ) * TV(P, Q) <= tanh(eps/2)", [PURE, "TV(P, Q) == 1/2"], False),
        ("TV(KP, KQ) <= 1/2", ["ldp(log(3), 0)", "TV(P, Q) == 2*TV(KP, KQ)"], None),
        ("1 - TV(KP, KQ) >= 1 - TV(P, Q)", [PURE], False),
        ("1/2 <= 1 - TV(KP, KQ) * TV(P, Q)", ["ldp(log(3), 0)"], None),
        ("TV(KP, KQ) <= t", ["TV(P, Q) <= t", "t >= 2"], None),
        (
            "eta_TV(K) <= tanh(eps/2)",
            [PURE, "TV(KP, KQ) <= 0", "TV(P, Q) >= 1", "inputs == 2"],
            None,
        ),
        ("KL(KP, KQ) <= (1 - (1 - delta)/e^eps) * KL(P, Q)", [ANY], False),
        ("KL(KP, KQ) <= tanh(eps/2)^(2*n) * KL(P, Q)", ["ldp(eps, 0, steps=n)"], False),
        ("H2(KP, KQ) <= 2 - 2*(1 - delta)/cosh(eps/2)", [ANY], True),
        (
            "KL(KP, KQ) <= 1.01 * eps*tanh(eps/2) * tau",
            [PURE, "0.1 <= eps <= 5", "TV(P, Q) <= tau", "0.01 <= tau <= 1"],
            False,
        ),
    ],
)
def test_true_claims_are_proved_with_their_tightness(claim, given, tight):
    result = verify.check(claim, given)
    assert (result.verdict, result.tight) == ("proved", tight)
    assert verify.recheck(result.certificate).verdict == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "eps <= e^eps - 1 - eps^2/1.999",
        "tanh(eps/2) <= 0.4999999 * eps",
        "tanh(eps/2) < eps/2",
        "log(1 + eps) <= eps/(1 + eps/2)",
        "log(x*x) <= 2*log(abs(x)) - 1e-9",
        "log((1 + eps)/e^eps) <= -eps",
        "sqrt(1/x) * sqrt(x) < 1",
        "x^40 <= x^38",
        "((x + y)^2)^40 < (x + y)^80",
        "0 <= x^101 + y^101",
        "(1 + eps)^x <= 1 + eps*x",
        "(1/2)^ceil(log(delta)/log(1/2)) < delta",
        "delta/2 <= (1/2)^(1 + ceil(log(delta)/log(1/2)))",
    ],
)
def test_no_axiom_proves_a_false_inequality(claim):
    assert by_regions(claim) is None


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("log((1 + eps)/e^eps) <= log(1 + eps) - eps", []),
        ("sqrt(1/x) * sqrt(x) <= 1", []),
        ("(1/2)^ceil(log(delta)/log(1/2)) <= delta", ["delta > 0"]),
        ("delta/2 < (1/2)^ceil(log(delta)/log(1/2))", ["delta > 0"]),
        ("(x + y)^100 <= (x + y)^98", ["0 <= x + y <= 1"]),
    ],
)
def test_the_axioms_prove_their_true_neighbours(claim, given):
    assert by_regions(claim, *given)


def dent(shape, **centre):
    offsets = [f"(({name} - {at})/1e-7)" for name, at in centre.items()]
    return (
        "1e-14 * "
        + {
            "tents": " * ".join(f"max(0, 1 - abs({u}))" for u in offsets),
            "ball": f"max(0, 1 - {' - '.join(f'{u}^2' for u in offsets)})",
            "bell": f"exp(-{' - '.join(f'{u}^2' for u in offsets)})",
            "hidden": f"max(0, min({', '.join(f'1 - {u}, 1 + {u}' for u in offsets)}))",
        }[shape]
    )


@pytest.mark.parametrize("shape", ["tents", "ball", "bell", "hidden"])
def test_a_dent_in_every_parameter_of_theorem_1_at_once(shape):
    hollow = dent(shape, eps=1.2345, delta=0.0123, gamma=1.718, t=0.4142)
    claim = f"E(gamma, KP, KQ) <= {THEOREM_1} - {hollow}"
    result = verify.check(claim, [ANY, "E(gamma, P, Q) <= t"])
    assert result.verdict == "refuted"
    assert verify.recheck(result.certificate).valid


@pytest.mark.parametrize("shape", ["ball", "hidden"])
def test_a_dent_under_pml(shape):
    claim = f"eta_TV(K) <= {XI} - {dent(shape, eps=0.777, c=0.01234)}"
    result = verify.check(claim, "pml(eps, c)")
    assert result.verdict == "refuted"
    assert abs(result.witness.parameters["c"] - F("0.01234")) < 1e-7


FLOORS = ["minp(KP) >= lam", "minp(KQ) >= 2*lam", "0 < lam <= 1/5"]


@pytest.mark.parametrize(
    "divergence", ["KL(KP, KQ)", "KL(KQ, KP) + 2*H2(KP, KQ)", "Renyi(1/2, KP, KQ)"]
)
@pytest.mark.parametrize(
    ("relaxation", "given"),
    [
        ("chord", [ANY, "E(2, P, Q) <= t"]),
        ("interpolation", [ANY, *FLOORS, "TV(P, Q) <= t"]),
        ("finer interpolation", [ANY, *FLOORS, "TV(P, Q) <= t"]),
        ("interpolation", ["pml(eps, c)", "inputs == 3", "minp(P) >= c", "minp(Q) >= c"]),
    ],
)
def test_no_mechanism_that_is_found_beats_a_relaxation(divergence, relaxation, given):
    question = evidence_for(f"{divergence} <= inf", *given).questions[0]
    assert compared(question, relaxation) >= 2


def compared(question, relaxation):
    """The number of extremal mechanisms that were within the weaker bound. None may be outside."""
    weaker, count = relaxed(question, RELAXATIONS[relaxation]), 0
    evidence = evidence_for(question.statement.text, *question.statement.given)
    for point in designed_points(question, 5):
        offered = PointEvidence(0, point, propose(weaker, point).multipliers)
        upper = float(examine(weaker, offered, None).upper)
        for found in offer(evidence, propose(question, point).candidates):
            assert float(found(question.smaller)) <= upper + 1e-12
            count += 1
    return count


def test_rational_gains_are_above_kl_by_hand():
    question = evidence_for("KL(KP, KQ) <= inf", PURE, "TV(P, Q) <= t").questions[0]
    weaker, generator = relaxed(question, RELAXATIONS["rational gains"]), random.Random(0)
    for _ in range(40):
        matrix = [[x, 1 - x] for x in (F(generator.randint(1, 19), 20) for _ in range(3))]
        a = max(p[y] / q[y] for p in matrix for q in matrix for y in (0, 1))
        t = F(generator.randint(0, 10), 10)
        p, q = by_hand.push([t, 1 - t, 0], matrix), by_hand.push([0, 1 - t, t], matrix)
        point = {"eps": log(fmpq(*a.as_integer_ratio())), "t": fmpq(*t.as_integer_ratio())}
        evidence = PointEvidence(0, point, propose(weaker, point).multipliers)
        kl = sum(x * math.log(x / y) for x, y in zip(p, q, strict=True))
        assert kl <= float(examine(weaker, evidence, None).upper) + 1e-12 < math.inf


def test_a_proof_by_regions_needs_each_of_its_bases():
    statement = f"E(gamma, KP, KQ) <= {THEOREM_1}", ANY, "E(gamma, P, Q) <= t"
    document = by_regions(*statement).document
    assert attempt(evidence_for(*statement), document)
    for bases in ([], document["bases"][:1], [{"active": ["x"], "free": ["M"]}]):
        assert attempt(evidence_for(*statement), document | {"bases": bases}) is None


@pytest.mark.parametrize(
    "relaxation", ["chord", "rational gains", "interpolation", "no such thing"]
)
def test_naming_a_relaxation_proves_nothing_false(relaxation):
    assert by_regions("KL(KP, KQ) <= 0.999*eps*tanh(eps/2)", PURE, relaxation=relaxation) is None


def test_a_direct_proof_is_only_of_true_claims_on_small_alphabets():
    small, direct = ("inputs == 2", "outputs == 2"), {"method": "direct"}
    assert attempt(evidence_for("TV(KP, KQ) <= TV(P, Q)", *small), direct)
    assert not attempt(evidence_for("TV(KP, KQ) <= 0.999 * TV(P, Q)", *small), direct)
    assert not attempt(evidence_for("TV(KP, KQ) <= TV(P, Q)"), direct)


PROVERS = {
    "regions": lambda: by_regions("eta_TV(K) <= tanh(eps/2)", PURE),
    "induction": lambda: by_induction("eta_TV(K) <= (1/2)^n", "ldp(log(3), 0, steps=n)"),
    "direct": lambda: attempt(evidence_for("TV(P, Q) <= 1", "inputs == 2"), {"method": "direct"}),
}


@pytest.mark.parametrize("method", PROVERS)
def test_unknown_from_z3_is_never_a_proof(method, monkeypatch):
    assert PROVERS[method]()
    genuine = z3.Solver.check

    def never_sure(solver):
        answer = genuine(solver)
        return z3.unknown if answer == z3.unsat else answer

    monkeypatch.setattr(z3.Solver, "check", never_sure)
    monkeypatch.setattr(smt, "_answers", {})
    assert PROVERS[method]() is None


def test_every_call_to_z3_has_a_limit(monkeypatch):
    monkeypatch.setattr(smt, "_answers", {})
    limits, genuine = [], z3.Solver.set
    monkeypatch.setattr(z3.Solver, "set", lambda s, **k: (limits.append(k), genuine(s, **k)))
    calls, check = [], z3.Solver.check
    monkeypatch.setattr(z3.Solver, "check", lambda s: (calls.append(s), check(s))[1])
    assert PROVERS["regions"]()
    assert sum(limit.get("timeout", 0) > 0 for limit in limits) == len(calls) > 0


@pytest.mark.parametrize("method", ["regions", "boxes"])
def test_running_out_of_time_is_never_a_proof(method):
    document = {"method": method, "steps": [{"multipliers": []}]}
    assert attempt(evidence_for("eps <= 3", "eps <= 2"), document)
    assert attempt(evidence_for("eps <= 3", "eps <= 2"), document, seconds=-1) is None


def test_a_recent_solution_answers_only_the_conditions_that_it_meets():
    between = ["(> x0 0.0)", "(< x0 1.0)"]
    assert not smt.is_impossible(between, ())
    assert not smt.is_impossible(between[:1], ())
    assert smt.is_impossible([*between, "(> (* x0 x0) x0)"], ())
    assert smt.is_impossible(between, [0])


@pytest.mark.parametrize(("square", "is_reused"), [("(/ 49.0 121.0)", True), ("13.0", False)])
def test_only_a_rational_solution_is_tried_on_later_conditions(square, is_reused, monkeypatch):
    """Sums and powers of a few algebraic numbers can keep z3 for minutes, past any limit."""
    monkeypatch.setattr(smt, "_recent", deque())
    monkeypatch.setattr(smt, "_answers", {})
    assert smt.satisfy([f"(= (* x0 x0) {square})"], ())
    assert bool(smt._recent) == is_reused
