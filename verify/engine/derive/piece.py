"""One piece of a worst case: its formula, where it holds, and what attains it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from verify.arithmetic import Interval, Number, below, is_infinite
from verify.checker.evidence import Evidence
from verify.checker.points import LEAST_SIZE, TOLERANCE, Finding
from verify.deadline import Deadline
from verify.engine.attempts import try_point
from verify.engine.effort import Effort
from verify.errors import Undecidable
from verify.language.statement import Point
from verify.language.syntax import Node, apply, number
from verify.reductions.question import Question, questions
from verify.results.certificate import described
from verify.results.latex import to_latex
from verify.results.witness import Witness, assignments
from verify.solvers.points import designed_points

# A union of parts, on each of which all of some relations hold.
Where: TypeAlias = Sequence[Sequence[Node]]
_STRICT = {"<=": "<", ">=": ">"}
_TRIES = 12
_LINE = 70  # characters


def where_text(where: Where) -> str:
    return ", or ".join(" and ".join(r.text for r in part) or "everywhere" for part in where)


def _vector_text(label: str, entries: Sequence[Node]) -> str:
    is_long = sum(len(entry.text) for entry in entries) > _LINE
    separator = ",\n" + " " * (len(label) + 4) if is_long else ", "
    return f"{label} = [{separator.join(entry.text for entry in entries)}]"


def _texts(node: Node) -> Any:
    return [_texts(arg) for arg in node.args] if node.op == "list" else node.text


@dataclass(frozen=True, repr=False)
class Extremal:
    """A mechanism and inputs whose entries are formulas in the parameters."""

    names: Sequence[str | None]
    stages: Sequence[Node]  # one matrix, unless the mechanism is a cascade
    inputs: Mapping[str, Node]
    size: Node | None  # if set, the third input is repeated until there are this many
    where: Where  # within the piece's region

    @property
    def name(self) -> str | None:
        return (
            ", then ".join(n or "a binary stage" for n in self.names) if any(self.names) else None
        )

    @property
    def _description(self) -> str:
        outputs = self.stages and len(self.stages[-1].args[0].args)
        return f"a mechanism with {outputs} outputs" if outputs else "the inputs"

    @property
    def objects(self) -> dict[str, Node]:
        labels = [f"K{i + 1}" for i in range(len(self.stages))] if self.stages[1:] else ["K"]
        return {**dict(zip(labels, self.stages, strict=False)), **self.inputs}

    def to_dict(self) -> dict[str, Any]:
        counts = self.size and ["1", "1", self._repeats]
        where = [[relation.text for relation in part] for part in self.where]
        entries = {label: _texts(node) for label, node in self.objects.items()}
        return {"name": self.name, **entries, "counts": counts, "where": where}

    @property
    def _repeats(self) -> str:
        assert self.size
        return apply("-", self.size, number(2)).text

    def __repr__(self) -> str:
        where = f", where {where_text(self.where)}" if any(self.where) else ""
        lines = [(self.name or self._description) + where]
        for label, node in self.objects.items():
            if label in self.inputs or len(node.args[0].args) > 2:
                lines.append(_vector_text(label, node.args))
            else:
                lines.append(_vector_text(f"{label}(1|x)", [row.args[0] for row in node.args]))
        if self.size and self._repeats != "1":
            lines.append(f"with the third input repeated {self._repeats} times")
        return "\n".join(lines)


@dataclass(frozen=True, repr=False)
class Piece:
    expression: Node
    where: Where
    attained_by: Sequence[Extremal]
    find_witness: Callable[[], Witness | None] = field(compare=False)

    @cached_property
    def witness(self) -> Witness | None:
        """The worst case at one simple point of the region. It is looked for on first use."""
        return self.find_witness()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"witness": self.witness, "find_witness": None}

    @property
    def formula(self) -> str:
        return self.expression.text

    @property
    def region(self) -> list[list[str]]:
        """The piece holds wherever all the relations of any one of these lists do."""
        return [[relation.text for relation in part] for part in self.where]

    @property
    def mechanism(self) -> str | None:
        """The name of the extremal mechanism, if it has one."""
        if names := {extremal.name for extremal in self.attained_by}:
            return None if len(names) > 1 else names.pop()
        return self.witness.name if self.witness else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "formula": self.formula,
            "latex": to_latex(self.expression),
            "region": self.region,
            "mechanism": self.mechanism,
            "attained_by": [extremal.to_dict() for extremal in self.attained_by],
            "witness": self.witness and self.witness.to_dict(),
        }

    def __repr__(self) -> str:
        is_implicit = any(r.args[0] == self.expression and r.op == "==" for r in self.where[0])
        where = "the formula takes this value" if is_implicit else where_text(self.where)
        lines = [self.formula, *[f"where {where}"] * any(self.where)]
        shown = [f"attained by {extremal!r}" for extremal in self.attained_by]
        if not shown and self.witness:
            shown = [f"for example {self.witness!r}"]
        return "\n".join(lines + [text.replace("\n", "\n  ") for text in shown])


class ProposedFormula(NamedTuple):
    formula: Node
    pieces: Callable[[], Sequence[Piece]]  # which can cost more than the formula and its proof
    notes: Sequence[str] = ()


def inner_points(
    question: Question, conditions: Sequence[Node], count: int, seed: int = 0
) -> list[Point]:
    """Points that meet the conditions, the plainest first, and off every edge if there are any."""
    statement = question.statement
    relations = [r for r in (*question.filters, *conditions) if not r.objects]
    for stricter in (_STRICT, {}):
        inner = [apply(stricter.get(r.op, r.op), *r.args) for r in relations]
        narrowed = questions(replace(statement, hypotheses=(*statement.hypotheses, *inner)))[0]
        if points := list(islice(designed_points(narrowed, Effort.points, seed), count)):
            return points
    return []


def compared(value: Number, bound: Number) -> int:
    """The sign of value - bound, or 0 if they agree to the digits that a solver's bound has."""
    if is_infinite(value) or is_infinite(bound):
        return int(value > bound) - int(value < bound)
    difference = below(Interval.of(value).high - bound)
    margin = TOLERANCE * (abs(below(bound)) + LEAST_SIZE)
    return int(difference > margin) - int(difference < -margin)


def witness_of(evidence: Evidence, finding: Finding | None) -> Witness | None:
    """A finding's witness, if it reaches the bound."""
    if finding is None or finding.witnessed is None or finding.reached is None:
        return None
    if compared(finding.reached, finding.upper) == 0:
        return Witness(described(evidence, finding.witnessed))
    return None


def example(question: Question, conditions: Sequence[Node], seconds: float) -> Witness | None:
    """The worst case at a simple point that meets the conditions."""
    with suppress(Undecidable, ArithmeticError), Deadline(seconds):
        evidence, points = Evidence(question.statement), inner_points(question, conditions, _TRIES)
        points.sort(key=lambda point: len(assignments(point)))
        witnesses = (witness_of(evidence, try_point(evidence, 0, point)) for point in points)
        return next(filter(None, witnesses), None)
    return None
