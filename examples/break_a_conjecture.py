"""Break a conjecture: find a counterexample, check it with NumPy alone, and mend the claim."""

import subprocess
import sys
from pathlib import Path

import verify

# Under pure LDP, KL contracts by tanh(eps/2)^2. Perhaps a small delta changes nothing?
conjecture = "KL(KP, KQ) <= tanh(eps/2)^2 * KL(P, Q)"
result = verify.check(conjecture, given=["ldp(eps, 1/100)", "eps >= 1"])
print(result)
assert result.verdict == "refuted"

# The witness as LaTeX for the paper, and as a script that needs only NumPy.
print(result.witness.latex())
Path("counterexample.py").write_text(result.witness.numpy())
subprocess.run([sys.executable, "counterexample.py"], check=True)

# With the missing term the claim stands, and its constant cannot be lowered even by 1e-12.
constant = "(delta + (1 - delta)*tanh(eps/2)^2)"
for factor in ("1", "(1 - 1e-12)"):
    mended = verify.check(f"KL(KP, KQ) <= {factor} * {constant} * KL(P, Q)", "ldp(eps, delta)")
    print(f"with the factor {factor}: {mended.verdict}")
