"""What `verify risk` answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import arb

from verify.applications.estimation.privacy import Privacy
from verify.applications.rounded import Rounded, to_json
from verify.results.displayed import Result
from verify.results.layout import aligned, labelled

MAX_USERS = "1e15"


class Row(NamedTuple):
    """One quantity: bounded with the paper's constant, with the sharp one, and as achieved."""

    label: str
    paper: float | None = None
    sharp: float | None = None
    concrete: float | None = None


@dataclass(frozen=True, repr=False)
class Limits(Result):
    """`limits[name]` is a Row. The best possible value lies between `lower` and `upper`."""

    quantity: str
    lower: Rounded
    upper: Rounded
    problem: str
    privacy: str
    mechanism: str
    rows: Mapping[str, Row]
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Row:
        return self.rows[name]

    def to_dict(self) -> dict[str, Any]:
        rows = {
            name: {column: to_json(getattr(row, column)) for column in Row._fields[1:]}
            for name, row in self.rows.items()
        }
        texts = {name: getattr(self, name) for name in ("problem", "privacy", "mechanism")}
        ends = {"lower": to_json(self.lower), "upper": to_json(self.upper)}
        rest = {"notes": list(self.notes), "provenance": "reconstructed"}
        return {"quantity": self.quantity, **ends, **texts, **rows, **rest}

    def _table(self) -> str:
        cells = [("", "paper", "sharp", "concrete"), *self.rows.values()]
        lines = [["-" if cell is None else str(cell) for cell in line] for line in cells]
        return "\n".join(f"  {line}" for line in aligned(lines))

    def __repr__(self) -> str:
        rows = [("problem", self.problem), ("privacy", self.privacy), ("concrete", self.mechanism)]
        heading = f"the {self.quantity} lies between {self.lower} and {self.upper}"
        described = labelled(heading, rows, self.notes)
        return f"{described}\n\n{self._table()}"


def constant_rows(privacy: Privacy, users: int | None) -> dict[str, Row]:
    """n private users carry at most the KL divergence of n * constant open ones."""
    constants = privacy.paper, privacy.sharp
    rows = {"constant": Row("contraction of KL", *(Rounded.of(x, "up") for x in constants))}
    if users is not None:
        sizes = (Rounded.of(users * constant, "up") for constant in constants)
        rows["effective_users"] = Row("effective sample size", *sizes)
    return rows


def users_at_least(needed: arb) -> float:
    """A whole number of users that is certainly necessary, or infinity."""
    return int(needed.lower().fmpq().ceil()) if needed.is_finite() else float("inf")
