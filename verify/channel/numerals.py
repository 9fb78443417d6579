"""One entry of a table, as people, spreadsheets and Python write it."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpz

from verify.channel.entries import exact_value
from verify.errors import InputError

Ratio: TypeAlias = tuple[int, int]
LONG = 15  # digits; a decimal this long was printed from a float
MAX_EXPONENT = 10_000
MAX_CHARACTERS = 100_000

_DECIMAL = re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,9})?) ?(%?)", re.ASCII)
_FRACTION = re.compile(r"\+?(-?\d+) ?/ ?(\d+)", re.ASCII)
_COMMA_DECIMAL = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)? ?%?", re.ASCII)
_SAVETXT = re.compile(r"-?\d\.\d{18}e[+-]\d\d", re.ASCII)
_WHOLE = re.compile(r"[+-]?\d+", re.ASCII)
_MISSING = re.compile(r"|[+-]?(nan|inf|infinity)|<?na>?|#?n/a|null|#[a-z/0]+[!?]", re.IGNORECASE)


class BadEntry(InputError):
    """What is wrong with an entry. The caller says where it is."""


def is_number(text: str) -> bool:
    return bool(_DECIMAL.fullmatch(text) or _FRACTION.fullmatch(text))


def is_whole(text: str) -> bool:
    return bool(_WHOLE.fullmatch(text))


def is_word(text: str) -> bool:
    """Neither a number nor the place of a missing one."""
    return not is_number(text) and not _MISSING.fullmatch(text)


def with_points(cells: list[str]) -> list[str]:
    """Decimal commas as points, and a typesetter's minus signs and spaces as plain ones."""
    if not (joined := "".join(cells)).isascii():
        cells = [cell.replace("\u2212", "-").replace("\xa0", " ") for cell in cells]
    if "," not in joined:
        return cells
    return [cell.replace(",", ".") if _COMMA_DECIMAL.fullmatch(cell) else cell for cell in cells]


def as_decimal(entry: Any) -> Decimal | None:
    """The decimal that an entry shows, or None if it is not written as one."""
    if isinstance(entry, float | np.floating | Decimal):
        return Decimal(str(entry))
    if isinstance(entry, str) and (match := _DECIMAL.fullmatch(entry.strip())):
        if not match[2]:
            return Decimal(match[1])
        sign, digits, exponent = Decimal(match[1]).as_tuple()
        return Decimal((sign, digits, int(exponent) - 2))
    return None


def is_long(entry: Any) -> bool:
    """Whether a decimal has 15 digits or more. Zeros after the point count, up to five of them."""
    if isinstance(entry, str) and (len(entry) < LONG or is_whole(entry)):
        return False
    if (shown := as_decimal(entry)) is None:
        return False
    zeros = -1 - shown.adjusted()
    return len(shown.as_tuple().digits) + (zeros if 0 < zeros <= 5 else 0) >= LONG


def ratio(entry: Any) -> Ratio:
    """An entry as a numerator and a positive denominator. A float is the decimal that it shows."""
    if isinstance(entry, float):
        return _decimal_ratio(Decimal(float.__repr__(entry)))
    if isinstance(entry, Fraction | int):
        return entry.as_integer_ratio()
    if isinstance(entry, fmpq | fmpz | numbers.Rational):
        return int(entry.numerator), int(entry.denominator)
    if isinstance(entry, str) and len(entry) > MAX_CHARACTERS:
        raise BadEntry(f"has more than the limit of {MAX_CHARACTERS} characters. Shorten it.")
    if isinstance(entry, str) and _SAVETXT.fullmatch(entry) and f"{float(entry):.18e}" == entry:
        entry = float(entry)  # numpy.savetxt writes 0.6 as 5.999999999999999778e-01
    if (shown := as_decimal(entry)) is not None:
        return _decimal_ratio(shown)
    if isinstance(entry, str):
        return _text_ratio(entry.strip())
    if entry is None:
        return _text_ratio("")
    if isinstance(entry, np.bool_):
        return int(entry), 1
    raise BadEntry(f"is {entry!r:.40}, which is not a rational number. {_FIX}")


_FIX = "Write a decimal such as 0.25 or a fraction such as 1/4."


def not_finite(value: float) -> str:
    what = "NaN (not a number)" if math.isnan(value) else "infinite"
    return f"is {what}, and every entry must be a finite number. Check what computed it."


def _decimal_ratio(shown: Decimal) -> Ratio:
    if not shown.is_finite():
        raise BadEntry(not_finite(math.nan if shown.is_nan() else math.inf))
    if abs(shown.adjusted()) > MAX_EXPONENT:
        raise BadEntry(f"is {shown:.3e}, and exponents go up to {MAX_EXPONENT}. Change it.")
    return shown.as_integer_ratio()


def _text_ratio(text: str) -> Ratio:
    if match := _FRACTION.fullmatch(text):
        if not (denominator := int(fmpz(match[2]))):
            raise BadEntry(f"is '{text[:40]}', which divides by 0. Correct it.")
        return int(fmpz(match[1])), denominator
    if _MISSING.fullmatch(text):
        if "inf" in text.lower():
            raise BadEntry(not_finite(math.inf))
        shown = f"'{text}'" if text else "empty"
        raise BadEntry(f"is {shown}: a missing value or NaN. Fill it in, with 0 if that is meant.")
    if text.startswith("(") and text.endswith(")") and is_number(text[1:-1].strip(" ")):
        raise BadEntry(
            f"is '{text[:40]}', which is negative in a spreadsheet and positive in a formula. "
            "Write it without brackets, and with a minus sign if it has one."
        )
    try:
        value = exact_value(text, "entry")
    except InputError as error:
        raise BadEntry(f"is {text!r:.40}, which is not a number. {_FIX}") from error
    if not isinstance(value, fmpq):
        raise BadEntry(
            f"is {text!r:.40}, which is irrational. Give it as a float, or build the matrix "
            "on the rational verify.exp_below(eps)."
        )
    return ratio(value)
