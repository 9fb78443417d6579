"""The structural lemmas, which a proof by chaining may apply to any objects.

Each is a family of statements in the claim language. X, Y, U and V are distributions, and M and N
mechanisms. A form is a claim, followed by its hypotheses after semicolons. The proofs:

* Data processing. Each divergence here is an increasing function of a sum of convex, homogeneous
  terms, or a limit of such, and a mechanism only splits letters in proportion and merges them. The
  rows of M @ N are outputs of N, on the rows of M. A column of M @ N is a nonnegative combination
  of columns of M, and averages a column of N, which gives leakage.
  PML and LIP are linear conditions on each column, and the range is the largest log of a cross
  ratio K(y|x) K(z|w)/(K(z|x) K(y|w)), which no combination of rows or of columns raises.
  To drop one part of a product, or of a joint release, is to process it.
* Joint convexity. The terms are convex, so the sums are. An output is a mixture of rows, so a
  divergence of outputs is at most the largest between two rows. A bound on any other
  divergence here is a set of bounds on such sums, so mixing keeps it. Not so a bound on the range.
  Entropy is a sum of concave terms, and MI is H(output) less a mean that is linear in the prior.
* Coefficients. Each is by definition the least factor by which every pair contracts, so those of a
  cascade multiply. A point mass is at chi2 = 1 from an even mixture with another, and their
  outputs are rows.
* Products. The log-likelihood ratio of a product is a sum of independent terms. For TV, couple each
  factor as closely as can be: the products agree whenever all the factors do. Two rows of
  joint(M, N), or of product(M, N), are products of two rows of M and of two rows of N. zCDP is a
  supremum of divergences that add. A pair is a post-processing of the Gaussian pair at its GDP, and
  two such pairs side by side are one, whose means are the hypotenuse apart. The largest and the
  least entry of a column of product(M, N) are products, and joint(M, N) keeps some of its rows.
  eta_KL is the least c with I(W; Y) <= c I(W; X) whenever W is seen only through the input X. Given
  M's output Y, N's output Z adds I(W; Z | Y) <= eta_KL(N) (I(W; X) - I(W; Y)), which is its law.
* A dominated part. Under eta(h, M) <= d, the quaternary pair may stand for two rows of M, as in
  `composition`. With l = (1 - d)/(1 + h), its letters (d, 0), (h l, l) and (l, h l) add d,
  h l E_(g/h) and l E_(g h) of two rows A and B of N. And E_x(A, B) = 1 - x + x E_(1/x)(B, A).
* Orders. A hockey stick falls as its slope rises, and so does a smooth max divergence with delta.
* Inverses. Dmax(X, Y, d) <= r and E(exp(r), X, Y) <= d both say X(S) <= exp(r) Y(S) + d for all S.
* Information. MI is the least, over distributions R of the output, of the mean of KL(row, R). With
  R the mean row of N, which is 1/N of a row and the rest a mixture of others, convexity gives the
  form with `inputs`. Independent outputs have H(Y, Z) <= H(Y) + H(Z) and additive H(. | X). JS is
  the information about a fair choice between the two distributions.
  By Bayes' rule MI is also the mean over the outputs of KL(posterior, prior).
"""

from collections.abc import Iterator
from typing import NamedTuple


class Lemma(NamedTuple):
    summary: str
    forms: tuple[str, ...]


_CONTRACTING = {
    "TV({}, {})": "eta_TV({})",
    "E(g, {}, {})": "eta(g, {})",
    "KL({}, {})": "eta_KL({})",
}
_CONTRACTING |= dict.fromkeys(("chi2({}, {})", "H2({}, {})", "JS({}, {})"), "eta_KL({})")
_F_DIVERGENCES = tuple(_CONTRACTING)
_QUASI_CONVEX = (
    "Renyi(a, {}, {})",
    "Dmax({}, {})",
    "Dmax({}, {}, d)",
    "zCDP({}, {})",
    "GDP({}, {})",
)
_DIVERGENCES = (*_F_DIVERGENCES, *_QUASI_CONVEX)
_RANGE = "between_rows(Dmax(A, B) + Dmax(B, A), {})"
_LIP = "against_prior(max(Dmax(A, B), Dmax(B, A)), X, {})"
_OF_COLUMNS = ("leakage({})", "PML(t, {})", "prior_PML(X, {})", _LIP, "eta_neighbours(g, {})")
_COEFFICIENTS = ("eta_TV({})", "eta(g, {})", "eta_KL({})", "eta_chi2({})", "eta_H2({})")


class _Law(NamedTuple):
    """How a measure of a product follows from its values on two factors, or on n equal ones."""

    relation: str
    of_two: str
    of_copies: str


