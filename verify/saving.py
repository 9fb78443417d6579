"""Write users' files, with one clear error and nothing lost or half written."""

import errno
import json
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from verify.errors import InputError
from verify.storage import RESERVED, FilePath, cause, is_stream, refuse_reserved


@contextmanager
def reserving(outputs: Mapping[str, FilePath]) -> Iterator[None]:
    """Check a command's output paths, each under its option, and refuse to read any as input."""
    count = len(RESERVED)
    try:
        for option, path in outputs.items():
            check_writable(path)
            refuse_reserved(path, f"is given to {option}")
            RESERVED.append((option, path))
        yield
    finally:
        del RESERVED[count:]


def check_writable(path: FilePath) -> None:
    """Fail now if `write_bytes` would fail later. Nothing is left behind."""
    with _writing(path):
        if not is_stream(path):
            with _draft(path):
                pass


def write_bytes(path: FilePath, content: bytes) -> None:
    with _writing(path):
        if is_stream(path):
            with open(path, "ab") as stream:
                stream.write(content)
        else:
            with _draft(path) as draft:
                draft.write_bytes(content)
                draft.replace(os.path.realpath(path))


@contextmanager
def _draft(path: FilePath) -> Iterator[Path]:
    """An empty file beside the target, with the target's mode and owner."""
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise OSError(errno.EISDIR, "it is a folder")
    old = target.stat() if target.exists() else None
    if old and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    draft = target.with_name(f".verify-{secrets.token_hex(4)}")
    draft.touch(0o600 if old else 0o666, exist_ok=False)
    try:
        if old:
            for owner in (-1, old.st_uid):  # the group may be allowed where the owner is not
                with suppress(OSError, AttributeError):
                    os.chown(draft, owner, old.st_gid)
            draft.chmod(old.st_mode)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write '{path}': {cause(error)}. Choose another path.") from error


def write_text(path: FilePath, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_json(path: FilePath, document: object) -> None:
    write_text(path, json.dumps(document, indent=1) + "\n")
