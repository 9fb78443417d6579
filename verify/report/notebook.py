"""Results and mechanisms as typeset mathematics, for Jupyter."""

import re
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np

from verify.arithmetic import Number, below
from verify.auditing.matrix import MatrixAudit
from verify.channel.measures.measure import Measure
from verify.channel.mechanism import Mechanism
from verify.engine.derive.result import Derivation
from verify.engine.design.result import Design
from verify.results.claim import ClaimResult
from verify.results.latex import to_latex
from verify.results.layout import verdict_text
from verify.results.notation.prose import with_formulas
from verify.results.notation.symbols import math_text
from verify.results.notation.values import SHOWN, at_a_glance
from verify.results.proof_text import hypotheses_of
from verify.results.witness import Witness
from verify.results.worst import WorstCase
from verify.terminal import visible
from verify.theorems.run import Outcome

_LINE, _LONGEST_LABEL = 90, 30  # characters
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
            body = r",\quad ".join(result.equations(exactly=False))
        case Measure():
            body = _measure(result)
        case Derivation(formula=None):
            return None
        case ClaimResult():
            body = _array(_claim_rows(result))
        case WorstCase():
            body = _array(_worst_rows(result))
        case MatrixAudit():
            body = _array(_audit_rows(result))
        case _:
            return None
    return rf"$\displaystyle {body}$"


def _mechanism(mechanism: Mechanism, used_only: bool = False) -> str:
    """A table with the inputs down its side and the outputs across its top."""
    table, inputs = mechanism.table, mechanism.inputs
    columns = np.flatnonzero(table.column_max) if used_only else range(table.shape[1])
    shown, more = [int(y) for y in columns[:SHOWN]], [r"\cdots"] * (len(columns) > SHOWN)
    header = [r"K(y \mid x)", *(_label(mechanism.labels[y]) for y in shown), *more]
    rows = [
        [
            _label(label),
            *(at_a_glance(table.entry(x, y), 4).replace(r"\ldots", "") for y in shown),
            *more,
        ]
        for x, label in enumerate(inputs[:SHOWN])
    ]
    body = r" \\[4pt] ".join([*map(" & ".join, rows), *[r"\vdots"] * (len(inputs) > SHOWN)])
    opening = rf"\begin{{array}}{{r|{'c' * (len(header) - 1)}}}"
    return rf"{opening} {' & '.join(header)} \\ \hline {body} \end{{array}}"


def _label(label: object) -> str:
    text = " ".join(visible(str(label)).split())
    return math_text(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "...")


def _text(words: object) -> str:
    lines = textwrap.wrap(visible(str(words)), _LINE)
    return r" \\ & ".join(map(math_text, lines))


def _prose(words: str) -> str:
    """The package's own sentences, with their formulas typeset."""
    lines, used = [""], 0
    for part in with_formulas(words):
        for piece in re.findall(r"\S+\s*|\s+", part) if isinstance(part, str) else [part]:
            can_break = str(piece)[0] not in ",.;:) " and not lines[-1].endswith("(}")
            if (used := used + len(str(piece))) > _LINE and can_break:
                lines, used = [*lines, ""], len(str(piece))
            lines[-1] += math_text(piece) if isinstance(piece, str) else f"{{{to_latex(piece)}}}"
    return r" \\ & ".join(lines)


def _array(rows: Rows) -> str:
    lines = (rf"{_text(label)} & \displaystyle {value}" for label, value in rows if value)
    return r"\begin{array}{ll}" + r" \\[4pt] ".join(lines) + r"\end{array}"


def _context(result: ClaimResult | WorstCase) -> Rows:
    given = hypotheses_of(result.evidence.statement)
    yield "given", r",\quad ".join(_prose(x) if isinstance(x, str) else to_latex(x) for x in given)
    if isinstance(result, Design):
        yield "mechanism", _mechanism(result.mechanism, used_only=True)
        compared = (f"{name} {value:.6g}" for name, value in result.comparisons.items())
        yield from (("errors", _text(x.replace("\n", "; "))) for x in [result.errors_text] if x)
        yield "compare", _text("; ".join(compared))
    elif result.witness is not None and not isinstance(result, Derivation):
        yield "witness", result.witness.name and _text(result.witness.name)
        yield (
            "" if result.witness.name else "witness",
            r",\quad ".join(result.witness.equations(exactly=False)),
        )
    yield from (("note", _text(note)) for note in result.notes)


def _claim_rows(result: ClaimResult) -> Rows:
    yield verdict_text(result.verdict, result.tight), to_latex(result.evidence.statement.text)
    yield "fails as", result.fails_as and _text(result.fails_as)
    yield from _context(result)
    for number, piece in enumerate(result.pieces if isinstance(result, Derivation) else (), 1):
        attained = rf"\quad {_text(f'({piece.mechanism})')}" if piece.mechanism else ""
        yield f"piece {number}", to_latex(piece.formula) + attained
    yield "scope", _prose(result.scope)


def _between(symbol: str, lower: Number | None, upper: Number | None, closed: bool) -> str:
    if closed and lower is not None:
        head, is_rounded, scale = at_a_glance(lower).partition(r"\ldots")
        return rf"{symbol} \approx {head}{scale}" if is_rounded else f"{symbol} = {head}"
    ends = ["?" if end is None else at_a_glance(end) for end in (lower, upper)]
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
        yield audit.verdict, _prose(audit.claim.text)
    written = audit.claim.written
    where = {
        "epsilon": f"at delta = {written['delta']}",
        "delta": f"at eps = {written.get('eps', 0)}",
    }
    yield from ((where.get(name, ""), _measure(x)) for name, x in audit.measures.items())
    yield from (("note", _text(note)) for note in audit.notes)
