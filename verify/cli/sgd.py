"""verify sgd"""

import argparse

from verify.applications.descent.api import sgd
from verify.cli import options

_REQUIRED = {
    "steps": "the number of steps, each of which reads one new record",
    "lipschitz": "a bound on the norm of every gradient",
    "diameter": "of the convex set onto which each iterate is projected",
    "step_size": "eta, at the first step",
}
_TWO_OF = {
    "sigma": "the deviation of the noise on a gradient, so a step has noise eta * sigma",
    "eps": "the privacy level",
    "delta": "the target, when eps or sigma is to be found",
}
_OPTIONAL = {
    "smoothness": "beta, if every loss is convex and beta-smooth; needs eta <= 2/beta",
    "step_decay": "p, for the step size eta / t^p; online gradient descent has 1/2",
    "sigma_growth": "q, for the noise sigma * t^q",
    "record": "give the last iterate's delta for this record, and not for the worst one",
    "dimension": "also bound the excess risk, for convex losses in this dimension",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    groups = {"the run": _REQUIRED, "give two, to find the third": _TWO_OF, "optional": _OPTIONAL}
    for title, names in groups.items():
        group = parser.add_argument_group(title)
        for name, text in names.items():
            flag = "--" + name.replace("_", "-")
            group.add_argument(flag, required=names is _REQUIRED, metavar="X", help=text)
    group.add_argument(
        "--attack", action="store_true",
        help="search one-dimensional losses for the worst case, to see how tight the bound is",
    )  # fmt: skip


def run(arguments: argparse.Namespace) -> int:
    values = {name: getattr(arguments, name) for name in _REQUIRED | _TWO_OF | _OPTIONAL}
    given = {name: value for name, value in values.items() if value is not None}
    options.show(sgd(**given, attack=arguments.attack), arguments)
    return 0
