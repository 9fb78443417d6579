"""Read what `verify audit` is to audit, and its options, from the words that were typed."""

import argparse
import ast
import os
import re
from typing import Any

from verify.auditing import subjects
from verify.auditing.samplers.queries import neighbouring_queries
from verify.channel.grid import MAX_ROWS
from verify.channel.mechanism import Mechanism
from verify.engine.settings import is_file
from verify.errors import InputError

_PASSED_ON: tuple[str, ...] = ("against", "c", "alpha", "samples", "seed", "trace", "own_entropy")
_PASSED_ON += ("eps_tolerance", "delta_tolerance", "confidence", "batch", "ideal")
_RANGE = re.compile(r"(-?\d{1,18})\.\.(-?\d{1,18})|range\((?:(-?\d{1,18}), *)?(\d{1,18})\)")


def subject_of(arguments: argparse.Namespace) -> Any:
    if subjects.is_reference(arguments.subject):
        return arguments.subject
    if arguments.subject.endswith(".py"):
        raise InputError(
            f"'{arguments.subject}' is code, so a function in it must be named. "
            f"Write {arguments.subject}:NAME."
        )
    if arguments.subject.lstrip().startswith("[") and not is_file(arguments.subject):
        return _rows(arguments.subject)
    if (arguments.inputs or arguments.queries) and not os.path.exists(arguments.subject):
        raise InputError(
            f"'{arguments.subject:.60}' is no file, and does not name a function. "
            "Write a function as module:name or as path/to/file.py:name."
        )
    return Mechanism.load(arguments.subject, header=arguments.header, index=arguments.index)


def _rows(text: str) -> list[list[str]]:
    """A matrix typed as [[3/4, 1/4], [1/4, 3/4]]."""
    row = r"\[([^\[\]]*)\]"
    if re.sub(row, "", text.strip()[1:]).strip(", \n") != "]":
        raise InputError(f"'{text[:60]}' must be rows in brackets, as in '[[1, 0], [1/2, 1/2]]'.")
    return [cells.split(",") for cells in re.findall(row, text)]


def keywords_of(arguments: argparse.Namespace) -> dict[str, Any]:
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
