"""A user's own results, as rules."""

from collections.abc import Mapping
from typing import Any

from verify.checker import certificate
from verify.checker.chaining.steps import is_usable
from verify.checker.exact_text import read_document
from verify.errors import InputError, Rejected


def usable_certificate(source: Any) -> Mapping[str, Any]:
    """The certificate of a result, or in a file, if it proves something about any objects."""
    document = read_document(getattr(source, "certificate", source))
    evidence = certificate.read_statement(document)
    claim = evidence.statement.text[:80]
    try:
        certificate.replay(evidence, document)
    except Rejected as error:
        raise InputError(f"'{claim}' cannot be used, because {error}. Prove it first.") from error
    if evidence.verdict != "proved":
        raise InputError(f"'{claim}' is not proved, so a proof cannot use it. Prove it first.")
    if not is_usable(evidence.statement):
        raise InputError(
            f"'{claim}' cannot be applied to other objects: it has a cascade, a name for a "
            "quantity or an object on a product. State it without those."
        )
    return document
