"""Check a saved certificate.

A refutation, a proof or a worst case is checked by the checker alone. Solvers are loaded only to
look for what a certificate could leave out: points at which a `supported` claim fails or has a
gap, and a range on which a formula has no value, where the checker cannot rule that out. They also
propose the multipliers and bases that an older certificate lacks.
"""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from verify.checker import certificate
from verify.checker.evidence import Evidence
from verify.checker.exact_text import read_document
from verify.deadline import Deadline
from verify.errors import InputError, OutOfTime, Rejected
from verify.results.recheck import Recheck

_SECONDS = 120  # for the probes: ample for a claim that was settled on a much faster machine


def recheck(source: Mapping[str, Any] | str | PathLike[str]) -> Recheck:
    """Whether a certificate, or the file that holds one, establishes its statement."""
    document = read_document(source)
    try:
        evidence = _replayed(document)
        if not evidence.counterexample:
            _look_for_omissions(evidence)
    except (Rejected, OutOfTime) as rejection:
        return Recheck(None, str(rejection))
    return Recheck(evidence)


def _replayed(document: Mapping[str, Any]) -> Evidence:
    """A certificate that fails is tried once more, if it is for older programs."""
    try:
        certificate.replay(evidence := certificate.read_statement(document), document)
    except Rejected:
        from verify.engine.migration import migrated
        from verify.model.smooth import resolving_ties

        evidence = certificate.read_statement(document)
        with resolving_ties():
            if (renewed := migrated(evidence, document)) is None:
                raise
            certificate.replay(evidence := certificate.read_statement(document), renewed)
    return evidence


def _look_for_omissions(evidence: Evidence) -> None:
    from verify.engine.coverage import refuse_uncovered
    from verify.engine.effort import Effort

    statement, effort = evidence.statement, Effort()
    try:
        with Deadline(_SECONDS):
            refuse_uncovered(statement, effort, evidence.example)
            if evidence.verdict == "supported":
                _probe(evidence)
    except InputError as error:
        raise Rejected(f"its statement is bad input. {error}") from error
    except OutOfTime as error:
        raise Rejected("the time ran out while its statement was probed") from error


def _probe(evidence: Evidence) -> None:
    from verify.engine.effort import Effort
    from verify.engine.goals import probed

    own = probed(evidence.statement, Effort())
    if own.verdict not in ("supported", "proved"):
        raise Rejected(f"at points that it did not choose, its claim is {own.verdict}")
    if evidence.tight and own.tight is False:
        raise Rejected("at points that it did not choose, its claim is not tight")
