import ast
import subprocess
import sys
from fractions import Fraction as F

import by_hand
import pytest
from flint import fmpq

import verify
from verify.checker.witness import admit
from verify.language.reader import read_claim, read_objective
from verify.language.vocabulary import FUNCTIONS, QUANTITIES
from verify.model.instance import Instance
from verify.results import snippet
from verify.results.witness import Witness

BOUND = "TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)"
EXAMPLE = Instance(
    {
        "K": tuple(tuple(fmpq(n, 10) for n in row) for row in [(5, 3, 2), (1, 2, 7), (6, 4, 0)]),
        "P": (fmpq(1, 2), fmpq(1, 2), fmpq(0)),
        "Q": (fmpq(1, 6), fmpq(1, 3), fmpq(1, 2)),
    }
)
COSTS = "[[0, 1, 2], [1, 0, 1], [3, 1, 0]]"
FORMULAS = [
    "entropy(P) + entropy(KQ)",
    "between_rows(H2(A, (A + B)/2), K) + eta_TV(joint(K, K))",
    "TV(product(P, KQ), product(Q/3 + 2/3*P, KP)) + doeblin(joint(K, times=2))",
    *(f"{word}(KP, KQ) + {word}(P, Q)" for word in ("TV", "KL", "chi2", "H2", "JS", "Dmax")),
    *(f"{word}(K)" for word in ("eta_TV", "eta_KL", "eta_chi2", "eta_H2", "leakage", "doeblin")),
    "E(3/2, Q, P) - Renyi(2, P, Q) * Renyi(1/2, Q, P) + Renyi(1, P, Q) + Dmax(Q, P, 3/5)",
    "Df(x*log(x), P, Q) + Df((x - 1)^2/(x + 1), Q, P) + minp(KQ)",
    "eta(2, K) + F(3/2, 1/2, K) + PML(1/10, K) + prior_PML(Q, K) + eta_neighbours(2, K)",
    "against_prior(max(KL(A, B), TV(B, (A + B)/2)), P, K)",
    f"MI(P, K) + loss(P, K, {COSTS}) + worst_loss(K, {COSTS})",
    "variance(Q, K) + variance(P, K, [[1, 0, 2]])",
    "-TV(P, Q)^2 - (1 - TV(P, Q))/(2/3) + (-TV(P, Q))^3 + 2^-TV(P, Q) + (TV(P, Q)^2)^(1/3)",
    "tanh(TV(P, Q)) + cosh(1) - sinh(2) + sqrt(2) + abs(-e) + min(1, e) * max(1, log(3), 0)",
    "Phi(TV(P, Q)) + phi(TV(P, Q)) + probit(TV(KP, KQ)) + GDP(KP, KQ) + zCDP(KP, KQ)",
    "ceil(5*TV(P, Q)) + 3*floor(-5*TV(P, Q)) + floor(2*TV(P, Q))",
]


def run(source):
    exec(source, namespace := {})
    return namespace


@pytest.mark.parametrize(
    ("claim", "given", "shape"),
    [
        ("KL(KP, KQ) <= 0.9 * tanh(1/2)^2 * KL(P, Q)", ["ldp(1, 0)"], (2, 2)),
        ("TV(KP, KQ) <= 0.4", ["ldp(1, 0)"], (2, 2)),
        ("MI(P, K) <= 1", [], (3, 3)),
        ("H2(KP, KQ) <= 0.9 * H2(P, Q)", ["pml(eps, c)"], (2, 2)),
    ],
)
def test_a_counterexample_is_small_and_simple(claim, given, shape):
    matrix, p, q = by_hand.read(verify.check(claim, given).witness)
    assert (len(matrix), len(matrix[0])) == shape
    assert max(x.denominator for row in (*matrix, p, q) for x in row) <= 100


def test_an_infinite_side_is_traded_for_a_finite_one():
    _, p, q = by_hand.read(verify.check("KL(P, Q) <= 20 * TV(P, Q)").witness)
    assert all(y > 0 for x, y in zip(p, q, strict=True) if x)
    assert verify.check("KL(P, Q) <= 20", "Q == [1, 0]").to_dict()["left"] == "inf"


