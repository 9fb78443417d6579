"""A certificate for an audit: the same claim, settled again by the checker from the definitions."""

from typing import Any

from verify.arithmetic import to_text
from verify.auditing.claim import PrivacyClaim
from verify.channel.written_out import count_text
from verify.checker.evidence import Verdict
from verify.engine.api import check
from verify.errors import InputError
from verify.language.syntax import K, P

MAX_WORK = 1 << 16  # pairs of inputs times outputs


def certify(claim: PrivacyClaim, verdict: Verdict | None) -> dict[str, Any]:
    inputs, outputs = claim.mechanism.shape
    if verdict not in ("proved", "refuted"):
        found = f"The verdict is '{verdict}'" if verdict else "No eps was claimed"
        raise InputError(
            f"{found}, and only 'proved' and 'refuted' have a certificate. "
            "Claim an eps, and give the entries as fractions."
        )
    if inputs**2 * outputs > MAX_WORK or min(inputs, outputs) < 2:
        raise InputError(
            f"A certificate needs 2 or more inputs and outputs, with inputs^2 * outputs at most "
            f"{MAX_WORK}, and this mechanism is {inputs} by {count_text(outputs)}. "
            "Audit it without one."
        )
    if claim.mechanism.structure.is_enclosure:
        raise InputError(
            "A certificate needs the matrix exactly, and this one is known only by enclosures. "
            "Audit it without one."
        )
    text, values = _statement(claim)
    result = check(text, **{K.text: claim.mechanism, **values})
    if result.verdict != verdict:
        raise RuntimeError(f"the audit found '{verdict}' and the checker '{result.verdict}'")
    return result.certificate


def _statement(claim: PrivacyClaim) -> tuple[str, dict[str, Any]]:
    eps, delta = to_text(claim.eps), to_text(claim.delta)
    if claim.prior is not None:
        return f"prior_PML(P, K) <= {eps}", {P.text: tuple(claim.prior)}
    if claim.c is not None:
        return f"PML({to_text(claim.c)}, K) <= {eps}", {}
    if claim.pairs is None:
        return f"ldp({eps}, {delta})", {}
    graph = [[0] * len(claim.mechanism) for _ in claim.mechanism.inputs]
    for first, second in claim.pairs.tolist():
        graph[first][second] = 1
    return f"dp({eps}, {delta}, G)", {"G": graph}
