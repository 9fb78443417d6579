"""Check a saved certificate.

A refutation, a proof or a worst case is checked by the checker alone. Solvers are loaded only to
look for what a certificate could leave out: points at which a `supported` claim fails, and a range
on which a formula has no value, where the checker cannot rule that out.
"""

import json
from collections.abc import Mapping
from os import PathLike
from typing import Any

from verify.checker import certificate
from verify.checker.evidence import Evidence
from verify.checker.exact_text import expect
from verify.errors import InputError, OutOfTime, Rejected
from verify.language.statement import Statement
from verify.results.recheck import Recheck
from verify.storage import decoded, read_bytes

MAX_BYTES = 64 << 20


def recheck(source: Mapping[str, Any] | str | PathLike[str]) -> Recheck:
    """Whether a certificate, or the file that holds one, establishes its statement."""
    if not isinstance(source, Mapping | str | PathLike):
        raise InputError(
            f"A {type(source).__name__} is not a certificate, which is a dict or a file. "
            "Pass result.certificate, or a path."
        )
    document = source if isinstance(source, Mapping) else _load(source)
    evidence = certificate.read_statement(document)
    try:
        certificate.replay(evidence, document)
        if not evidence.counterexample:
            _look_for_omissions(evidence)
    except Rejected as rejection:
        return Recheck(None, str(rejection))
    return Recheck(evidence)


def _look_for_omissions(evidence: Evidence) -> None:
    from verify.engine.coverage import refuse_uncovered
    from verify.engine.effort import Effort

    statement, effort = evidence.statement, Effort()
    try:
        with effort.deadline():
            refuse_uncovered(statement, effort)
            if evidence.verdict == "supported":
                _probe(statement)
    except InputError as error:
        raise Rejected(f"its statement is bad input. {error}") from error
    except OutOfTime as error:
        raise Rejected("the time ran out while its statement was probed") from error


def _probe(claim: Statement) -> None:
    from verify.engine.effort import Effort
    from verify.engine.goals import probed

    if (verdict := probed(claim, Effort()).verdict) not in ("supported", "proved"):
        raise Rejected(f"at points that it did not choose, its claim is {verdict}")


def _load(path: str | PathLike[str]) -> dict[str, Any]:
    content = read_bytes(path, MAX_BYTES)
    try:
        document = json.loads(decoded(content))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"'{path}' is not a certificate: it must be JSON of modest depth ({error}). "
            "Write one with `verify claim ... --certificate FILE`."
        ) from error
    return expect(document, dict, "the whole document")
