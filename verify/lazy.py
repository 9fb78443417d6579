"""Load names on first use, so that a command pays only for what it needs."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any


def loader(namespace: dict[str, Any], homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A package's `__getattr__`. Each name is in the submodule given for it, or is that module."""
    package = namespace["__name__"]

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module '{package}' has no attribute '{name}'")
        home = import_module(f"{package}.{homes[name]}")
        namespace[name] = home if homes[name] == name else getattr(home, name)
        return namespace[name]

    return load


def late(module: str, name: str) -> Callable[..., Any]:
    """A function whose module is loaded on its first call."""
    found = cache(lambda: getattr(import_module(module), name))
    return lambda *arguments: found()(*arguments)
