"""The manual's table of implications is what the verifier prints. Slow rows are left to it."""

import re
from pathlib import Path

import pytest

from benchmarks.implications import (
    CLASSES,
    IMPLICATIONS,
    SEPARATIONS,
    best_level,
    implication_row,
    overview,
    separation_row,
)

PAGE = (Path(__file__).parents[2] / "docs" / "implications.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| \d+ \| `.*", PAGE, re.MULTILINE)


def test_the_page_has_each_claim_and_the_overview_that_follows_from_their_verdicts():
    assert all(f"`{x.claim}" in row for x, row in zip(IMPLICATIONS, ROWS, strict=True))
    assert "\n".join(overview(ROWS)) in PAGE


@pytest.mark.parametrize("number", [1, 2, 6, 9])
def test_a_row_is_what_the_verifier_finds(number):
    assert implication_row(number) == ROWS[number - 1]


def test_a_separation_is_proved():
    assert (row := separation_row(SEPARATIONS[1])) in PAGE
    assert row.count(": proved") == 2


def test_the_levels_under_pure_privacy_are_what_the_verifier_finds():
    cells = (best_level("pure ldp", target) for target in list(CLASSES)[1:])
    assert f"| pure ldp |  | {' | '.join(cells)} |" in PAGE
