"""Read a design question, and refuse what no design reduction answers."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from verify.channel.alphabets import on_inputs
from verify.channel.labels import Labels, require_in_order
from verify.engine.settings import is_file, table_kinds, with_tables
from verify.errors import InputError
from verify.language.parser import parse_expression, parse_relations
from verify.language.reader import read_objective
from verify.language.statement import Statement
from verify.language.syntax import K, Node
from verify.language.tokens import spell
from verify.language.vocabulary import LOSSES, quantities
from verify.reductions.design.privacy import is_class
from verify.reductions.question import Question

MAX_INPUTS = 2048
MAX_COSTS = 65_536
CLASS_NAMES = (
    "ldp(eps, delta), pml(eps, c), prior_pml(eps, P), a limit on an f-divergence between rows "
    "such as rdp(alpha, rho), or dp(eps, delta, N)"
)
_NO_CLASS = f"No privacy class is given. Add {CLASS_NAMES}, as in given='ldp(1, 0)' or --given."


class Request(NamedTuple):
    """The statement maximises, so for a loss it holds the negative of what was typed."""

    statement: Statement
    text: str
    minimises: bool
    inputs: Labels | None = None
    outputs: Labels | None = None
    notes: Sequence[str] = ()


def read_request(
    text: str, given: Sequence[str], values: Mapping[str, Any], rows: Labels | None = None
) -> Request:
    goal = parse_expression(text, "objective")
    if not quantities(goal) and not goal.objects:
        raise InputError(
            f"The objective '{text:.60}' does not measure K. Write one such as 'variance(P, K)', "
            "'KL(KP, KQ)' or 'MI(P, K)'."
        )
    if not given:
        raise InputError(_NO_CLASS)
    formulas = [goal, *(r for source in given for r in parse_relations(source, "hypothesis"))]
    values = {spell(name): value for name, value in values.items()}
    kinds = {name: kind for name, kind in table_kinds(formulas).items() if kind != "mechanism"}
    _require_data(formulas, kinds, values)
    settings = with_tables(values, _data(values, kinds), kinds, on_inputs(rows))
    _check_size(settings)
    minimises = any(q.op in LOSSES for q in quantities(goal))
    signed = text if not minimises else f"-{text}" if goal.op in LOSSES else f"-({text})"
    statement = read_objective(signed, given, settings)
    assert settings.tables
    inputs, outputs, notes = settings.tables.inputs, settings.tables.outputs, settings.tables.notes
    if any(q.op == "eta_neighbours" and len(q.args) == 2 for q in statement.quantities):
        require_in_order(inputs.labels or (), "dp(eps, delta)")
    return Request(statement, text, minimises, inputs.labels, outputs.labels, notes)


def _data(values: Mapping[str, Any], kinds: Mapping[str, str]) -> dict[str, Any]:
    """The tables. A list of counts is one too, and so is a list that is typed as text."""
    data = {}
    for name, value in values.items():
        if isinstance(value, str) and not is_file(value):
            if (formula := parse_expression(value, f"value of {name}")).is_data and name in kinds:
                data[name] = _plain(formula)
            elif name in kinds and formula.op != "list":
                raise InputError(
                    f"{name} = '{value:.60}' must be a list in square brackets, or a file with a "
                    "suffix such as .csv. Correct it."
                )
        elif name in kinds or is_file(value):
            data[name] = value
    return data


def _plain(data: Node) -> Any:
    return data.value if data.op == "number" else list(map(_plain, data.args))


def _require_data(formulas: list[Node], names: Iterable[str], values: Mapping[str, Any]) -> None:
    if K.text in values:
        raise InputError("K is set, but a design chooses K. Remove it, or use `verify audit`.")
    equated = {side.text for formula in formulas if formula.op == "==" for side in formula.args}
    for name in names:
        if name not in values and name not in equated:
            raise InputError(
                f"{name} has no value, and a design needs it. Give an array or a file, as in "
                f"--set {name}=data.csv, or ask `worst` for the worst case over all inputs."
            )


def _check_size(settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        rows = len(value) if isinstance(value, list) else 0
        width = len(value[0]) if rows and isinstance(value[0], list) else 1
        if rows > MAX_INPUTS or rows * width > MAX_COSTS:
            raise InputError(
                f"{name} has {rows} rows or entries. A design takes up to {MAX_INPUTS} inputs, and "
                f"matrices of up to {MAX_COSTS} entries. Merge some inputs."
            )


def require_classes(question: Question, neighbours: bool = True) -> None:
    """Every hypothesis on the mechanism must be a privacy class with known numbers."""
    statement, facts = question.statement, question.facts
    if not statement.alphabets.is_standard:
        raise InputError(
            "A design chooses one mechanism, K, for given inputs. Leave out the others."
        )
    if free := [name for name in statement.parameters if name != "outputs"]:
        raise InputError(
            f"{', '.join(free)} {'have' if free[1:] else 'has'} no value, and a design needs a "
            f"number for every parameter. Fix it, as in --set {free[0]}=1/2."
        )
    usable = [fact for fact in facts.upper if is_class(fact, facts, neighbours)]
    for hypothesis in filter(statement.unknowns, statement.hypotheses):
        if hypothesis.op != "<=" or hypothesis.args not in usable:
            raise InputError(
                f"A design cannot impose '{_as_typed(hypothesis, statement)[:80]}'. Give "
                f"{CLASS_NAMES}, the last only with a loss, and if you like outputs <= m."
            )
    if not usable:
        raise InputError(_NO_CLASS)


def _as_typed(hypothesis: Node, statement: Statement) -> str:
    """A class is written out when it is read. This is the user's text that gives it."""
    for typed in statement.given:
        with suppress(InputError):
            if hypothesis in read_objective(statement.text, [typed], statement.settings).hypotheses:
                return typed
    return hypothesis.text
