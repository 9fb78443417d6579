import json
import random
import subprocess
import sys
from fractions import Fraction
from functools import cache

import pytest
from flint import fmpq

import verify
from verify.arithmetic import below, log
from verify.checker.witness import admit
from verify.engine.derive import api
from verify.engine.derive.lattice import Lattice, fit
from verify.engine.derive.piece import ProposedFormula
from verify.language.evaluate import Scope
from verify.language.parser import parse
from verify.model.instance import Instance

LDP, PML = "ldp(eps, delta)", "pml(eps, c)"


def theorem_1(a, delta, gamma, t, **_):
    t = min(t, 1)
    return max(((a + 2 * delta - 1) * t - (gamma - 1) * (1 - delta)) / (a + 1), delta * t)


def two_gammas(a, delta, gamma, t, h, **_):
    """The best of two mechanisms on two input pairs, from the definition of E_h."""
    t, flip = min(t, 1), (1 - delta) / (a + 1)
    return max(
        low + (high - low) * p - h * (low + (high - low) * q)
        for high, low in ((delta, 0), (1 - flip, flip))
        for p, q in ((t, 0), (1, (1 - t) / gamma))
    )


def output_ratio(a, c, inputs, **_):
    return log(1 + (1 - inputs * c) * min(a, (a - 1) / (1 - (inputs - 1) * c), 1 / c))


KNOWN = {
    "theorem 1": ("E(gamma, KP, KQ)", (LDP, "E(gamma, P, Q) <= t"), 2, theorem_1),
    "proposition 2": ("eta(gamma, K)", (LDP,), 2, lambda **at: theorem_1(**at | {"t": 1})),
    "pml": (
        "eta_TV(K)", (PML,), 2,
        lambda a, c, inputs, **_: min((a - 1) / (a * (1 - inputs * c) + 1), 1),
    ),
    "two gammas": ("E(h, KP, KQ)", (LDP, "E(gamma, P, Q) <= t"), 4, two_gammas),
    "output ratio": ("Dmax(KP, KQ)", (PML, "minp(P) >= c", "minp(Q) >= c"), 3, output_ratio),
}  # fmt: skip


@cache
def derived(objective, given):
    return verify.derive(objective, given, seconds=120)


def points(count, edges):
    """Values for every name in use, with a = e^eps."""
    draw = random.Random(7)

    def unit():
        return fmpq(draw.choice([0, 997] * edges + [draw.randrange(1, 997)] * 4), 997)

    for _ in range(count):
        inputs = fmpq(draw.randrange(3 - edges, 8))
        at = {"a": 1 + 7 * unit(), "gamma": 1 + 3 * unit(), "h": 1 + 5 * unit(), "delta": unit()}
        at |= {"t": unit() * (1 + edges), "inputs": inputs, "c": (unit() or fmpq(1)) / inputs}
        yield at | {"eps": log(at["a"])}


def value(formula, at):
    return Scope(at)(parse(formula)[0])


def holds(region, at):
    return any(all(Scope(at).satisfies(parse(r)[0]) for r in part) for part in region)


@pytest.mark.parametrize("which", KNOWN)
def test_known_formula_is_found_on_the_whole_domain(which):
    objective, given, count, expected = KNOWN[which]
    found = derived(objective, given)
    assert (found.verdict, found.tight, len(found.pieces)) == ("proved", True, count)
    for at in points(80, edges=True):
        assert value(found.formula, at) == expected(**at)
        if at["t"] <= 1:
            here = [piece for piece in found.pieces if holds(piece.region, at)]
            assert here
            assert all(value(piece.formula, at) == expected(**at) for piece in here)


def instance_of(extremal, at):
    objects = {label: Scope(at)(node) for label, node in extremal.objects.items()}
    counts = (1, 1, int(at["inputs"]) - 2) if extremal.size else None
    return Instance(objects, at, counts)


@pytest.mark.parametrize("which", KNOWN)
def test_extremal_mechanisms_are_private_and_attain_their_pieces(which):
    found = derived(*KNOWN[which][:2])
    objective, attained = parse(found.objective)[0], set()
    for at in points(120, edges=False):
        for piece in (piece for piece in found.pieces if holds(piece.region, at)):
            here = [e for e in piece.attained_by if holds(e.to_dict()["where"], at)]
            scope = admit(found.evidence.statement, instance_of(here[0], at))
            assert scope(objective) == value(piece.formula, at)
            attained.add(piece.formula)
    assert len(attained) == len(found.pieces)


def test_mechanisms_are_named():
    found = derived(*KNOWN["theorem 1"][:2])
    assert {piece.mechanism: piece.formula for piece in found.pieces}["Z-channel"] == "delta*t"
    assert {piece.mechanism for piece in found.pieces} == {"Z-channel", "BSC"}


