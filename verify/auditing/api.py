"""The public function for audits."""

from typing import Any

from verify.auditing import subjects
from verify.auditing.claim import read_privacy_claim
from verify.auditing.matrix import MatrixAudit
from verify.channel.mechanism import Mechanism
from verify.errors import InputError
from verify.language.syntax import P

_MATRIX_OPTIONS = ("neighbours", "c", "prior", "inputs", "outputs")


def audit(subject: Any, eps: Any = None, delta: Any = 0, **options: Any) -> Any:
    """Measure how private a mechanism is, and with `eps`, test that it is (eps, delta)-private.

    The subject is a matrix, a file, "module:callable(arguments)", or a sampler with `inputs=`.
    `neighbours` limits the pairs of inputs. With `c` or `prior`, the claim is about PML. With
    `against`, it is about any class of the language, such as "rdp(2, 1/2)".
    """
    if "epsilon" in options:
        raise InputError("'epsilon' is not an option. Give the claimed level as eps=.")
    if isinstance(subject, str) and subjects.is_reference(subject):
        subject = subjects.resolve(subject)
    if (
        callable(subject)
        and options.get("inputs") is None
        and not subjects.needs_arguments(subject)
    ):
        subject = subjects.built_by(subject)
    if "against" in options:
        return _audit_against(subject, eps, delta, **options)
    if callable(subject):
        from verify.auditing.samplers.api import audit_sampler

        return audit_sampler(subject, options.pop("inputs", None), eps, delta, **options)
    for name in options.keys() - _MATRIX_OPTIONS:
        raise InputError(
            f"'{name}' is not an option for a matrix, which takes: {', '.join(_MATRIX_OPTIONS)}. "
            "Drop it."
        )
    mechanism = Mechanism(subject, options.pop("inputs", None), options.pop("outputs", None))
    return MatrixAudit(read_privacy_claim(mechanism, eps, delta, **options))


def _audit_against(subject: Any, eps: Any, delta: Any, against: str, **options: Any) -> Any:
    from verify.auditing.classes import audit_class
    from verify.auditing.samplers.against import audit_sampler_class
    from verify.auditing.samplers.sampler import read_sampler

    inputs, outputs, project = (options.pop(key, None) for key in ("inputs", "outputs", "project"))
    ideal = callable(subject) and bool(options.pop("ideal", False))
    values = {P.text: options.pop("prior")} if "prior" in options else {}
    for name in [*["eps"] * (eps is not None), *["delta"] * (str(delta) != "0"), *options]:
        raise InputError(
            f"'{name}' does not go with against=, which holds the whole claim. Drop it."
        )
    if callable(subject):
        return audit_sampler_class(read_sampler(subject, inputs, project), against, values, ideal)
    return audit_class(Mechanism(subject, inputs, outputs), against, values)
