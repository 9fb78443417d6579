"""Audit a mechanism against any class of the language, as a claim about that one matrix."""

from collections.abc import Iterable, Mapping
from typing import Any

from verify.arithmetic import Number, above, is_infinite, to_text
from verify.arithmetic.rounding import simplest_between
from verify.auditing.findings import severity
from verify.auditing.ratios import unlike_pairs
from verify.channel.mechanism import Mechanism
from verify.checker.evidence import Evidence
from verify.engine.api import check
from verify.engine.effort import Effort
from verify.engine.settings import as_settings, as_text
from verify.errors import InputError, OutOfTime, Undecidable, Undefined
from verify.language.classes import expanded
from verify.language.objects import with_objects
from verify.language.parser import parse_expression, parse_relations
from verify.language.reader import read_claim
from verify.language.syntax import Node, number
from verify.language.vocabulary import CLASSES
from verify.results.claim import ClaimResult
from verify.results.numbers import Exact, json_upper, upper_to_python, with_decimal

_DIGITS = 12  # of a level that is measured, and then claimed
_OF_RATIOS = ("between_rows", "eta")
_WORST_PAIR = (
    "Every pair of inputs was audited, and {!r:.60} against {!r:.60} is the worst. K is that pair, "
    "with one output for each likelihood ratio."
)


class ClassAudit(ClaimResult):
    """`least` is the least level at which the mechanism is in the class, rounded up."""

    def __init__(self, evidence: Evidence, notes: Iterable[str], level: str, least: Number) -> None:
        super().__init__(evidence, notes)
        self.level, self._least = level, above(least)
        self._shown = with_decimal(self._least if is_infinite(self._least) else least)

    @property
    def least(self) -> Exact | float | None:
        return upper_to_python(self._least)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"level": self.level, "least": json_upper(self._least)}

    def _evidence_rows(self) -> list[tuple[str, object]]:
        return [(f"least {self.level}", self._shown)]


def audit_class(mechanism: Mechanism, against: str, values: Mapping[str, Any]) -> ClassAudit:
    """With a name in the place of the level, the claim is made at the least level."""
    call, *rest = with_objects(parse_relations(as_text(against, "class"), "class"))
    if rest or call.op not in CLASSES or call.args[-1].op == "of":
        raise InputError(
            f"against = '{against[:60]}' must be one class, such as 'rdp(2, 1/2)', or "
            f"'rdp(2, rho)' to measure rho. The classes are {', '.join(CLASSES)}."
        )
    if mechanism.shape[1] == 1:  # the language has no alphabets of one letter
        mechanism = Mechanism([[1, 0]] * len(mechanism), mechanism.inputs)
    if not mechanism.is_listed and _is_between_rows(expanded(call).args[0]):
        return worst_of([_audit_pair(pair, against, values) for pair in unlike_pairs(mechanism)])
    level, values = expanded(call).args[1], {**values, "K": mechanism}
    least = _least(against, values, level.text)
    if level.op == "name" and level.text not in values:
        against = call.substitute({level.text: _just_above(least)}).text
    result = check(against, **values)
    names = (
        p for p, arg in zip(CLASSES[call.op].parameters, call.args, strict=False) if arg == level
    )
    return ClassAudit(result.evidence, result.notes, [*names, "level"][0], least)


def worst_of(results: Iterable[ClassAudit]) -> ClassAudit:
    return max(results, key=lambda result: (severity(result), result._least))


def _is_between_rows(quantity: Node) -> bool:
    """Whether it depends only on the likelihood ratios of pairs of inputs."""
    return quantity.op in _OF_RATIOS and "entropy" not in quantity.text


def _audit_pair(pair: Mechanism, against: str, values: Mapping[str, Any]) -> ClassAudit:
    result = audit_class(pair, against, values)
    result.notes += (_WORST_PAIR.format(*pair.inputs),)
    return result


def _least(against: str, values: Mapping[str, Any], level: str) -> Number:
    statement = read_claim(against, [], as_settings(values, [against]))
    if free := [name for name in statement.parameters if name != level]:
        raise InputError(f"'{free[0]}' has no value in '{against[:60]}'. Write a number for it.")
    try:
        with Effort().deadline():
            return statement.scope({})(statement.goals[0].args[0])
    except (OutOfTime, Undecidable, Undefined) as error:
        raise InputError(
            f"'{against[:60]}' cannot be measured on this mechanism: {error}. "
            "Audit fewer inputs, or audit it against (eps, delta)."
        ) from error


def _just_above(least: Number) -> Node:
    if is_infinite(bound := above(least)):
        return parse_expression(to_text(bound))
    return number(simplest_between(bound, bound + abs(bound) / 10**_DIGITS))
