"""Floats that stand for real numbers, without the low bits that only rounding errors set."""

import math
import struct
from typing import Any

import numpy as np

from verify.auditing.samplers.outputs import Key

_BITS = 36  # of the mantissa
_ZERO = 1e-14


def rounded_key(key: Key) -> Key:
    if type(key) is not tuple:
        return key
    kind, content = key
    if kind == "float":
        return kind, _rounded(float.fromhex(content)).hex()
    if type(content) is not tuple:
        return key
    if kind not in ("array", "scalar"):
        return kind, tuple(map(rounded_key, content))
    dtype, shape, data = content
    if dtype.kind != "f":
        return key
    if not shape and dtype == np.float64:
        return kind, (dtype, shape, struct.pack("d", _rounded(*struct.unpack("d", data))))
    return kind, (dtype, shape, rounded_array(np.frombuffer(data, dtype)).tobytes())


def _rounded(value: float) -> float:
    if not _ZERO <= abs(value) < 1e308:
        return 0.0 if abs(value) < _ZERO else value
    fraction, exponent = math.frexp(value)
    return math.ldexp(round(fraction * 2**_BITS), exponent - _BITS)


def rounded_array(values: Any) -> Any:
    if values.dtype.kind != "f":
        return values
    fractions, exponents = np.frexp(np.where(abs(values) < _ZERO, 0, values).astype(float))
    return np.ldexp(np.rint(fractions * 2**_BITS), exponents - _BITS).astype(values.dtype)
