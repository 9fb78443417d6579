"""Prove, refute and measure statements about private mechanisms, with exact certificates."""

from typing import TYPE_CHECKING

from verify.errors import InputError
from verify.lazy import loader

__version__ = "0.1.0"

_HOMES = {
    "Mechanism": "channel.mechanism",
    "THEOREMS": "theorems.catalogue",
    "applications": "applications",
    "audit": "auditing.api",
    "check": "engine.api",
    "constraints": "engine.design.convex",
    "define_class": "language.own_words",
    "define_divergence": "language.own_words",
    "derive": "engine.derive.api",
    "design": "engine.design.api",
    "exp_below": "channel.entries",
    "fraction": "channel.entries",
    "make_private": "engine.design.convex",
    "plot": "report.plots",
    "recheck": "rechecking",
    "run_theorems": "theorems.run",
    "strategies": "strategies",
    "sweep": "engine.sweeps",
    "testing": "testing",
    "trace": "auditing.samplers.traced",
    "typeset": "report.notebook",
    "worst_case": "engine.api",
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
    from verify.engine.api import check as check
    from verify.engine.api import worst_case as worst_case
    from verify.engine.derive.api import derive as derive
    from verify.engine.design.api import design as design
    from verify.engine.design.convex import constraints as constraints
    from verify.engine.design.convex import make_private as make_private
    from verify.engine.sweeps import sweep as sweep
    from verify.language.own_words import define_class as define_class
    from verify.language.own_words import define_divergence as define_divergence
    from verify.rechecking import recheck as recheck
    from verify.report.notebook import typeset as typeset
    from verify.report.plots import plot as plot
    from verify.theorems.catalogue import THEOREMS as THEOREMS
    from verify.theorems.run import run_theorems as run_theorems
else:
    __getattr__, __dir__ = loader(globals(), _HOMES), __all__.copy
