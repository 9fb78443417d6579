"""verify claim"""

import argparse

import verify
from verify.cli import options
from verify.results.claim import EXIT_CODES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", help="such as 'TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)'")
    options.add_hypotheses(parser)
    options.add_evidence(parser)


def run(arguments: argparse.Namespace) -> int:
    result = verify.check(arguments.claim, **options.keywords(arguments))
    options.show(result, arguments)
    return EXIT_CODES[result.verdict]