_ADDS = _Law("==", "{} + {}", "n*{}")
_ON_PRODUCTS = {
    **dict.fromkeys(("KL({}, {})", "Renyi(a, {}, {})", "Dmax({}, {})"), _ADDS),
    "chi2({}, {})": _Law("==", "(1 + {})*(1 + {}) - 1", "(1 + {})^n - 1"),
    "H2({}, {})": _Law("==", "2 - 2*(1 - {}/2)*(1 - {}/2)", "2 - 2*(1 - {}/2)^n"),
    "TV({}, {})": _Law("<=", "1 - (1 - {})*(1 - {})", "1 - (1 - {})^n"),
    **dict.fromkeys(("JS({}, {})", "zCDP({}, {})"), _ADDS._replace(relation="<=")),
    "GDP({}, {})": _Law("<=", "sqrt({}^2 + {}^2)", "sqrt(n)*{}"),
}


def _rows(divergence: str) -> str:
    return f"between_rows({divergence.format('A', 'B')}, {{}})"


def _data_processing() -> Iterator[str]:
    for d in _DIVERGENCES:
        yield f"{d.format('X @ M', 'Y @ M')} <= {d.format('X', 'Y')}"
    for measure in (*map(_rows, _DIVERGENCES), _RANGE):
        yield from (f"{measure.format('M @ N')} <= {measure.format(part)}" for part in "MN")
    yield from (f"{measure.format('M @ N')} <= {measure.format('M')}" for measure in _OF_COLUMNS)
    yield "leakage(M @ N) <= leakage(N)"
    yield "MI(X, M @ N) <= MI(X @ M, N)"
    for first, second in (("X", "Y"), ("U", "V")):
        whole = "product(X, U)", "product(Y, V)"
        yield from (f"{d.format(first, second)} <= {d.format(*whole)}" for d in _DIVERGENCES)
    outputs = (d.format("X @ {0}", "Y @ {0}") for d in _DIVERGENCES)
    for measure in (*outputs, *map(_rows, _DIVERGENCES), _RANGE, *_OF_COLUMNS):
        yield from (f"{measure.format(part)} <= {measure.format('joint(M, N)')}" for part in "MN")


def _convexity() -> Iterator[str]:
    for d in _DIVERGENCES:
        yield f"{d.format('X @ M', 'Y @ M')} <= {_rows(d).format('M')}"
    mixed, other = "v*X + w*U", "v*Y + w*V"
    for d in _F_DIVERGENCES:
        first = f"v*{d.format('X', 'Y')}"
        yield f"{d.format(mixed, other)} <= {first} + w*{d.format('U', 'V')}"
        yield f"{d.format(mixed, 'Y')} <= {first} + w*{d.format('U', 'Y')}"
        yield f"{d.format('X', other)} <= {first} + w*{d.format('X', 'V')}"
        yield f"{d.format('X', 'X')} <= 0"
    for measure in (*map(_rows, _F_DIVERGENCES), "eta_KL({})", "MI(X, {})"):
        yield f"{measure.format('v*M + w*N')} <= v*{measure.format('M')} + w*{measure.format('N')}"
    for d in _QUASI_CONVEX:
        yield f"{d.format(mixed, other)} <= max({d.format('X', 'Y')}, {d.format('U', 'V')})"
    for measure in (*map(_rows, _QUASI_CONVEX), *_OF_COLUMNS):
        yield f"{measure.format('v*M + w*N')} <= max({measure.format('M')}, {measure.format('N')})"
    yield "v*doeblin(M) + w*doeblin(N) <= doeblin(v*M + w*N)"
    for concave in ("entropy({})", "MI({}, M)", "minp({})"):
        yield f"v*{concave.format('X')} + w*{concave.format('U')} <= {concave.format(mixed)}"


def _coefficients() -> Iterator[str]:
    for d, eta in _CONTRACTING.items():
        yield f"{d.format('X @ M', 'Y @ M')} <= {eta.format('M')}*{d.format('X', 'Y')}"
    for eta in _COEFFICIENTS:
        yield f"{eta.format('M @ N')} <= {eta.format('M')}*{eta.format('N')}"
    yield "between_rows(chi2(A, A/2 + B/2), M) <= eta_KL(M)"
    yield from ("eta_chi2(M) == eta_KL(M)", "eta_H2(M) == eta_KL(M)")


def _products() -> Iterator[str]:
    for d, law in _ON_PRODUCTS.items():
        first, second = d.format("X", "Y"), d.format("U", "V")
        two, copies = law.of_two.format(first, second), law.of_copies.format(first)
        yield f"{d.format('product(X, U)', 'product(Y, V)')} {law.relation} {two}"
        yield f"{d.format('product(X, times=n)', 'product(Y, times=n)')} {law.relation} {copies}"
        yield from () if d.startswith("TV") else _of_combined_mechanisms(_rows(d), law)
    yield from _of_combined_mechanisms(_RANGE, _ADDS)
    yield from _of_combined_mechanisms("eta_KL({})", _ON_PRODUCTS["TV({}, {})"])
    yield from _of_combined_mechanisms("leakage({})", _ADDS, "<=", "==")
    yield from _of_combined_mechanisms("doeblin({})", _Law("==", "{}*{}", "{}^n"), ">=", "==")
    yield from (
        "MI(product(X, U), product(M, N)) == MI(X, M) + MI(U, N)",
        "MI(product(X, times=n), product(M, times=n)) == n*MI(X, M)",
        "entropy(product(X, U)) == entropy(X) + entropy(U)",
        "entropy(product(X, times=n)) == n*entropy(X)",
        "MI(X, joint(M, N)) <= MI(X, M) + MI(X, N)",
        "MI(X, joint(M, times=n)) <= n*MI(X, M)",
    )


