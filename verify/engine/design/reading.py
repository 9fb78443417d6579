"""Read a design question, and refuse what no design reduction answers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from verify.channel.labels import Labels
from verify.engine.design.labels import Data, read_data
from verify.engine.settings import as_setting
from verify.errors import InputError
from verify.language.parser import parse_expression, parse_relations
from verify.language.reader import read_objective
from verify.language.statement import Statement
from verify.language.syntax import Node
from verify.language.tokens import spell
from verify.language.vocabulary import CLASSES, LOSSES, QUANTITIES, quantities
from verify.reductions.design.privacy import is_class
from verify.reductions.facts import Facts

MAX_INPUTS = 2048
MAX_COSTS = 65_536
CLASS_NAMES = "ldp(eps, delta), pml(eps, c), prior_pml(eps, P) or dp(eps, delta, N)"


class Request(NamedTuple):
    """The statement maximises, so for a loss it holds the negative of what was typed."""

    statement: Statement
    text: str
    minimises: bool
    inputs: Labels | None = None
    outputs: Labels | None = None
    notes: Sequence[str] = ()


def read_request(text: str, given: Sequence[str], values: Mapping[str, Any]) -> Request:
    goal = parse_expression(text, "objective")
    formulas = [goal, *(r for source in given for r in parse_relations(source, "hypothesis"))]
    values = {spell(name): value for name, value in values.items()}
    _require_data(formulas, values)
    data = read_data(values, _named(formulas, "distribution"), _named(formulas, "graph"))
    _check_size(data)
    minimises = any(q.op in LOSSES for q in quantities(goal))
    signed = text if not minimises else f"-{text}" if goal.op in LOSSES else f"-({text})"
    settings = {name: as_setting(name, value) for name, value in data.values.items()}
    statement = read_objective(signed, given, settings)
    outputs = next((data.columns.get(name) for name in _named([goal], "matrix")), None)
    return Request(statement, text, minimises, data.inputs, outputs, data.notes)


def _named(formulas: Iterable[Node], kind: str) -> list[str]:
    """The names that stand where this kind of argument does. KP needs P, and KQ needs Q."""
    words: dict[str, Any] = QUANTITIES | CLASSES
    calls = (node for formula in formulas for node in formula.walk() if node.op in words)
    args = (a for c in calls for k, a in zip(words[c.op].kinds, c.args, strict=False) if k == kind)
    return [{"KP": "P", "KQ": "Q"}.get(arg.text, arg.text) for arg in args if arg.op == "name"]


def _require_data(formulas: list[Node], values: Mapping[str, Any]) -> None:
    if "K" in values:
        raise InputError("K is set, but a design chooses K. Remove it, or use `verify audit`.")
    equated = {side.text for formula in formulas if formula.op == "==" for side in formula.args}
    for name in (n for kind in ("distribution", "matrix", "graph") for n in _named(formulas, kind)):
        if name not in values and name not in equated:
            raise InputError(
                f"{name} has no value, and a design needs it. Give an array or a file, as in "
                f"--set {name}=data.csv, or ask `worst` for the worst case over all inputs."
            )


def _check_size(data: Data) -> None:
    for name, value in data.values.items():
        rows = len(value) if hasattr(value, "masses") or name in data.columns else 0
        if rows > MAX_INPUTS or (name in data.columns and rows * len(value.rows[0]) > MAX_COSTS):
            raise InputError(
                f"{name} has {rows} rows or entries. A design takes up to {MAX_INPUTS} inputs, and "
                f"matrices of up to {MAX_COSTS} entries. Merge some inputs."
            )


def require_classes(facts: Facts, neighbours: bool = True) -> None:
    """Every hypothesis on the mechanism must be a privacy class with known numbers."""
    statement = facts.statement
    if free := [name for name in statement.parameters if name != "outputs"]:
        raise InputError(
            f"{', '.join(free)} {'have' if free[1:] else 'has'} no value, and a design needs a "
            f"number for every parameter. Fix it, as in --set {free[0]}=1/2."
        )
    usable = [fact for fact in facts.upper if is_class(fact, statement, neighbours)]
    for hypothesis in filter(statement.unknowns, statement.hypotheses):
        if hypothesis.op != "<=" or hypothesis.args not in usable:
            raise InputError(
                f"A design cannot impose '{hypothesis.text[:80]}'. Give {CLASS_NAMES}, the last "
                "only with a loss, and if you like outputs <= m."
            )
    if not usable:
        raise InputError(f"No privacy class is given. Add {CLASS_NAMES}, as in 'ldp(1, 0)'.")
