"""Audit a mechanism against any class of the language, as a claim about that one matrix."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from verify.arithmetic import Number, above, is_infinite, to_text
from verify.arithmetic.simplest import simplest_between
from verify.auditing.ratios import unlike_pairs
from verify.auditing.result import severity
from verify.channel.mechanism import Mechanism
from verify.checker.audits.class_verdicts import decide_class
from verify.checker.audits.uncertainty import Uncertainty
from verify.checker.evidence import Evidence, Verdict
from verify.engine.api import check
from verify.engine.effort import Effort
from verify.engine.settings import as_settings, as_text
from verify.errors import InputError, OutOfTime, Undecidable, Undefined
from verify.language.classes import expanded
from verify.language.objects import with_objects
from verify.language.parser import parse_expression, parse_relations
from verify.language.products import pair_of
from verify.language.reader import read_claim
from verify.language.syntax import K, Node, as_typed, number
from verify.language.vocabulary import CLASSES, quantities
from verify.results.claim import ClaimResult
from verify.results.numbers import Exact, json_upper, upper_to_python, with_decimal

_DIGITS = 12  # of a level that is measured, and then claimed
_ROUNDED = (
    "The entries are known only to within rounding, which may decide the claim either way. "
    "Fractions get an exact verdict."
)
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
        self._verdict, self._is_certain = evidence.verdict, True

    def allow_for(self, mechanism: Mechanism, uncertainty: Uncertainty | None) -> None:
        """The evidence is about the entries as they stand, and the verdict is about the law."""
        self._verdict = decide_class(self.evidence, mechanism.between, uncertainty)
        self._is_certain = not uncertainty and self._verdict == self.evidence.verdict
        self.notes += (_ROUNDED,) * (not self._is_certain and not uncertainty)

    @property
    def verdict(self) -> Verdict:
        return self._verdict

    @property
    def least(self) -> Exact | float | None:
        return upper_to_python(self._least)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"level": self.level, "least": json_upper(self._least)}

    def _evidence_rows(self) -> list[tuple[str, object]]:
        return [(f"least {self.level}", self._shown)]

    @cached_property
    def certificate(self) -> dict[str, Any]:
        if self._is_certain:
            return super().certificate
        raise InputError(
            "The probabilities are known only to within rounding, so there is no certificate. "
            "Audit a matrix of fractions to get one."
        )


def audit_class(
    mechanism: Mechanism,
    against: str,
    values: Mapping[str, Any],
    uncertainty: Uncertainty | None = None,
) -> ClassAudit:
    """With a name in the place of the level, the claim is made at the least level."""
    result = _as_read(mechanism, against, values)
    if mechanism.structure.rounding or uncertainty:
        result.allow_for(mechanism, uncertainty)
    return result


def _as_read(mechanism: Mechanism, against: str, values: Mapping[str, Any]) -> ClassAudit:
    call, *rest = with_objects(parse_relations(as_text(against, "class"), "class"))
    is_class = call.op in CLASSES and call.args[-1].op != "of"
    is_own = call.op == "<=" and call.args[0].op == "between_rows" and call.objects == {K.text}
    if rest or not (is_class or (is_own and not call.args[1].objects)):
        raise InputError(
            f"against = '{against[:60]}' must be one class, such as 'rdp(2, 1/2)', or "
            f"'rdp(2, rho)' to measure rho. The classes are {', '.join(CLASSES)}. "
            "Write one of your own as 'between_rows(JS(A, B), K) <= level'."
        )
    if mechanism.shape[1] == 1:  # the language has no alphabets of one letter
        mechanism = Mechanism([[1, 0]] * len(mechanism), mechanism.inputs)
    if not mechanism.is_listed and _is_between_rows(expanded(call).args[0]):
        return worst_of([_audit_pair(pair, against, values) for pair in unlike_pairs(mechanism)])
    level, values = expanded(call).args[1], {**values, K.text: mechanism}
    least = _least(against, values, level.text)
    if level.op == "name" and level.text not in values:
        against = as_typed(call.substitute({level.text: _just_above(least)}))
    result = check(against, **values)
    parameters = CLASSES[call.op].parameters if is_class else ()
    names = (p for p, arg in zip(parameters, call.args, strict=False) if arg == level)
    return ClassAudit(result.evidence, result.notes, [*names, "level"][0], least)


def worst_of(results: Iterable[ClassAudit]) -> ClassAudit:
    return max(results, key=lambda result: (severity(result), result._least))


def _is_between_rows(quantity: Node) -> bool:
    """Whether it depends only on the likelihood ratios of pairs of inputs."""
    if quantity.op != "between_rows":
        return quantity.op in ("eta", "eta_TV")
    return all(pair_of(q) or q.op == "Df" for q in quantities(quantity.args[0]))


def _audit_pair(pair: Mechanism, against: str, values: Mapping[str, Any]) -> ClassAudit:
    result = _as_read(pair, against, values)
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
