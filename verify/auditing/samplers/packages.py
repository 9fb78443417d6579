"""Whose code a function is."""

import sys
from typing import Any

# Their functions keep no state that matters, but for random generators, which are watched apart.
TRUSTED = sys.stdlib_module_names | {"flint", "numpy", "pandas", "scipy", "verify"}


def package(name: Any) -> str:
    return str(name).partition(".")[0]


def is_users(space: dict[str, Any]) -> bool:
    """Whether these globals are no trusted module's. A user's file may share the name of one."""
    name = space.get("__name__", "")
    is_loaded = getattr(sys.modules.get(name), "__dict__", None) is space
    return package(name) not in TRUSTED or not is_loaded
