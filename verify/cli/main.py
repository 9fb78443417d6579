"""Choose the subcommand, load only its module, and turn errors into exit codes."""

import argparse
import gc
import io
import json
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

from verify import __version__
from verify.cli import outputs
from verify.errors import InputError, WorkerLost
from verify.streams import visible_output

COMMANDS = {
    "theorems": "verify the catalogue, or a file of your own statements",
    "claim": "prove or refute an inequality",
    "worst": "find a worst case and the mechanism that attains it",
    "derive": "find the worst case in closed form, for all parameters",
    "recheck": "check a certificate",
    "audit": "measure how private one mechanism is",
    "design": "find the best private mechanism for a task",
    "risk": "limits on estimation and testing under privacy",
    "sgd": "the privacy of noisy gradient descent",
    "report": "write the catalogue as one HTML page, with figures and certificates",
}
BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, CLOSED_PIPE = 2, 70, 130, 141
_YOUNG_OBJECTS = 20_000
_SOON = 0.05  # seconds


class _Parser(argparse.ArgumentParser):
    def _parse_optional(self, word: str) -> Any:
        """Options have two dashes, so "-doeblin(K)" and -1/2 are values."""
        return super()._parse_optional(word) if word == "-h" or word.startswith("--") else None

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="verify",
        description="Prove, refute and measure statements about private mechanisms.",
        epilog="Exit codes: 0 proved or supported, 1 refuted, 2 bad input, 3 undecided.",
    )
    parser.add_argument("--version", action="version", version=f"privacy-verify {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if name == chosen:
            module = import_module(f"verify.cli.{name}")
            module.add_arguments(command)
            command.add_argument("--json", action="store_true", help="print one JSON document")
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    with _never_ignored(), visible_output():
        return _run(list(sys.argv[1:] if argv is None else argv))


@contextmanager
def _never_ignored() -> Iterator[None]:
    """A Ctrl-C that Python ignores, as in a destructor, is sent again."""
    previous = sys.unraisablehook

    def send_again(ignored: Any) -> None:
        if ignored.exc_type is KeyboardInterrupt:
            threading.Timer(_SOON, os.kill, (os.getpid(), signal.SIGINT)).start()
        else:
            previous(ignored)

    sys.unraisablehook = send_again
    try:
        yield
    finally:
        sys.unraisablehook = previous


def program() -> int:
    """A process that only runs one command need not look for cycles often, nor at its exit."""
    gc.set_threshold(_YOUNG_OBJECTS)
    # joblib replaces a worker whose caches have grown, which loses no work.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    try:
        return main()
    finally:
        gc.freeze()


def _run(words: list[str]) -> int:
    try:
        arguments, unknown = _parser(words[0] if words else None).parse_known_args(words)
        if unknown:
            raise InputError(
                f"Unrecognized arguments: {' '.join(unknown):.200}. "
                f"See `verify {arguments.command} --help`."
            )
        with outputs.checked(arguments):
            code = int(arguments.run(arguments))
        sys.stdout.flush()
    except InputError as error:
        print(error, file=sys.stderr)
        if "--json" in words:
            print(json.dumps({"error": str(error)}))
        return BAD_INPUT
    except (KeyboardInterrupt, WorkerLost) as stop:
        print(str(stop) or "Interrupted.", *getattr(stop, "__notes__", ()), file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except Exception:  # Python's own exit code, 1, would read as "refuted"
        traceback.print_exc()
        return INTERNAL_ERROR
    return code
