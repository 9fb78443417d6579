"""Results and mechanisms as typeset mathematics, for Jupyter."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from verify.arithmetic import Number, below, to_text
from verify.auditing.matrix import MatrixAudit
from verify.channel.measures.measure import Measure
from verify.channel.mechanism import Mechanism
from verify.engine.derive.result import Derivation
from verify.engine.design.result import Design
from verify.language.syntax import SIZES, name
from verify.results.claim import ClaimResult
from verify.results.latex import escape_text, to_latex
from verify.results.layout import verdict_text
from verify.results.numbers import brief
from verify.results.witness import Witness
from verify.results.worst import WorstCase
from verify.theorems.run import Outcome

_SHOWN = 10  # rows and columns
_SYMBOLS = {
    "epsilon": r"\varepsilon",
    "delta": r"\delta",
    "eta_TV": r"\eta_{\mathrm{TV}}",
    "eta_KL": r"\eta_{\mathrm{KL}}",
}
Rows = Iterable[tuple[str, str | None]]


def typeset(result: Any) -> str | None:
    """LaTeX between dollar signs, or None for a result that reads best as text."""
    match result:
        case Outcome():
            return typeset(result.result)
        case Mechanism(is_listed=True):
            body = _mechanism(result)
        case Witness():
            body = r",\quad ".join(witness_parts(result))
        case Measure():
            body = _measure(result)
        case ClaimResult():
            body = _array(_claim_rows(result))
        case WorstCase():
            body = _array(_worst_rows(result))
        case MatrixAudit():
            body = _array(_audit_rows(result))
        case _:
            return None
    return rf"$\displaystyle {body}$"


def _number(value: Number) -> str:
    """Exact if that is short, and otherwise six digits and a sign that more follow."""
    if not brief(value).startswith("~"):
        return to_latex(to_text(value))
    digits, *scale = to_latex(float(f"{float(value):.6g}")).split(" ", 1)
    return " ".join([digits + r"\ldots", *scale])


def _cells(entries: Sequence[Number]) -> list[str]:
    return [*map(_number, entries[:_SHOWN]), *[r"\cdots"] * (len(entries) > _SHOWN)]


def _matrix(rows: Sequence[Sequence[Number]]) -> str:
    lines = [" & ".join(_cells(row)) for row in rows[:_SHOWN]] + [r"\vdots"] * (len(rows) > _SHOWN)
    return r"\begin{pmatrix}" + r" \\ ".join(lines) + r"\end{pmatrix}"


def _mechanism(mechanism: Mechanism) -> str:
    return _matrix([mechanism.table.row(i) for i in range(min(len(mechanism), _SHOWN + 1))])


def witness_parts(witness: Witness) -> list[str]:
    """One equation for each parameter and each object."""
    instance = witness.instance
    values = {key: value for key, value in instance.parameters.items() if key not in SIZES}
    parts = [f"{to_latex(name(key))} = {_number(value)}" for key, value in values.items()]
    parts += [f"{to_latex(name(key))} = {_matrix(x)}" for key, x in instance.mechanisms.items()]
    repeats = instance.counts if max(instance.counts or [1]) > 1 else None
    vectors = {to_latex(name(key)): masses for key, masses in instance.distributions.items()}
    vectors[r"\text{repeats}"] = repeats or ()
    return parts + [
        rf"{label} = \left({', '.join(_cells(vector))}\right)"
        for label, vector in vectors.items()
        if vector
    ]


def _text(words: object) -> str:
    lines = textwrap.wrap(str(words), 90)
    return r" \\ & ".join(rf"\text{{{escape_text(line)}}}" for line in lines)


def _array(rows: Rows) -> str:
    lines = (rf"{_text(label)} & \displaystyle {value}" for label, value in rows if value)
    return r"\begin{array}{ll}" + r" \\[4pt] ".join(lines) + r"\end{array}"


def _context(result: ClaimResult | WorstCase) -> Rows:
    statement = result.evidence.statement
    fixed = statement.settings.keys() & statement.definitions.keys()
    given = [*map(to_latex, statement.given)]
    given += [
        f"{to_latex(name(key))} = {to_latex(statement.definitions[key])}" for key in sorted(fixed)
    ]
    yield "given", r",\quad ".join(given)
    if isinstance(result, Design):
        yield "mechanism", _mechanism(result.mechanism)
    elif result.witness is not None and not isinstance(result, Derivation):
        yield "witness", result.witness.name and _text(result.witness.name)
        yield (
            "" if result.witness.name else "witness",
            r",\quad ".join(witness_parts(result.witness)),
        )
    yield from (("note", _text(note)) for note in result.notes)


def _claim_rows(result: ClaimResult) -> Rows:
    yield verdict_text(result.verdict, result.tight), to_latex(result.evidence.statement.text)
    yield from _context(result)
    yield "scope", _text(result.scope)


def _between(symbol: str, lower: Number | None, upper: Number | None, closed: bool) -> str:
    if closed and lower is not None:
        return f"{symbol} = {_number(lower)}"
    ends = ["?" if end is None else _number(end) for end in (lower, upper)]
    return rf"{ends[0]} \leq {symbol} \leq {ends[1]}"


def _worst_rows(result: WorstCase) -> Rows:
    extreme = r"\min" if result.minimises else r"\sup"
    symbol = rf"{extreme}\, {to_latex(result.objective)}"
    label = "optimum" if isinstance(result, Design) or result.minimises else "worst case"
    yield label, _between(symbol, *result.bounds, result.is_closed)
    yield from _context(result)


def _measure(measure: Measure) -> str:
    low, high = measure.peak.low, measure.peak.high
    closed = measure.peak.is_exact or f"{float(below(low)):.6g}" == f"{float(high):.6g}"
    place = rf"\quad {_text(f'({measure.place_text()})')}" if measure.place_text() else ""
    return _between(_SYMBOLS.get(measure.name) or _text(measure.name), low, high, closed) + place


def _audit_rows(audit: MatrixAudit) -> Rows:
    if audit.verdict:
        yield audit.verdict, _text(audit.claim.text)
    yield from (("", _measure(measure)) for measure in audit.measures.values())
    yield from (("note", _text(note)) for note in audit.notes)
