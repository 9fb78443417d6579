"""The pairs of inputs of a factored mechanism, each as a small matrix with the same divergences.

The likelihood ratio is a sufficient statistic for a pair, so outputs that share one are merged.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from flint import fmpq

from verify.channel.mechanism import Mechanism
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.errors import InputError

MAX_PAIRS = 200  # that are unlike each other


def unlike_pairs(mechanism: Mechanism) -> Iterator[Mechanism]:
    law = FactoredPairs(mechanism.structure.law, None)
    count = len(law.classes.inputs)
    if count > MAX_PAIRS or not law.is_affordable(np.arange(count), patient=True):
        raise InputError(
            f"The mechanism has {count:,} unlike pairs of inputs. A class is audited on at most "
            f"{MAX_PAIRS}, each with few likelihood ratios. Audit fewer inputs, or (eps, delta)."
        )
    for k in range(count):
        masses: dict[fmpq, fmpq] = defaultdict(fmpq)
        for product, weight in law.branches(k).items():
            for p, q in law.exact(product).letters:
                masses[q / p] += weight * p
        second = [ratio * p for ratio, p in masses.items()]
        rows = [[*masses.values(), 0], [*second, 1 - sum(second)]]
        x, z = law.pair(k)
        if x != z or count == 1:  # an input is paired with itself in the class of equal rows
            yield Mechanism(rows, [mechanism.inputs[x], mechanism.inputs[z - (x == z)]])