def test_the_formulas_cover_the_language():
    used = {node.op for f in FORMULAS for node in read_objective(f, [], {}).goals[0].walk()}
    assert {*QUANTITIES, *FUNCTIONS} - used == {"eta_f", "over_stages"}


@pytest.mark.parametrize("float_digits", [100, -1], ids=["floats", "decimals"])
@pytest.mark.parametrize("formula", FORMULAS)
def test_numpy_agrees_with_the_definitions(formula, float_digits, monkeypatch, capsys):
    monkeypatch.setattr(snippet, "_FLOAT_DIGITS", float_digits)
    statement = read_objective(formula, [], {})
    run(Witness(EXAMPLE, statement).numpy())
    expected = float(admit(statement, EXAMPLE)(statement.goals[0]))
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("TV(P, Q)^2 <= (1 - 1e-12) * KL(P, Q)/2", []),
        ("TV(KP, KQ) < tanh(eps/2)", ["ldp(eps, 0)", "eps > 0"]),
        ("TV(KP, KQ) <= 1/9", ["ldp(log(3), 0, steps=3)"]),
        ("eta_TV(K) <= 0.49", ["pml(1, 1e-7)", "inputs == 1000000"]),
        ("KL(KP, KQ) <= 20", ["Q == [1, 0]", "K == [[1, 0], [1/2, 1/2]]"]),
    ],
)
def test_numpy_reproduces_the_violation(claim, given):
    found = run(verify.check(claim, given).witness.numpy())
    assert found["left"] >= found["right"] - (found["tolerance"] if " < " in claim else 0)


def test_numpy_stops_on_a_witness_that_was_tampered_with():
    statement = read_claim("TV(KP, KQ) <= 1/10", ["eta_TV(K) <= 7/10"], {})
    source = Witness(EXAMPLE.with_objects({"Q": (fmpq(0), fmpq(1), fmpq(0))}), statement).numpy()
    run(source)
    for honest, forged in [("[3/5, 2/5, 0]", "[1, 0, 0]"), ("[0, 1, 0]", "[1/2, 1/2, 0]")]:
        assert honest in source
        with pytest.raises(AssertionError):
            run(source.replace(honest, forged))


def test_names_never_become_code():
    given = ["print >= 1", "np >= 1", "lambda >= 1", "exit >= 1"]
    source = verify.check("TV(P, Q) <= 1/(print + np + lambda + exit)", given).witness.numpy()
    names = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
    assert not {"print", "np", "exit"} & {n.id for n in names if isinstance(n.ctx, ast.Store)}
    assert (found := run(source))["left"] > found["right"]


def test_latex():
    instance = Instance(
        {"K": ((fmpq(1), fmpq(0)), (F(1, 2), F(1, 2))), "P": (1, 0)}, {"delta": fmpq(1, 2)}
    )
    assert Witness(instance).latex().split(",\\quad\n") == [
        r"\delta = \frac{1}{2}",
        r"K = \begin{pmatrix} 1 & 0 \\ \frac{1}{2} & \frac{1}{2} \end{pmatrix}",
        "P = (1, 0)",
    ]


def test_the_command_prints_a_script_that_needs_no_package(cli):
    code, out, err = cli("claim", BOUND, "--given", "ldp(eps, delta)", "--numpy")
    assert (code, err.split()[0]) == (1, "refuted")
    blocked = "import sys; sys.modules['verify'] = sys.modules['flint'] = None\n"
    subprocess.run([sys.executable, "-c", blocked + out], check=True, capture_output=True)


def test_the_command_adds_latex_to_json(cli):
    code, document, _ = cli("claim", BOUND, "--given", "ldp(eps, delta)", "--latex", "--json")
    assert (code, document["verdict"]) == (1, "refuted")
    assert r"\begin{pmatrix}" in document["latex"]