def _inverses() -> Iterator[str]:
    for delta, dmax in (("0", "Dmax({}, {})"), ("d", "Dmax({}, {}, d)")):
        for one, other in (
            (f"eta(exp(r), M) <= {delta}", f"{_rows(dmax).format('M')} <= r"),
            (f"E(exp(r), X, Y) <= {delta}", f"{dmax.format('X', 'Y')} <= r"),
        ):
            yield from (f"{one}; {other}", f"{other}; {one}")


def _of_combined_mechanisms(
    measure: str, law: _Law, on_joint: str = "<=", on_product: str = "<="
) -> Iterator[str]:
    first, second = measure.format("M"), measure.format("N")
    for word, relation in (("joint", on_joint), ("product", on_product)):
        yield f"{measure.format(f'{word}(M, N)')} {relation} {law.of_two.format(first, second)}"
        yield f"{measure.format(f'{word}(M, times=n)')} {relation} {law.of_copies.format(first)}"


STRUCTURAL_LEMMAS = {
    "data-processing": Lemma(
        "Processing by a mechanism raises no divergence, leakage or information.",
        tuple(_data_processing()),
    ),
    "joint-convexity": Lemma(
        "An f-divergence is convex in its two arguments together, so mixing keeps a bound on any "
        "divergence, and an output is a mixture of the mechanism's rows. Entropy, information and "
        "the least mass are concave in the distribution.",
        tuple(_convexity()),
    ),
    "coefficient": Lemma(
        "A contraction coefficient is the least factor by which a mechanism shrinks the divergence "
        "of every pair. Those of KL, chi2, H2 and JS are one number.",
        tuple(_coefficients()),
    ),
    "products": Lemma(
        "On independent draws KL and the Renyi divergences add, 1 + chi2 and 1 - H2/2 multiply, "
        "1 - TV is at least the product, and Gaussian shifts add in squares. The rows of a "
        "composition are such products, and its 1 - eta_KL is at least the product of its parts'.",
        tuple(_products()),
    ),
    "dominated-part": Lemma(
        "Two rows of an (eps, delta)-LDP mechanism are a post-processing of the quaternary pair. "
        "With that pair as one part of a composition, a hockey-stick divergence is a sum over its "
        "letters, each with a hockey-stick divergence of the other part.",
        tuple(
            f"eta(g, {whole}) <= d + (1 - d)*(max(h - g, 0) + min(g, h)*eta(max(g/h, h/g), N) + "
            "eta(g*h, N))/(1 + h); eta(h, M) <= d; d <= 1"
            for whole in ("joint(M, N)", "joint(N, M)", "product(M, N)", "product(N, M)")
        ),
    ),
    "slopes": Lemma(
        "A hockey-stick divergence falls as its slope rises.",
        tuple(
            f"{measure.format(slope.format('g'))} <= {measure.format(slope.format('h'))}; h <= g"
            for slope in ("{}", "exp({})")
            for measure in ("E({}, X, Y)", "eta({}, M)")
        ),
    ),
    "inverses": Lemma(
        "The max divergence with a slack delta is the least eps at which the hockey-stick "
        "divergence of slope e^eps is at most delta.",
        tuple(_inverses()),
    ),
    "mean-of-posteriors": Lemma(
        "Mutual information is the mean, over the outputs, of the KL divergence from the posterior "
        "A to the prior B.",
        ("MI(X, M) <= against_prior(KL(A, B), X, M)",),
    ),
    "information-radius": Lemma(
        "Mutual information is at most the largest KL divergence from a row to any one "
        "distribution of the output, such as the mean row. From the column maxima over their "
        "sum, no row is further than the leakage.",
        ("MI(X, M) <= between_rows(KL(A, A/inputs + (1 - 1/inputs)*B), M)",),
    ),
}
# It has no forms: `checker.chaining.means` applies it to other rules.
MEAN_OVER_INPUTS = {
    "mean-over-inputs": "Draw a point mass from the prior. By definition, the mean of its KL "
    "divergence to the prior is the entropy, and after a mechanism it is the mutual information, "
    "which is also the output's entropy less the row's. The mean of its chi2 counts the letters, "
    "less 1. An inequality that is linear in those quantities holds of their means."
}
