"""One coordinate of a composite's output, chosen at random, as a mechanism of its own.

Its matrix is small even where the composite's is not. An unbiased estimate from it stays unbiased
when it is averaged over all the coordinates of every report.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from verify.channel.composite import Independent, Structure, Whole
from verify.channel.labels import factorised
from verify.errors import InputError
from verify.model.matrices.entries import Floats, Indices

_MOST_ENTRIES = 1 << 24


def pooled_matrix(structure: Structure) -> Floats:
    if structure.inputs * _width(structure) > _MOST_ENTRIES:
        raise InputError(
            f"The {structure.inputs} inputs and the {_width(structure)} values of the coordinates "
            f"make over {_MOST_ENTRIES} entries, too many to estimate from. Use fewer factors."
        )
    return _rows(structure, np.arange(structure.inputs))


def _width(structure: Structure) -> int:
    return structure.size if isinstance(structure, Whole) else sum(map(_width, structure.parts))


def _rows(structure: Structure, rows: Indices) -> Floats:
    if isinstance(structure, Whole):
        return structure.table.floats[rows]
    parts = list(map(_rows, structure.parts, structure.codes[:, rows]))
    if isinstance(structure, Independent):
        return np.hstack(parts) / len(parts)
    return np.hstack(list(map(np.multiply, structure.choice.table.floats[0], parts)))


def pooled_counts(structure: Structure, reports: Sequence[Any], counts: Floats) -> Floats:
    """How often each column of the pooled matrix is seen. Raises LookupError for no output."""
    if not reports:
        return np.zeros(_width(structure))
    if isinstance(structure, Whole):
        labels, places = factorised(reports)
        columns = np.array(list(map(structure.column, labels)))
        return np.bincount(columns[places], counts, structure.size).astype(float)
    length = len(structure.parts) if isinstance(structure, Independent) else 2
    for report in reports:
        if not isinstance(report, tuple) or len(report) != length:
            raise LookupError(report)
    if isinstance(structure, Independent):
        own = zip(structure.parts, zip(*reports, strict=True), strict=True)
        return np.hstack([pooled_counts(part, ys, counts) for part, ys in own]) / length
    chosen: dict[Hashable, list[int]] = defaultdict(list)
    for i, (key, _) in enumerate(reports):
        chosen[structure.choice.column(key)].append(i)
    return np.hstack(
        [
            pooled_counts(part, [reports[i][1] for i in chosen[j]], counts[chosen[j]])
            for j, part in enumerate(structure.parts)
        ]
    )
