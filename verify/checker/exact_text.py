"""Exact numbers, points and instances, to and from JSON values."""

import json
import re
from collections.abc import Mapping
from os import PathLike
from typing import Any, TypeVar

from flint import fmpq, fmpz

from verify.arithmetic import Number, is_infinite, to_text
from verify.errors import InputError
from verify.language.reader import read_constant
from verify.language.statement import Statement
from verify.language.syntax import K
from verify.lazy import late
from verify.model.instance import Cascade, Instance
from verify.storage import read_bytes

MAX_BYTES = 64 << 20
MAX_DIGITS = 100_000
MAX_TOTAL_BITS = 100_000_000
_RATIONAL = re.compile(r"(-?[0-9]+)(?:/([0-9]*[1-9][0-9]*))?", re.ASCII)

T = TypeVar("T")


def encode(value: Any) -> Any:
    """Exact strings for a number, or for nested sequences and mappings of numbers."""
    if isinstance(value, Mapping):
        return {key: encode(item) for key, item in value.items()}
    return list(map(encode, value)) if isinstance(value, list | tuple) else to_text(value)


def expect(value: Any, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        names = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}
        raise InputError(
            f"In the certificate, {what} is {str(value)[:60]!r}, and it must be {names[kind]}. "
            "Write the certificate again with --certificate."
        )
    return value


def read_document(source: Any) -> Mapping[str, Any]:
    """A certificate as it is, or from the file that holds it."""
    if isinstance(source, Mapping):
        return source
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"A {type(source).__name__} is not a certificate, which is a dict or a file. "
            "Pass result.certificate, or a path."
        )
    content = read_bytes(source, MAX_BYTES)
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"'{source}' is not a certificate: it must be JSON of modest depth ({error}). "
            "Write one with `verify claim ... --certificate FILE`."
        ) from error
    return expect(document, dict, "the whole document")


class Decoder:
    """Reads the numbers of one certificate, within a limit on their total size."""

    def __init__(self) -> None:
        self.bits = 0

    def number(self, text: Any, infinite: bool = False) -> Number:
        text = expect(text, str, "a number")
        match = _RATIONAL.fullmatch(text) if len(text) <= MAX_DIGITS else None
        value = (
            fmpq(fmpz(match[1]), fmpz(match[2] or "1")) if match else read_constant(text, "number")
        )
        self.bits += value.height_bits() if isinstance(value, fmpq) else 1000 * len(text)
        if self.bits > MAX_TOTAL_BITS:
            raise InputError(
                f"The certificate's numbers have more than {MAX_TOTAL_BITS} binary digits in all, "
                "which is the limit. Check a smaller statement."
            )
        if is_infinite(value) and not infinite:
            raise InputError(f"The certificate has '{text}' where a finite number is needed.")
        return value

    def nested(self, value: Any, depth: int) -> Any:
        if depth == 0:
            return self.number(value)
        return tuple(self.nested(item, depth - 1) for item in expect(value, list, "an array"))

    def named(self, value: Any) -> dict[str, Number]:
        return {key: self.number(text) for key, text in expect(value, dict, "a table").items()}

    def instance(self, document: Any, statement: Statement) -> Instance:
        """Only K can be a cascade."""
        document, axes = expect(document, dict, "a witness"), statement.alphabets.axes
        objects = {
            key: self.nested(document[key], len(axes[key])) for key in axes if key in document
        }
        if document.get("stages") and K.text in objects:
            objects[K.text] = Cascade(self._stages(document), objects[K.text])
        counts = expect(document.get("counts", []), list, "the counts")
        counts = [expect(count, int, "a count") for count in counts]
        return Instance(objects, self.named(document.get("parameters", {})), counts or None)

    def _stages(self, document: Mapping[str, Any]) -> list[Any]:
        *earlier, last = self.nested(document["stages"], 3)
        if (times := expect(document.get("repeats", 1), int, "the repeats")) == 1:
            return [*earlier, last]
        if times < 1 or not earlier:
            raise InputError("In the certificate, 'repeats' must be positive, after a first stage.")
        return [*earlier, late("verify.model.repeated", "Repeated")(last, times)]
