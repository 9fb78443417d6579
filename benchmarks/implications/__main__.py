"""Print the three tables of docs/implications.md."""

from benchmarks.implications import (
    IMPLICATIONS,
    SEPARATIONS,
    implication_row,
    overview,
    separation_row,
)

rows = [implication_row(number) for number in range(1, len(IMPLICATIONS) + 1)]
print(*overview(rows), sep="\n")
print("\n| | Given | Claim | Verdict | Tightness | At the example |\n|---|---|---|---|---|---|")
print(*rows, sep="\n")
print("\n| Given | Claim | Verdict |\n|---|---|---|")
print(*map(separation_row, SEPARATIONS), sep="\n")
