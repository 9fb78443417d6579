"""The tests of examples/test_my_library.py, collected here as they stand."""

import runpy
from pathlib import Path

import pytest

pytest.importorskip("pure_ldp")
EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "test_my_library.py"))
globals().update({name: test for name, test in EXAMPLE.items() if name.startswith("test_")})