@pytest.mark.parametrize(
    ("objective", "given"),
    [
        ("eta(gamma, K)", (PML,)),
        ("E(gamma, KP, KQ)", ("ldp(1, 0.1)", "TV(P, Q) <= t")),
        ("eta(gamma, K)", ("K == [[1 - delta, delta], [1/4, 3/4]]",)),
        ("eta(gamma, K)", ("ldp(eps, delta, steps=2)",)),
        ("Dmax(KP, KQ)", ("ldp(eps, 0)", "TV(P, Q) <= t")),
        ("E(gamma, KP, KQ)", ("K == [[1/2, 1/3, 1/6], [0, 1/4, 3/4]]", "TV(P, Q) <= t")),
        ("KL(KP, KQ)", ("ldp(eps, 0)", "TV(P, Q) <= t")),
        ("H2(KP, KQ)", (LDP,)),
        ("chi2(KP, KQ)", ("ldp(1, 0)", "TV(P, Q) <= t")),
    ],
)
def test_formula_agrees_with_the_solver(objective, given):
    found = derived(objective, given)
    assert found.verdict == "proved" or objective.startswith("KL")
    for at in points(6, edges=True):
        fixed = {name: str(at[name]) for name in found.evidence.statement.parameters}
        worst = verify.worst_case(objective, given, **fixed)
        assert float(below(value(found.formula, at))) == pytest.approx(float(worst), abs=1e-12)


def test_a_divergence_with_logarithms_is_not_called_proved_from_points():
    found = derived("KL(KP, KQ)", ("ldp(eps, 0)", "TV(P, Q) <= t"))
    assert found.verdict == "supported"
    at = {"eps": log(fmpq(20)), "t": fmpq(1, 4)}
    assert float(value(found.formula, at)) == pytest.approx(0.377668, abs=1e-6)


def test_the_checker_stops_a_wrong_formula(monkeypatch):
    wrong = ProposedFormula(parse("tanh(eps/2)")[0], [])
    monkeypatch.setattr(api, "by_covering", lambda *_: wrong)
    found = verify.derive("eta_TV(K)", [LDP])
    assert (found.verdict, found.formula) == ("undecided", None)


def test_a_jump_to_infinity_gives_a_bound_and_exact_pieces():
    found = verify.derive("Dmax(KP, KQ)", [LDP])
    assert (found.formula, found.tight) == ("inf", None)
    at = {"eps": log(fmpq(3)), "delta": fmpq(0)}
    assert [value(p.formula, at) for p in found.pieces if holds(p.region, at)] == [at["eps"]]


def test_sympy_expression_is_built_without_parsing():
    found = verify.derive("eta(S, K)", ["ldp(lambda, N)"])  # each means something else to SymPy
    symbols = {str(symbol): symbol for symbol in found.sympy.free_symbols}
    at = {symbols["lambda"]: 0, symbols["S"]: 2, symbols["N"]: Fraction(1, 3)}
    assert found.sympy.subs(at) == Fraction(1, 3)


def test_command_writes_a_certificate_that_rechecks(cli, tmp_path):
    saved = tmp_path / "why.json"
    code, out, _ = cli(
        "derive", "eta(gamma, K)", "--given", LDP, "--json", "--certificate", str(saved)
    )
    assert (code, out["verdict"], len(out["pieces"])) == (0, "proved", 2)
    assert out["latex"].startswith(r"\max")
    assert verify.recheck(saved).verdict == "proved"
    forged = json.loads(saved.read_text()) | {"statement": "eta(gamma, K) <= delta"}
    assert not verify.recheck(forged).valid


def test_nothing_to_derive_is_undecided_and_contradictions_are_refused(cli):
    code, out, _ = cli("derive", "E(2, KP, KQ)", "--given", "ldp(eps, delta, steps=n)", "--json")
    assert (code, out["formula"]) == (3, None)
    assert cli("derive", "eta_TV(K)", "--given", LDP, "--given", "eps < 0")[0] == 2
    assert cli("derive", "eta_TV(K) <= 1")[0] == 2


def test_the_catalogue_is_not_read():
    script = "import sys, verify; verify.derive('eta_TV(K)', 'ldp(eps)'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "verify.engine.derive.api" in loaded
    assert "verify.theorems" not in loaded


def test_lattice_needs_a_monotone_order():
    clipped = [[0, -1, 1], [-1, 0, 1], [-1, 1, 0]]  # x clipped to [0, 1], by the pieces 0, x, 1
    assert fit(clipped, range(3)) == Lattice("max", [(0,), (1, 2)])
    assert fit([[0, 1], [-1, 0]], range(2)) is None
