"""The answer to a worst case: a witness below it, and a proof above it."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, Real, above, below, is_infinite, to_text
from verify.errors import Undecidable
from verify.results.base import CaseResult
from verify.results.infinite import why_infinite
from verify.results.layout import labelled
from verify.results.numbers import (
    Exact,
    decimal,
    json_lower,
    json_upper,
    lower_to_python,
    upper_to_python,
    with_decimal,
)
from verify.results.scope import objects_covered
from verify.results.witness import Witness

_CLOSED = fmpq(1, 10**12)


class WorstCase(CaseResult):
    """`lower` and `upper` are Fractions, or infinite floats, or None where nothing is known."""

    @cached_property
    def bounds(self) -> tuple[Number | None, Number | None]:
        """As the checker has them. An infinite upper bound that nothing attains is no bound."""
        lower, upper = self.case.lower, self.case.upper
        if is_infinite(lower) and lower is not None and lower > 0:
            return lower, lower
        return lower, None if is_infinite(upper) and upper is not None and upper > 0 else upper

    @property
    def lower(self) -> Exact | float | None:
        return lower_to_python(self.bounds[0])

    @property
    def upper(self) -> Exact | float | None:
        return upper_to_python(self.bounds[1])

    def __float__(self) -> float:
        if not self.is_closed:
            raise ValueError("The two bounds do not meet. Use .lower and .upper.")
        return float(self.bounds[0] or 0)

    @property
    def is_closed(self) -> bool:
        """Whether the bounds agree to 12 digits."""
        lower, upper = self.bounds
        if lower is None or upper is None:
            return False
        if is_infinite(lower) or is_infinite(upper):
            return bool(lower == upper)
        return bool(above(upper) - below(lower) <= _CLOSED * (abs(above(upper)) + _CLOSED**2))

    @cached_property
    def exact(self) -> str | None:
        """The worst case as a formula, when the bounds are provably equal."""
        lower, upper = self.bounds
        with suppress(Undecidable):
            if self.is_closed and lower == upper:
                short = [x for x in self.bounds if not isinstance(x, Real) or len(x.steps()) < 30]
                return min(map(to_text, short), key=len, default=None)
        return None

    @cached_property
    def witness(self) -> Witness | None:
        return self._witness_of(self.case.example)

    @property
    def why_infinite(self) -> str | None:
        example, objective = self.case.example, self.case.statement.goals[0]
        return why_infinite(objective, example) if example and is_infinite(self.bounds[0]) else None

    def to_dict(self) -> dict[str, Any]:
        lower, upper = self.bounds
        return {
            **self._statement_dict(),
            "lower": json_lower(lower),
            "upper": json_upper(upper),
            "exact": self.exact,
            "lower_exact": None if lower is None else to_text(below(lower)),
            "upper_exact": None if upper is None else to_text(above(upper)),
            "scope": objects_covered(self.case.statement),
            "witness": None if self.witness is None else self.witness.to_dict(),
            "why_infinite": self.why_infinite,
            "lemmas": list(self.lemmas),
            "notes": list(self.notes),
        }

    def _heading(self) -> str:
        lower = self.bounds[0]
        if self.is_closed:
            return f"worst case {with_decimal(lower)}"
        ends = ["unknown" if bound is None else decimal(bound, 15) for bound in self.bounds]
        return f"worst case between {ends[0]} and {ends[1]}: the bounds do not meet"

    def __repr__(self) -> str:
        lower, upper = self.bounds
        gap = None
        if self.is_closed and lower is not None and upper is not None:
            gap = "0" if self.exact else f"at most {decimal(above(upper) - below(lower), 2)}"
        rows = [
            ("of", self.case.statement.text),
            ("given", self._given_text()),
            ("scope", objects_covered(self.case.statement)),
            ("gap", gap and f"{gap} between the witness and the upper bound"),
            ("why", self.why_infinite),
            ("witness", self.witness),
            *(("note", note) for note in self.notes),
            ("rests on", self._trust_text()),
        ]
        return labelled(self._heading(), rows)
