"""verify audit"""

import argparse
import ast
import contextlib
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from verify.auditing import subjects
from verify.auditing.api import audit
from verify.auditing.matrix import MatrixAudit
from verify.auditing.samplers.queries import neighbouring_queries
from verify.auditing.text import report
from verify.channel.grid import MAX_ROWS
from verify.channel.mechanism import Mechanism
from verify.cli import figures, options, outputs
from verify.engine.settings import is_file
from verify.errors import InputError
from verify.results.claim import EXIT_CODES

_PASSED_ON: tuple[str, ...] = ("against", "c", "alpha", "samples", "seed", "trace", "own_entropy")
_PASSED_ON += ("eps_tolerance", "delta_tolerance", "confidence", "batch", "ideal")
_RANGE = re.compile(r"(-?\d{1,18})\.\.(-?\d{1,18})|range\((?:(-?\d{1,18}), *)?(\d{1,18})\)")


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
        result = audit(_subject(arguments), arguments.eps, arguments.delta, **_options(arguments))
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
        text = report(result, None) if arguments.bounds else repr(result)
        print("\n\n".join([text, *map(repr, extras.values())]))
    return EXIT_CODES[result.verdict] if result.verdict else 0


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


def _subject(arguments: argparse.Namespace) -> Any:
    if subjects.is_reference(arguments.subject):
        return arguments.subject
    if arguments.subject.endswith(".py"):
        raise InputError(
            f"'{arguments.subject}' is code, so a function in it must be named. "
            f"Write {arguments.subject}:NAME."
        )
    if arguments.subject.lstrip().startswith("[") and not is_file(arguments.subject):
        return _rows(arguments.subject)
    return Mechanism.load(arguments.subject, header=arguments.header, index=arguments.index)


def _rows(text: str) -> list[list[str]]:
    """A matrix typed as [[3/4, 1/4], [1/4, 3/4]]."""
    row = r"\[([^\[\]]*)\]"
    if re.sub(row, "", text.strip()[1:]).strip(", \n") != "]":
        raise InputError(f"'{text[:60]}' must be rows in brackets, as in '[[1, 0], [1/2, 1/2]]'.")
    return [cells.split(",") for cells in re.findall(row, text)]


def _options(arguments: argparse.Namespace) -> dict[str, Any]:
    found = {name: getattr(arguments, name) for name in _PASSED_ON}
    prior, relation = arguments.prior, arguments.neighbours
    found |= {
        "prior": prior.strip("[]").split(",") if prior and prior.startswith("[") else prior,
        "neighbours": relation if not relation or relation.isalpha() else _literal(relation),
        "inputs": None if arguments.inputs is None else _inputs(arguments.inputs),
        "project": arguments.project and subjects.resolve(arguments.project),
        "jobs": None if arguments.jobs == "1" else arguments.jobs,
    }
    return {name: value for name, value in found.items() if value is not None} | _queries(arguments)


def _queries(arguments: argparse.Namespace) -> dict[str, Any]:
    if arguments.queries is None:
        if arguments.changed:
            raise InputError(f"--changed {arguments.changed} is about queries. Give --queries too.")
        return {}
    if arguments.inputs or arguments.neighbours:
        raise InputError("--queries chooses the inputs and neighbours. Drop those options, or it.")
    return neighbouring_queries(arguments.queries, arguments.changed or "all")


def _literal(text: str) -> Any:
    """A Python literal, or else the text itself."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text.strip()


def _inputs(text: str) -> list[Any]:
    if match := _RANGE.fullmatch(text.strip()):
        first, last, start, stop = match.groups()
        span = range(int(first), int(last) + 1) if last else range(int(start or 0), int(stop))
        if len(span) > MAX_ROWS:
            raise InputError(f"--inputs {text} has more than the limit of {MAX_ROWS}. Use fewer.")
        return list(span)
    if isinstance(found := _literal(text), list | tuple):
        return list(found)
    if "," not in text:
        raise InputError(f"--inputs {text} must list the inputs, as in 0..3 or a,b,c. Change it.")
    return [_literal(word) for word in text.split(",")]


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
