"""Rechecking loads only what the certificate's evidence needs, and nothing that searches."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

_SCRIPT = """
import json, sys, verify
assert verify.recheck(sys.argv[1]).valid
print(json.dumps({name: getattr(module, "__file__", None) for name, module in sys.modules.items()}))
"""


@pytest.mark.parametrize(
    ("certificate", "most_lines", "unused"),
    [
        ("refuted", 5_000, ("z3", "verify.reductions", "verify.checker.points")),
        ("regions", 8_000, ("verify.reductions.columns", "verify.reductions.design")),
        ("hockey-stick", 8_000, ("z3", "verify.reductions.columns")),
    ],
)
def test_rechecking_loads_little(certificate, most_lines, unused):
    path = Path(__file__).with_name("saved") / f"{certificate}.json"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", _SCRIPT, path]))
    own = [Path(file) for name, file in loaded.items() if name.split(".")[0] == "verify"]
    assert sum(len(file.read_text().splitlines()) for file in own) <= most_lines
    assert not loaded.keys() & {"verify.solvers", "scipy", "cvxpy", *unused}
