"""The answers to a sweep."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from os import PathLike
from typing import Any

from verify.arithmetic import Number, float_above, float_below
from verify.checker.evidence import Evidence
from verify.errors import InputError
from verify.language.reader import read_constant
from verify.results.displayed import Result
from verify.results.layout import aligned
from verify.results.worst import WorstCase
from verify.saving import write_text

_SHOWN = 1_000  # rows of the table


class SweepPoint(WorstCase, Mapping[str, Any]):
    """A worst case that is also one row of a table: the point's values, `lower` and `upper`.

    The witness and the certificate are worked out when they are first asked for.
    """

    notes = ()

    def __init__(
        self,
        point: Mapping[str, Any],
        bounds: tuple[Number | None, Number | None],
        solve: Callable[[], Evidence],
    ) -> None:
        self.point, self.bounds, self._solve = point, bounds, solve

    def __reduce__(self) -> tuple[Any, ...]:
        return SweepPoint, (self.point, self.bounds, self._solve)

    @cached_property
    def evidence(self) -> Evidence:  # type: ignore[override]
        return self._solve()

    @cached_property
    def _row(self) -> dict[str, Any]:
        lower, upper = self.bounds
        return {
            **{name: _plain(value) for name, value in self.point.items()},
            "lower": None if lower is None else float_below(lower),
            "upper": None if upper is None else float_above(upper),
        }

    def __getitem__(self, key: str) -> Any:
        return self._row[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._row)

    def __len__(self) -> int:
        return len(self._row)

    def to_dict(self) -> dict[str, Any]:
        return {"point": {n: str(value) for n, value in self.point.items()}, **super().to_dict()}


def _plain(value: Any) -> Any:
    """A float where the value is one number, and otherwise the value as it was given."""
    with suppress(InputError, TypeError):
        return float(read_constant(value, "value") if isinstance(value, str) else value)
    return value


class Sweep(list[SweepPoint], Result):
    """One result for each point. `pandas.DataFrame(sweep)` has a row for each."""

    def __init__(self, objective: str, results: Iterable[SweepPoint]) -> None:
        super().__init__(results)
        self.objective = objective

    def __bool__(self) -> bool:  # type: ignore[override]
        return len(self) > 0

    @property
    def columns(self) -> list[str]:
        return [*dict.fromkeys(name for result in self for name in result.point), "lower", "upper"]

    def to_dict(self) -> dict[str, Any]:
        return {"statement": self.objective, "points": [result.to_dict() for result in self]}

    def to_csv(self, path: str | PathLike[str]) -> None:
        """Numbers only, with `lower` rounded down and `upper` up; other text is quoted as text."""
        stream, columns = io.StringIO(), self.columns
        cells = ([_as_cell(result.get(name)) for name in columns] for result in self)
        csv.writer(stream, lineterminator="\n").writerows([columns, *cells])
        write_text(path, stream.getvalue())

    def __repr__(self) -> str:
        columns = self.columns
        rows = [columns, *([_shown(r.get(name)) for name in columns] for r in self[:_SHOWN])]
        more = [f"... and {len(self) - _SHOWN} more points"] if len(self) > _SHOWN else []
        return "\n".join(aligned(rows) + more)


def _as_cell(value: Any) -> Any:
    is_number = value is None or isinstance(value, float)
    return value if is_number else f"'{value}"  # a spreadsheet must not run it


def _shown(value: Any) -> str:
    if value is None:
        return "unknown"
    return repr(value) if isinstance(value, float) else f"{value!s:.40}"
