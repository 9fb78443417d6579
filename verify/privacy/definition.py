"""A privacy class as a word of the language."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from verify.errors import InputError
from verify.privacy import classes


@dataclass(frozen=True, eq=False)
class PrivacyClass:
    """A class is a relation about the mechanism K, written in the claim language.

    `kinds` gives each parameter's kind, as for a quantity. `condition` is the relation's text, or
    a function that builds it from the arguments. `defaults` holds the parameters that may be left
    out, with None for one that a quantity can do without. In `latex`, #1 is the first argument, and
    there is a template for each number of them. Every class also takes `of=` and `steps=`.
    """

    parameters: tuple[str, ...]
    kinds: tuple[str, ...]
    condition: str | Callable[..., Any]
    defaults: Mapping[str, str | None] = field(default_factory=dict)
    latex: Sequence[str] = ()

    @property
    def optional(self) -> int:
        return len(self.defaults)


class _Classes(dict[str, Any]):
    """Each class by its word. A built-in one is None until its module is first needed."""

    def __getitem__(self, word: str) -> PrivacyClass:
        if super().__getitem__(word) is None:
            import_module(f"{classes.__name__}.{word}")
        return super().__getitem__(word)

    def get(self, word: str, default: Any = None) -> Any:
        return self[word] if word in self else default  # noqa: SIM401

    def load_all(self) -> list[PrivacyClass]:
        return [self[word] for word in self]


_FILES = sorted(name for name in os.listdir(classes.__path__[0]) if not name.startswith(("_", ".")))
BUILT_IN_CLASSES = [name.removesuffix(".py") for name in _FILES]
CLASSES = _Classes(dict.fromkeys(BUILT_IN_CLASSES))


def define_class(name: str, parameters: Sequence[str] | Mapping[str, str], **details: Any) -> None:
    """As `verify.define_class`, for a class that is built in."""
    CLASSES[name] = class_of(name, parameters, **details)


def class_of(
    name: str,
    parameters: Sequence[str] | Mapping[str, str],
    *,
    between_rows: str | None = None,
    condition: str | None = None,
    **details: Any,
) -> PrivacyClass:
    """A class, by a relation about K or about any two of its rows, A and B.

    `parameters` lists the names, or maps each to its kind. `details` are those of `PrivacyClass`.
    """
    kinds = parameters if isinstance(parameters, Mapping) else dict.fromkeys(parameters, "number")
    measure, at_most, bound = (between_rows or "").partition("<=")
    text = f"between_rows({measure}, K) <= {bound}" if at_most else condition
    if not text or (between_rows and condition):
        raise InputError(
            f"The class '{name}' needs either between_rows='... <= ...', with the rows A and B on "
            "the left, or condition=, a relation about K. Give exactly one of the two."
        )
    if not isinstance(defaults := details.get("defaults", {}), Mapping):
        raise InputError(
            f"defaults = {defaults!r:.60} must map names to their values. Write, for example, "
            "defaults={'delta': '0'}."
        )
    return PrivacyClass(tuple(kinds), tuple(kinds.values()), text, **details)
