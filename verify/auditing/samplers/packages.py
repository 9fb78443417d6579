"""Whose code a function is."""

import os
import sys
from typing import Any

# Their functions keep no state that matters, but for random generators, which are watched apart.
TRUSTED = sys.stdlib_module_names | {"flint", "numpy", "pandas", "scipy", "verify"}
_STANDARD = os.path.dirname(os.__file__)


def package(name: Any) -> str:
    return str(name).partition(".")[0]


def is_trusted(name: Any) -> bool:
    """A user's file may share its name with a module of the standard library."""
    if (home := package(name)) not in sys.stdlib_module_names:
        return home in TRUSTED
    file = getattr(sys.modules.get(home), "__file__", None) or ""
    return not file.endswith(".py") or file.startswith(_STANDARD)


def is_users(space: dict[str, Any]) -> bool:
    """Whether these globals are no trusted module's."""
    name = space.get("__name__", "")
    is_loaded = getattr(sys.modules.get(name), "__dict__", None) is space
    return not is_trusted(name) or not is_loaded
