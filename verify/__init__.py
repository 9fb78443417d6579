"""Prove, refute and measure statements about private mechanisms, with exact certificates."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from verify.errors import InputError

__version__ = "0.1.0"

# Each public name is loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "Mechanism": "verify.channel.mechanism",
    "THEOREMS": "verify.theorems.catalogue",
    "applications": "verify.applications",
    "audit": "verify.auditing.api",
    "check": "verify.engine.api",
    "constraints": "verify.designing.convex",
    "derive": "verify.deriving.api",
    "design": "verify.designing.api",
    "exp_below": "verify.channel.entries",
    "fraction": "verify.channel.entries",
    "make_private": "verify.designing.convex",
    "plot": "verify.report.plots",
    "recheck": "verify.rechecking",
    "run_theorems": "verify.theorems.run",
    "strategies": "verify.strategies",
    "sweep": "verify.engine.sweeps",
    "testing": "verify.testing",
    "trace": "verify.auditing.samplers.traced",
    "typeset": "verify.report.notebook",
    "worst_case": "verify.engine.api",
}

__all__ = ["InputError", *_HOMES]  # noqa: PLE0604

if TYPE_CHECKING:
    from verify import applications as applications
    from verify import strategies as strategies
    from verify import testing as testing
    from verify.auditing.api import audit as audit
    from verify.auditing.samplers.traced import trace as trace
    from verify.channel.entries import exp_below as exp_below
    from verify.channel.entries import fraction as fraction
    from verify.channel.mechanism import Mechanism as Mechanism
    from verify.deriving.api import derive as derive
    from verify.designing.api import design as design
    from verify.designing.convex import constraints as constraints
    from verify.designing.convex import make_private as make_private
    from verify.engine.api import check as check
    from verify.engine.api import worst_case as worst_case
    from verify.engine.sweeps import sweep as sweep
    from verify.rechecking import recheck as recheck
    from verify.report.notebook import typeset as typeset
    from verify.report.plots import plot as plot
    from verify.theorems.catalogue import THEOREMS as THEOREMS
    from verify.theorems.run import run_theorems as run_theorems


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'verify' has no attribute '{name}'")
    home = import_module(_HOMES[name])
    globals()[name] = home if home.__name__ == f"verify.{name}" else getattr(home, name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
