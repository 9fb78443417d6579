import copy
import random
from functools import cache

import pytest
from flint import ctx, fmpq
from proving import attempt, by_boxes, evidence_for

import verify
from verify.checker.boxes.cancelling import cancelled
from verify.checker.boxes.paths import each_path
from verify.checker.boxes.taylor import Frame, ball, pairs
from verify.checker.proofs import Unproved
from verify.errors import InputError, Rejected
from verify.language.evaluate import Scope
from verify.language.parser import parse_expression
from verify.language.syntax import name
from verify.solvers.subdivision import Subdivision

PURE = "ldp(eps, 0)"
RANGE = ("0.1 <= eps <= 5", "0.01 <= TV(P, Q) <= 1")
NARROW = (PURE, "1 <= eps <= 2", "0.5 <= TV(P, Q) <= 1")
KL = "KL(KP, KQ) <= {} * eps*tanh(eps/2) * TV(P, Q)"
COROLLARY_3 = (
    "eps*(a - 1 + 2*delta)/(a + 1)*TV(P, Q) - eps*(a - 1/a)/(a - 1)*delta"
    " + lam*((a + delta/lam - 1)*log(a + delta/lam) + (1 - a + delta/(lam*a))*eps)"
)
FLOORS = ("minp(KP) >= lam", "minp(KQ) >= lam", "lam > 0", "a == e^eps", "delta == 0")


@pytest.mark.parametrize(
    "formula",
    [
        "x*y*x - y/x",
        "Phi(x - 2*y) + phi(x)",
        "exp(x*y) / (1 + x)",
        "x*log(x/y) + tanh(y)",
        "sqrt(x + y) * x^3 - y^-2 + x^y",
        "max(x - y, 0) * min(x, y^2) + abs(1 - x)",
        "1/(-x - y) + ceil(3*x)",
    ],
)
def test_a_taylor_model_holds_the_exact_value_at_each_point(formula):
    node, generator = parse_expression(formula), random.Random(formula)
    for _ in range(15):
        lows = [fmpq(generator.randrange(40, 100), 64) for _ in "xy"]
        width = fmpq(1, generator.choice([8, 64]))

        def run(path, lows=lows, width=width):
            frame = Frame(2, path)
            values = [frame.coordinate(k, low, low + width) for k, low in enumerate(lows)]
            return Scope(dict(zip("xy", values, strict=True)))(node)

        with ctx.workprec(128):
            (model,) = each_path(run)
            for _ in range(6):
                offsets = [fmpq(generator.randint(-3, 3), 3) for _ in "xy"]
                point = [low + width * (1 + u) / 2 for low, u in zip(lows, offsets, strict=True)]
                monomials = [*offsets, *(offsets[i] * offsets[j] for i, j in pairs(2))]
                there = model.centre + sum(
                    c * m for c, m in zip(model.terms, monomials, strict=True)
                )
                assert there.overlaps(ball(Scope(dict(zip("xy", point, strict=True)))(node)))
            assert model.centre.rad() < 0.05 or width > fmpq(1, 64) or "ceil" in formula


def test_a_comparison_that_goes_both_ways_is_followed_both_ways():
    def run(path):
        x = Frame(1, path).coordinate(0, fmpq(0), fmpq(1))
        return x > 0, x == 0, x < 0

    assert sorted(each_path(run)) == [(False, True, False), (True, False, False)]


def test_only_what_cancels_is_taken_out():
    variables, point = list(map(name, "xyz")), Scope({"x": fmpq(2), "y": fmpq(3), "z": fmpq(5)})
    formula = parse_expression("y*(log(exp(x)) - x) + z*sqrt(x)*log(1 + x)/3 + max(x, z)")
    simpler = cancelled(formula, variables)
    assert set(simpler.names) == {"x", "z"}
    assert float(point(simpler)) == pytest.approx(float(point(formula)), rel=1e-14)


