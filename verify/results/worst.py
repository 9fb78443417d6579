"""The answer to a worst case: a witness below it, and a proof above it."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, Real, above, below, is_infinite, to_text
from verify.checker.evidence import Evidence
from verify.errors import Undecidable
from verify.language.parser import parse_expression
from verify.language.vocabulary import LOSSES, quantities
from verify.results.base import CheckedResult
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
from verify.results.scope import worst_case_scope
from verify.results.witness import Witness

_CLOSED = fmpq(1, 10**12)


class WorstCase(CheckedResult):
    """`lower` and `upper` are Fractions, or infinite floats, or None where nothing is known."""

    minimises = False  # if so, the checker has maximised the negative of `objective`

    @property
    def objective(self) -> str:
        text = self.evidence.statement.text
        return parse_expression(text, "objective").args[0].text if self.minimises else text

    @cached_property
    def bounds(self) -> tuple[Number | None, Number | None]:
        """As the checker has them. An infinite bound that nothing attains is no bound."""
        reached, limit = self.evidence.lower, self.evidence.upper
        if is_infinite(reached) and reached is not None and reached > 0:
            limit = reached
        elif is_infinite(limit) and limit is not None and limit > 0:
            limit = None
        if self.minimises:
            return None if limit is None else -limit, None if reached is None else -reached
        return reached, limit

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

    @cached_property
    def is_closed(self) -> bool:
        """Whether the bounds agree to 12 digits, or enclose 0 to 36 places."""
        lower, upper = (x or 0 for x in self.bounds)
        return self._agree(fmpq(0)) or (self.is_narrow and below(lower) <= 0 <= above(upper))

    @cached_property
    def is_narrow(self) -> bool:
        """Whether they agree to 12 digits or to 36 places, so that a search would add little."""
        return self._agree(_CLOSED**2)

    def _agree(self, least_size: fmpq) -> bool:
        lower, upper = self.bounds
        if lower is None or upper is None:
            return False
        if is_infinite(lower) or is_infinite(upper):
            return bool(lower == upper)
        most = above(upper)
        return bool(most - below(lower) <= _CLOSED * (abs(most) + least_size))

    @cached_property
    def exact(self) -> str | None:
        """The worst case as a formula, when the bounds are provably equal."""
        lower, upper = self.bounds
        short = [x for x in self.bounds if not isinstance(x, Real) or len(x.steps()) < 30]
        with suppress(Undecidable):
            if short and self.is_narrow and lower == upper:
                return min(map(to_text, short), key=len)
        return None

    @cached_property
    def witness(self) -> Witness | None:
        return self._witness_of(self.evidence.example)

    @property
    def why_infinite(self) -> str | None:
        example, objective = self.evidence.example, self.evidence.statement.goals[0]
        return why_infinite(objective, example) if example and is_infinite(self.bounds[0]) else None

    def to_dict(self) -> dict[str, Any]:
        lower, upper = self.bounds
        return {
            **self._statement_dict(),
            "statement": self.objective,
            "goal": "minimise" if self.minimises else "maximise",
            "lower": json_lower(lower),
            "upper": json_upper(upper),
            "exact": self.exact,
            "lower_exact": None if lower is None else to_text(below(lower)),
            "upper_exact": None if upper is None else to_text(above(upper)),
            "scope": worst_case_scope(self.evidence),
            "witness": None if self.witness is None else self.witness.to_dict(),
            "why_infinite": self.why_infinite,
            "lemmas": list(self.lemmas),
            "notes": list(self.notes),
        }

    def _heading(self) -> str:
        extreme = "minimum" if self.minimises else "worst case"
        if (self.exact or self._agree(fmpq(0))) and (value := self.bounds[0]) is not None:
            return f"{extreme} {with_decimal(value)}"
        ends = ["unknown" if bound is None else decimal(bound, 15) for bound in self.bounds]
        apart = "" if self.is_closed else ": the bounds do not meet"
        return f"{extreme} between {ends[0]} and {ends[1]}{apart}"

    def __repr__(self) -> str:
        lower, upper = self.bounds
        gap, side = None, "lower" if self.minimises else "upper"
        if self.is_closed and lower is not None and upper is not None:
            gap = "0" if self.exact else f"at most {decimal(above(upper) - below(lower), 2)}"
        rows = [
            ("of", self.objective),
            ("given", self._given_text()),
            ("scope", worst_case_scope(self.evidence)),
            ("gap", gap and f"{gap} between the witness and the {side} bound"),
            ("why", self.why_infinite),
            ("witness", self.witness),
            *(("note", note) for note in self.notes),
            ("rests on", self._trust_text()),
        ]
        return labelled(self._heading(), rows)


def extreme_of(evidence: Evidence) -> WorstCase:
    """The worst case of a negated loss, as a design certifies it, is read as the least loss."""
    result, typed = WorstCase(evidence), parse_expression(evidence.statement.text, "objective")
    result.minimises = typed.op == "neg" and any(q.op in LOSSES for q in quantities(typed))
    return result
