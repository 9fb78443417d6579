"""Catalogue entries outside the claim language: a bound against an independently computed truth."""

from typing import Any

from verify.applications.balls import precise
from verify.applications.checks import descent, estimation, kernels, stated
from verify.applications.checks.trials import CheckResult, judged
from verify.errors import InputError

CHECKS = kernels.CHECKS | estimation.CHECKS | descent.CHECKS | stated.CHECKS


@precise
def run_check(name: str, bound: Any = None) -> CheckResult:
    """Run a named check. `bound` replaces `CHECKS[name].bound`, and takes the same arguments."""
    if name not in CHECKS:
        raise InputError(f"There is no check '{name}'. The checks are: {', '.join(CHECKS)}.")
    check = CHECKS[name]
    return judged(check, list(check.trials(bound or check.bound)))
