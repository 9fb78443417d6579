"""Products of large rational matrices in integers, as a sum of fractions needs a gcd per term."""

from flint import fmpq, fmpq_mat, fmpz_mat

from verify.deadline import checkpoint
from verify.model.divergences import Matrix


def multiplied(first: Matrix, second: Matrix) -> Matrix:
    """Each row of the second matrix hands its denominator to the first."""
    tops, scales = zip(*(fmpq_mat([row]).numer_denom() for row in second), strict=True)
    whole, rows = fmpz_mat([top.entries() for top in tops]), []
    for row in first:
        checkpoint()
        scaled = [x / scale for x, scale in zip(row, scales, strict=True)]
        top, bottom = fmpq_mat([scaled]).numer_denom()
        rows.append(tuple(fmpq(n, bottom) for n in (top * whole).entries()))
    return tuple(rows)
