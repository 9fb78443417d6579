"""Rationals whose denominator is a power of 2."""

from typing import SupportsFloat

from flint import fmpq


def exactly(value: SupportsFloat) -> fmpq:
    """The value that a float holds, and not the decimal that it prints as."""
    return fmpq(*float(value).as_integer_ratio())


def bits_below(value: fmpq, bits: int) -> fmpq:
    """Rounded down to that many significant bits."""
    scale = fmpq(2) ** (bits + value.q.bit_length() - value.p.bit_length())
    return fmpq((value * scale).floor() / scale)
