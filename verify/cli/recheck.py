"""verify recheck"""

import argparse

import verify
from verify.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a certificate, as --certificate writes it")
    options.add_proof(parser)


def run(arguments: argparse.Namespace) -> int:
    result = verify.recheck(arguments.file)
    options.show(result, arguments)
    return 0 if result.valid else 1
