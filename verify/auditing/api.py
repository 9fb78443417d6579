"""The public function for audits."""

from typing import Any

from verify.auditing import subjects
from verify.auditing.matrix import audit_matrix
from verify.channel.mechanism import Mechanism
from verify.errors import InputError

_MATRIX_OPTIONS = ("neighbours", "c", "prior", "inputs", "outputs")


def audit(subject: Any, eps: Any = None, delta: Any = 0, **options: Any) -> Any:
    """Measure how private a mechanism is, and with `eps`, test that it is (eps, delta)-private.

    The subject is a matrix, a file, "module:callable(arguments)", or a sampler with `inputs=`.
    `neighbours` limits the pairs of inputs. With `c` or `prior`, the claim is about PML.
    """
    if isinstance(subject, str) and subjects.is_reference(subject):
        subject = subjects.resolve(subject)
    if (
        callable(subject)
        and options.get("inputs") is None
        and not subjects.needs_arguments(subject)
    ):
        subject = subjects.built_by(subject)
    if callable(subject):
        from verify.auditing.samplers.api import audit_sampler

        return audit_sampler(subject, options.pop("inputs", None), eps, delta, **options)
    for name in options.keys() - _MATRIX_OPTIONS:
        raise InputError(
            f"'{name}' is not an option for a matrix, which takes: {', '.join(_MATRIX_OPTIONS)}. "
            "Drop it."
        )
    mechanism = Mechanism(subject, options.pop("inputs", None), options.pop("outputs", None))
    return audit_matrix(mechanism, eps, delta, **options)
