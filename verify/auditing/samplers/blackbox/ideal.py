"""Floats that stand for real numbers, without the low bits that only rounding errors set."""

import struct
from typing import Any

import numpy as np

from verify.auditing.samplers.outputs import Key

_SPLITTER = 2.0**17 + 1  # Veltkamp's, which rounds a mantissa to 36 bits
_ZERO, _HUGE = 1e-14, 1e300


def rounded_key(key: Key) -> Key:
    if type(key) is not tuple or key[0] == "bool":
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
    if not _ZERO <= abs(value) < _HUGE:
        return 0.0 if abs(value) < _ZERO else value
    return (scaled := value * _SPLITTER) - (scaled - value)


def rounded_array(values: Any) -> Any:
    if values.dtype.kind != "f":
        return values
    reals = np.where(abs(values) < _ZERO, 0, values).astype(float)
    scaled = np.where(abs(reals) < _HUGE, reals, 0) * _SPLITTER
    return (scaled - (scaled - reals)).astype(values.dtype)
