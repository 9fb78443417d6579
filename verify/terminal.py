"""Show control characters in users' text as text, so that a terminal does not obey them."""

import re

# All controls but tab and newline, and the marks that turn the direction of writing.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)
