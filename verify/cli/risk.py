"""verify risk"""

import argparse
import inspect
from typing import Any

from verify import applications
from verify.cli import options
from verify.engine.settings import is_file
from verify.errors import InputError

_PROBLEMS = {
    "mean": ("mean_risk", "estimate the mean of data in [-1, 1] (the default)"),
    "two-point": ("two_point_risk", "Le Cam's bound for P against Q"),
    "testing": ("error_exponent", "the type II error exponent for P against Q"),
    "bayes": ("bayes_risk", "two bounds on the Bayes risk for a coin's bias"),
    "product": ("many_users", "the contraction and the optimal composition of many mechanisms"),
}
_OPTIONS = {
    "eps": "the privacy level of each report",
    "delta": "for (eps, delta)-LDP (default: 0)",
    "c": "for (eps, c)-PML, in place of delta",
    "users": "the number of users (not for testing)",
    "target": "a risk to reach: find how many users it needs (mean, two-point)",
    "inputs": "the number of values that the data take, under PML (mean)",
    "P": "the first distribution, as in 0.7,0.3 or a file (two-point, testing)",
    "Q": "the second distribution (two-point, testing)",
    "separation": "the distance between the parameters of P and Q (two-point; default: 1)",
    "total_eps": "the level at which to give the composed delta (product; default: eps)",
}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-").lower()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "problem", nargs="?", default="mean", choices=_PROBLEMS, metavar="PROBLEM",
        help="; ".join(f"{name}: {text}" for name, (_, text) in _PROBLEMS.items()),
    )  # fmt: skip
    for name, text in _OPTIONS.items():
        kind = _distribution if name in ("P", "Q") else str
        parser.add_argument(_flag(name), dest=name, type=kind, metavar="X", help=text)


def _distribution(text: str) -> Any:
    return text if is_file(text) or "," not in text else text.strip().strip("[]").split(",")


def run(arguments: argparse.Namespace) -> int:
    function = getattr(applications, _PROBLEMS[arguments.problem][0])
    taken = inspect.signature(function).parameters
    given = {name: x for name in _OPTIONS if (x := getattr(arguments, name)) is not None}
    command = f"`verify risk {arguments.problem}`"
    if unused := [name for name in given if name not in taken]:
        known = ", ".join(map(_flag, taken))
        raise InputError(f"{command} does not take {_flag(unused[0])}. Its options are: {known}.")
    if missing := [name for name, x in taken.items() if x.default is x.empty and name not in given]:
        raise InputError(
            f"{command} needs {' and '.join(map(_flag, missing))}. Add what is missing."
        )
    options.show(function(**given), arguments)
    return 0
