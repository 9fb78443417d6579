"""The --plot option."""

import argparse
from pathlib import Path
from typing import Any

import verify
from verify.cli.grids import read_range
from verify.errors import InputError
from verify.storage import write_bytes

_FORMATS = ("png", "svg", "pdf")


def add_file(parser: argparse.ArgumentParser, option: str, what: str) -> None:
    parser.add_argument(option, metavar="FILE", type=_path, help=f"draw {what} (PNG, SVG or PDF)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser, "--plot", "the result")
    parser.add_argument(
        "--along", action="append", default=[], metavar="NAME[=START:STOP[:COUNT]]",
        help="the axis of a claim's figure; give two for a map of tight, slack and false",
    )  # fmt: skip


def _format(path: str) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def _path(path: str) -> str:
    if _format(path) not in _FORMATS:
        raise argparse.ArgumentTypeError(f"'{path}' must end in .png, .svg or .pdf")
    return path


def save(result: Any, arguments: argparse.Namespace) -> None:
    """Do what the options of `add_arguments` ask for."""
    ranges = [read_range(text, "--along") for text in getattr(arguments, "along", ())]
    if path := getattr(arguments, "plot", None):
        spans = {name: ends and (*ends, *filter(None, [count])) for name, ends, count in ranges}
        draw(result, path, spans)
    elif ranges:
        raise InputError("--along chooses a figure's axis. Add --plot FILE.")


def draw(result: Any, path: str, along: Any = ()) -> None:
    from verify.report import canvas

    axes = verify.plot(result, canvas.new_axes(), along)
    write_bytes(path, canvas.render(axes, _format(path)))
