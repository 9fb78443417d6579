"""verify audit"""

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from verify.auditing.api import audit
from verify.auditing.matrix import MatrixAudit
from verify.cli import figures, options, outputs
from verify.cli.audited import keywords_of, subject_of
from verify.cli.options import EXIT_CODES
from verify.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "subject",
        help="a matrix in a file, 'module:callable(arguments)' that returns one, "
        "or a sampler 'module:function' with --inputs",
    )
    parser.add_argument("--eps", help="the claim to test: a number or a formula such as 'log(9)'")
    parser.add_argument("--delta", default="0", help="the claimed delta (default: 0)")
    parser.add_argument(
        "--against", metavar="CLASS",
        help="a class in place of --eps: 'rdp(2, 1/2)' to test it, or 'rdp(2, rho)' to measure it",
    )  # fmt: skip
    parser.add_argument(
        "--neighbours", "--neighbors", metavar="RELATION",
        help="all (the default), adjacent, hamming, or pairs as in '[(0, 1), (1, 2)]'",
    )  # fmt: skip
    _add_matrix_arguments(parser.add_argument_group("for a matrix"))
    _add_sampler_arguments(parser.add_argument_group("for a sampler"))


def _add_matrix_arguments(group: Any) -> None:
    group.add_argument("--c", help="measure PML for this floor on the prior; --eps then claims it")
    group.add_argument("--prior", metavar="FILE", help="the same for one prior, or '[0.7, 0.3]'")
    group.add_argument("--gamma", help="also measure eta_gamma")
    group.add_argument("--t", help="with --gamma, also measure F_gamma(t)")
    group.add_argument("--profile", action="store_true", help="show delta as a function of eps")
    group.add_argument("--tradeoff", action="store_true", help="show the trade-off curve")
    group.add_argument("--bounds", action="store_true", help="show every bound that applies")
    outputs.add(group, "--certificate", "save the evidence as JSON")
    figures.add_file(
        group, "--plot", "the privacy profile, the --tradeoff curve, or a black box's bound"
    )
    figures.add_file(group, "--heatmap", "the matrix")
    for name, part in (("--header", "row"), ("--index", "column")):
        summary = f"whether the file's first {part} is labels (default: as it looks)"
        group.add_argument(name, action=argparse.BooleanOptionalAction, help=summary)


def _add_sampler_arguments(group: Any) -> None:
    group.add_argument("--inputs", help="such as 0..3, a,b,c or '[(0, 1), (1, 0)]'")
    group.add_argument(
        "--queries", type=int, metavar="N",
        help="in place of --inputs, the usual neighbouring vectors of N query answers",
    )  # fmt: skip
    group.add_argument("--changed", choices=("all", "one"), help="of the queries (default: all)")
    group.add_argument(
        "--ideal", action="store_true", default=None,
        help="take floats as real numbers, and ignore what their low bits leak",
    )  # fmt: skip
    group.add_argument(
        "--batch", action="store_true", default=None,
        help="the sampler is called as sampler(x, n) and returns n outputs",
    )  # fmt: skip
    group.add_argument("--alpha", type=float, help="the false-alarm rate (default: 1e-6)")
    group.add_argument(
        "--eps-tolerance", metavar="FRACTION",
        help="support a claim once the draws show eps to within this part of it (default: 0.1)",
    )  # fmt: skip
    group.add_argument("--delta-tolerance", help="and delta to within this (default: 0.001)")
    group.add_argument("--confidence", help="with this confidence (default: 0.99)")
    group.add_argument("--samples", type=int, help="the most to draw")
    group.add_argument("--seed", type=int)
    group.add_argument("--project", metavar="MODULE:FUNCTION", help="applied to each output")
    group.add_argument(
        "--trace", action=argparse.BooleanOptionalAction,
        help="whether to follow a function of (x, rng) through all its branches",
    )  # fmt: skip
    group.add_argument(
        "--own-entropy", action="store_true", default=None,
        help="the sampler draws from the system, so --seed does not govern it",
    )  # fmt: skip
    options.add_jobs(group)


def run(arguments: argparse.Namespace) -> int:
    with _printing_to_stderr():
        result = audit(
            subject_of(arguments), arguments.eps, arguments.delta, **keywords_of(arguments)
        )
    extras = _extras(result, arguments)
    if arguments.plot:
        figures.draw(extras.get("tradeoff", result), arguments.plot)
    if arguments.heatmap:
        figures.draw(result.mechanism, arguments.heatmap)
    if arguments.certificate:
        result.save(arguments.certificate)
    if arguments.json:
        options.print_json(result.to_dict() | {name: x.to_dict() for name, x in extras.items()})
    else:
        text = result.report() if arguments.bounds else repr(result)
        print("\n\n".join([text, *map(repr, extras.values())]))
    return EXIT_CODES[result.verdict]


@contextlib.contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """What users' code prints, here or in a worker, is not the result."""
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(output, 1)
        os.close(output)


def _extras(result: Any, arguments: argparse.Namespace) -> dict[str, Any]:
    """The measures and curves that only an option asks for."""
    names = ("gamma", "t", "profile", "tradeoff", "bounds", "certificate", "plot", "heatmap")
    asked = [name for name in names if getattr(arguments, name)]
    if not asked or (arguments.against and asked == ["certificate"]):
        return {}
    if arguments.against:
        raise InputError(f"--{asked[0]} does not go with --against. Drop one of the two.")
    if not isinstance(result, MatrixAudit):
        if not (asked := [name for name in asked if name != "plot"]):
            return {}
        raise InputError(f"--{asked[0]} needs a matrix, and this is a sampler. Drop it.")
    if arguments.t and not arguments.gamma:
        raise InputError(f"--t {arguments.t} is for F_gamma(t). Give --gamma too.")
    makers = {
        "gamma": ("eta_gamma", lambda: result.mechanism.contraction(arguments.gamma)),
        "t": ("curve", lambda: result.mechanism.curve(arguments.gamma, arguments.t)),
        "profile": ("profile", result.profile),
        "tradeoff": ("tradeoff", result.tradeoff),
    }
    return {key: make() for name, (key, make) in makers.items() if name in asked}
