"""Check a saved certificate. Nothing here, or below here, loads an LP solver."""

import json
from collections.abc import Mapping
from os import PathLike
from typing import Any

from verify.checker import certificate
from verify.checker.exact_text import expect
from verify.errors import InputError, Rejected
from verify.results.claim import ClaimResult
from verify.results.recheck import Recheck
from verify.results.worst import extreme_of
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
    except Rejected as rejection:
        return Recheck(None, str(rejection))
    return Recheck(ClaimResult(evidence) if evidence.statement.is_claim else extreme_of(evidence))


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
