"""Print the four tables of docs/implications.md."""

from benchmarks.implications import (
    IMPLICATIONS,
    SEPARATIONS,
    implication_row,
    levels,
    overview,
    separation_row,
)

rows = [implication_row(number) for number in range(1, len(IMPLICATIONS) + 1)]
print(*overview(rows), sep="\n")
print("\n| | Given | Claim | Verdict | Tightness | Formula |\n|---|---|---|---|---|---|")
print(*rows, sep="\n")
print("\n| Mechanisms | Stay in one class | Leave the other |\n|---|---|---|")
print(*map(separation_row, SEPARATIONS), "", sep="\n")
print(*levels(rows), sep="\n")
