"""What is claimed of one mechanism, read exactly, with the measures that the claim is about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import fmpq

from verify.arithmetic import Number
from verify.channel.entries import exponential, parameter
from verify.channel.files import Distribution
from verify.channel.mechanism import Mechanism
from verify.channel.neighbours import neighbour_pairs
from verify.channel.numerals import is_long
from verify.channel.parameters import check_prior, leakage, prior_floor
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.checker.audits.leakage import Leakage
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.checker.audits.verdicts import ClaimedLevels
from verify.errors import InputError
from verify.model.matrices.entries import Indices


@dataclass(frozen=True, eq=False)
class PrivacyClaim:
    """`eps` is None when the mechanism is only to be measured."""

    mechanism: Mechanism
    eps: Number | None
    delta: Number
    pairs: Indices | None
    c: Number | None
    prior: Distribution | None
    rounded: frozenset[str]  # the arguments that were floats of 15 digits or more
    written: dict[str, str]
    real_law: Any = None  # of outputs that are real numbers; the mechanism then has only labels

    @property
    def is_pml(self) -> bool:
        return self.c is not None or self.prior is not None

    @cached_property
    def levels(self) -> ClaimedLevels:
        return ClaimedLevels(fmpq(0) if self.eps is None else self.eps, self.delta, self.rounded)

    @property
    def text(self) -> str:
        eps = self.written["eps"]
        if self.is_pml:
            floor = self.written.get("c")
            return f"pml({eps}, {floor})" if floor else f"PML at most {eps} under the prior"
        among = "" if self.pairs is None else " between neighbours"
        return f"ldp({eps}, {self.written['delta']}){among}"

    @property
    def law(self) -> Any:
        """What the checker compares."""
        return self.real_law or self.leakage or self.neighbours

    @cached_property
    def neighbours(self) -> MatrixPairs | FactoredPairs:
        return self.mechanism.between(self.pairs)

    @cached_property
    def leakage(self) -> Leakage | None:
        if not self.is_pml:
            return None
        return leakage(self.mechanism.table, self.mechanism.inputs, self.c, self.prior)


def read_privacy_claim(
    mechanism: Mechanism,
    eps: Any,
    delta: Any,
    neighbours: Any = None,
    c: Any = None,
    prior: Any = None,
) -> PrivacyClaim:
    given = {"eps": eps, "delta": 0 if delta is None else delta, "c": c}
    if eps is not None:
        exponential(eps)
    claim = PrivacyClaim(
        mechanism,
        None if eps is None else parameter("eps", eps),
        parameter("delta", given["delta"], high=1),
        neighbour_pairs(neighbours, mechanism.inputs),
        None if c is None else prior_floor(c, len(mechanism)),
        None if prior is None else check_prior(prior, mechanism.inputs),
        frozenset(k for k, value in given.items() if isinstance(value, float) and is_long(value)),
        {k: str(value).strip() for k, value in given.items() if value is not None},
    )
    if claim.is_pml and (
        claim.delta != 0 or claim.pairs is not None or (c is not None and prior is not None)
    ):
        raise InputError(
            "PML is for a floor c or for one prior, with no delta and no neighbour relation. "
            "Drop the others, or audit the two claims separately."
        )
    return claim
