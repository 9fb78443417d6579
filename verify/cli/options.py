"""Options and output that several subcommands share."""

import argparse
import json
from typing import Any

from verify.cli import figures, outputs
from verify.engine.effort import Effort
from verify.errors import InputError
from verify.results.document import SUFFIXES, format_of
from verify.saving import write_text
from verify.terminal import visible

EXIT_CODES = {None: 0, "proved": 0, "supported": 0, "refuted": 1, "undecided": 3}
_ENTRIES_A_PROCESS = 25
_RESERVED = ("given", "seconds", "seed")


def add_hypotheses(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--given", action="append", default=[], metavar="HYPOTHESIS",
        help="a class such as 'ldp(eps, delta)' or a relation such as 'TV(P, Q) <= t'; repeatable",
    )  # fmt: skip
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE",
        help="fix a name to a number, a formula, an array or a file; repeatable",
    )  # fmt: skip
    parser.add_argument(
        "--seconds", type=float, default=Effort.seconds,
        help="time for each proof attempt and for the search (default: %(default)s)",
    )  # fmt: skip
    parser.add_argument("--seed", type=int, default=Effort.seed, help="for points and the search")


def add_using(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--using", action="append", default=[], metavar="CERTIFICATE",
        help="a proved statement of your own, which the proof may apply as a lemma; repeatable",
    )  # fmt: skip


def add_evidence(parser: argparse.ArgumentParser) -> None:
    outputs.add(parser, "--certificate", "save the evidence as JSON")
    add_proof(parser)
    figures.add_arguments(parser)


def add_proof(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--proof", action="store_true", help="show the evidence as a short proof")
    summary = "save that proof as Markdown (.md), LaTeX (.tex) or text (.txt)"
    outputs.add(parser, "--proof-file", summary, tuple(SUFFIXES))


def keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options of `add_hypotheses`, as keyword arguments of the Python functions."""
    figures.axes(arguments)  # a slip in --along is refused before the work
    values: dict[str, Any] = {}
    for assignment in arguments.set:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if not name or not value or name in values or name in (*_RESERVED, "using"):
            raise InputError(
                f"--set '{assignment}' must be NAME=VALUE, with each name set once and none called "
                f"{', '.join(_RESERVED)} or using. Write, for example, --set 'eps=log(6)'."
            )
        values[name] = value
    return values | {name: getattr(arguments, name) for name in _RESERVED}


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=1, allow_nan=False))


def show(result: Any, arguments: argparse.Namespace) -> None:
    """Print a result, after saving and adding what the options of `add_evidence` ask for."""
    if getattr(arguments, "certificate", None):
        result.save(arguments.certificate)
    if path := getattr(arguments, "proof_file", None):
        write_text(path, visible(result.proof(format_of(path))) + "\n")
    figures.save(result, arguments)
    extras = {"proof": result.proof()} if getattr(arguments, "proof", False) else {}
    if arguments.json:
        print_json(result.to_dict() | extras)
    else:
        print("\n\n".join([repr(result), *extras.values()]))


def add_jobs(parser: argparse.ArgumentParser, default: str | None = "1") -> None:
    parser.add_argument(
        "--jobs", default=default, metavar="N",
        help="processes to use, -1 for every core, or the address of a Dask scheduler",
    )  # fmt: skip


def add_catalogue(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--file", help="a TOML file of statements, in place of the catalogue")
    add_jobs(parser, default=None)


def jobs_for(arguments: argparse.Namespace, entries: int) -> int | str:
    """By default a process on each core, if each has enough entries to pay for its start."""
    if arguments.jobs or (worthwhile := entries // _ENTRIES_A_PROCESS) < 2:
        return arguments.jobs or 1
    from joblib import cpu_count

    return int(min(worthwhile, cpu_count()))
