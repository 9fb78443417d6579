"""verify claim"""

import argparse
import io
import json
import sys
from contextlib import redirect_stdout

import verify
from verify.cli import options
from verify.cli.options import EXIT_CODES
from verify.results.claim import ClaimResult

_FORMS = {"latex": "LaTeX", "numpy": "a NumPy script that checks it"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", help="such as 'TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)'")
    options.add_hypotheses(parser)
    options.add_using(parser)
    options.add_evidence(parser)
    forms = parser.add_mutually_exclusive_group()
    for form, what in _FORMS.items():
        forms.add_argument(
            f"--{form}", dest="form", action="store_const", const=form,
            help=f"print the witness as {what}, and the verdict on standard error",
        )  # fmt: skip


def run(arguments: argparse.Namespace) -> int:
    result = verify.check(
        arguments.claim, using=tuple(arguments.using), **options.keywords(arguments)
    )
    if arguments.form is None:
        options.show(result, arguments)
    else:
        _show_witness(result, arguments)
    return EXIT_CODES[result.verdict]


def _show_witness(result: ClaimResult, arguments: argparse.Namespace) -> None:
    """Standard output gets nothing else, so that it can be saved or piped."""
    text = None if result.witness is None else getattr(result.witness, arguments.form)()
    with redirect_stdout(io.StringIO()) as usual:
        options.show(result, arguments)
    if arguments.json:
        options.print_json(json.loads(usual.getvalue()) | {arguments.form: text})
    else:
        print(
            usual.getvalue(), end="" if text else "There is no witness to show.\n", file=sys.stderr
        )
        print(text.rstrip() + "\n" if text else "", end="")
