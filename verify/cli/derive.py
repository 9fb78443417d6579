"""verify derive"""

import argparse

import verify
from verify.cli import options
from verify.cli.options import EXIT_CODES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("objective", help="what to maximise, such as 'E(gamma, KP, KQ)'")
    options.add_hypotheses(parser)
    options.add_evidence(parser)


def run(arguments: argparse.Namespace) -> int:
    result = verify.derive(arguments.objective, **options.keywords(arguments))
    options.show(result, arguments)
    return EXIT_CODES[result.verdict]
