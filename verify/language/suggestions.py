"""What may have been meant by a function that the language does not have."""

import difflib
from collections.abc import Iterable

_MEANINGS = {
    "K": "Write the output of K on the input P as KP, or as P @ K.",
    "log2": "Write log(x)/log(2).",
    "log10": "Write log(x)/log(10).",
}


def for_function(word: str, words: Iterable[str]) -> str:
    if word in _MEANINGS:
        return _MEANINGS[word]
    spellings = {known.lower(): known for known in words if known != "over_stages"}
    if close := difflib.get_close_matches(word.lower(), spellings, n=1):
        return f"Did you mean '{spellings[close[0]]}'?"
    return (
        "Write a product with *, or define a word of your own before you use it. "
        f"The functions are {', '.join(spellings.values())}."
    )