def test_the_kl_bound_loosened_by_1_percent_on_the_whole_range():
    proof = by_boxes(KL.format(1.01), PURE, *RANGE)
    assert not proof.trusts
    assert attempt(evidence_for(KL.format(1.01), PURE, *RANGE), proof.document)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("KL(KP, KQ) <= 1.01*eps*tanh(eps/2)*s", [*NARROW[:2], "TV(P, Q) <= s", "0.5 <= s <= 1"]),
        (f"KL(KP, KQ) <= 1.01*({COROLLARY_3})", [*NARROW, *FLOORS]),
        ("sqrt(TV(KP, KQ)) < sqrt(eps/2 * TV(P, Q))", NARROW),
        ("TV(KP, KQ) * (1 - TV(KP, KQ)/9) <= eps", NARROW),
        ("E(gamma, KP, KQ) <= eps/2 - log(gamma)/9", [PURE, "1 <= eps <= 2", "gamma <= e^eps"]),
    ],
)
def test_claims_with_slack_are_proved(claim, given):
    assert by_boxes(claim, *given)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (KL.format(1), NARROW),
        (KL.format(0.9999), NARROW),
        (KL.format(2), [PURE, "eps >= 1", NARROW[2]]),
        (KL.format(2), ["ldp(eps, delta)", "delta <= 1e-9", *NARROW[1:]]),
        ("TV(KP, KQ) <= eps - 2*max(0, 1 - abs(eps - 1.3)/1e-9)", NARROW),
        # These hold at both ends of the divergence's range, and fail between them.
        ("TV(KP, KQ) * (1 - TV(KP, KQ)) <= 0.24", [PURE, "3 <= eps <= 4"]),
        ("-(TV(KP, KQ) - 1/2)^2 <= -0.01", [PURE, "3 <= eps <= 4"]),
    ],
)
def test_tight_false_and_unbounded_claims_are_given_up_soon(claim, given):
    guide = Subdivision()
    assert attempt(evidence_for(claim, *given), {"method": "boxes"}, guide=guide) is None
    assert guide.work < 40_000


@cache
def genuine():
    return by_boxes(KL.format(1.05), *NARROW).document


def first_box(steps):
    return next(step for step in steps if "multipliers" in step)


def first_row(steps):
    return next(iter(first_box(steps)["multipliers"][0].values()))


@pytest.mark.parametrize(
    "forge",
    [
        lambda steps: steps.pop(),
        lambda steps: steps.pop(0),
        lambda steps: steps.clear(),
        lambda steps: steps[0].update(at="100"),
        lambda steps: steps[0].update(at="log(4)"),
        lambda steps: steps[0].update(cut="delta"),
        lambda steps: steps.insert(0, first_box(steps)),
        lambda steps: first_box(steps).update(multipliers=[]),
        lambda steps: first_box(steps).update(multipliers=[{"no such row": ["1"] * 6}]),
        lambda steps: first_box(steps).update(multipliers="all fine"),
        lambda steps: first_row(steps).pop(),
        lambda steps: first_row(steps).__setitem__(0, "-100"),
    ],
)
def test_a_forged_or_truncated_proof_is_rejected(forge):
    document = copy.deepcopy(genuine())
    forge(document["steps"])
    with pytest.raises((Rejected, InputError)):
        evidence_for(KL.format(1.05), *NARROW).prove(0, document)


def test_a_proof_does_not_carry_over_to_a_stronger_claim_or_a_wider_range():
    assert attempt(evidence_for(KL.format(1.05), *NARROW), genuine())
    for claim, given in [(KL.format(0.99), NARROW), (KL.format(1.05), (PURE, *RANGE))]:
        with pytest.raises(Unproved):
            evidence_for(claim, *given).prove(0, genuine())


def test_the_engine_reaches_for_boxes_and_its_certificate_rechecks():
    given = [PURE, "1 <= eps <= 2", "1/4 <= TV(P, Q) <= 1/2"]
    result = verify.check(KL.format(0.7), given)
    assert (result.verdict, result.certificate["proofs"][0]["method"]) == ("proved", "boxes")
    assert verify.recheck(result.certificate).verdict == "proved"
