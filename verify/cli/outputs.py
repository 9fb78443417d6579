"""The files that a command writes. Each path is checked before the work starts."""

import argparse
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from verify.saving import reserving


class _Output(str):
    """A path that the option `option` names."""

    option: str


def add(parser: Any, option: str, summary: str, suffixes: Sequence[str] = ()) -> None:
    def output(text: str) -> _Output:
        if not text or (suffixes and Path(text).suffix.lower() not in suffixes):
            ending = f" ending in one of {', '.join(filter(None, suffixes))}" if suffixes else ""
            raise argparse.ArgumentTypeError(f"'{text}' must be a file's name{ending}")
        path = _Output(text)
        path.option = option
        return path

    parser.add_argument(option, metavar="FILE", type=output, help=summary)


def checked(arguments: argparse.Namespace) -> AbstractContextManager[None]:
    paths = [value for value in vars(arguments).values() if isinstance(value, _Output)]
    return reserving({path.option: path for path in paths})
