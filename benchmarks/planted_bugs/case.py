"""A case is a function of `bug` that builds a sampler, with the claim that is made for it."""

from collections.abc import Callable
from typing import NamedTuple

import verify


class Case(NamedTuple):
    build: Callable
    claim: dict

    def audit(self, bug, **options):
        """What `assert_private` decides on."""
        return verify.audit(self.build(bug), **self.claim, **options)


CASES = {}


def planted(**claim):
    def register(build):
        CASES[build.__name__] = Case(build, claim)
        return build

    return register
