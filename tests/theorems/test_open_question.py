"""The table of docs/catalogue.md is what the product gives."""

import runpy
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def test_the_table_is_up_to_date():
    row = runpy.run_path(str(ROOT / "examples" / "open_question.py"))["row"]
    lines = (ROOT / "docs" / "catalogue.md").read_text(encoding="utf-8").splitlines()
    shown = [line for line in lines if line.startswith(("| 0.", "| 1 "))]
    assert len(shown) == 6
    for line in shown:
        tau, attained, *bounds = line.strip("| ").split(" | ")
        _, found, *computed = row(float(tau)).strip("| ").split(" | ")
        assert computed == bounds
        assert float(found) >= float(attained)  # a faster machine may search further
