"""The quick commands stay quick by leaving the large libraries unloaded."""

import subprocess
import sys

import pytest

HEAVY = {"cvxpy", "highspy", "joblib", "matplotlib", "numba", "pandas", "scipy", "sympy"}
CLAIM = ["claim", "TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)", "--given", "ldp(eps, 0)"]
SCRIPT = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
import verify.__main__
"""


def loaded(*words):
    command = [sys.executable, "-c", SCRIPT, *map(str, words)]
    modules = set(
        subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    )
    assert "verify.cli.main" in modules
    return modules


def test_help_loads_no_library():
    assert not loaded("--help") & {*HEAVY, "numpy", "flint", "z3"}


def test_a_proof_and_its_recheck_need_only_flint_and_z3(tmp_path):
    assert not loaded(*CLAIM, "--certificate", tmp_path / "why.json") & {*HEAVY, "numpy"}
    assert not loaded("recheck", tmp_path / "why.json") & {*HEAVY, "numpy"}


@pytest.mark.parametrize(
    "words",
    [CLAIM, ["worst", "sqrt(eta_TV(K))", "--given", "ldp(1)"], ["claim", "sqrt(TV(P, Q)) <= 1/2"]],
)
def test_rechecking_loads_no_solver(cli, tmp_path, words):
    cli(*words, "--certificate", tmp_path / "why.json")
    assert "verify.solvers" not in loaded("recheck", tmp_path / "why.json")


def test_a_worst_case_needs_only_flint():
    assert not loaded("worst", "eta_TV(K)", "--given", "ldp(1, 0)") & {*HEAVY, "numpy", "z3"}


@pytest.mark.parametrize("options", [[], ["--eps", "2", "--delta", "1e-6"]])
def test_a_small_audit_needs_only_flint_and_numpy(tmp_path, options):
    (tmp_path / "K.csv").write_text("0.7,0.2,0.1\n0.2,0.5,0.3\n")
    assert not loaded("audit", tmp_path / "K.csv", *options) & {*HEAVY, "z3"}
