"""Read and write users' files, with one clear error and nothing lost or half written."""

import errno
import json
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from verify.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
_reserved: list[tuple[str, FilePath]] = []


def read_bytes(path: FilePath, limit: int) -> bytes:
    refuse_reserved(path)
    try:
        with open(path, "rb") as stream:
            is_large = os.fstat(stream.fileno()).st_size > limit
            content = b"" if is_large else stream.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read '{path}': {_cause(error)}. Check the path.") from error
    if is_large or len(content) > limit:
        raise InputError(
            f"'{path}' is larger than the limit of {limit >> 20} MiB. Use a smaller file."
        )
    return content


def decoded(content: bytes) -> str:
    """UTF-16 or UTF-32 with a byte-order mark, UTF-8, or Windows-1252."""
    with suppress(UnicodeDecodeError):  # most files are spared an import of 0.2 seconds
        return content.decode("utf-8-sig")
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["windows-1252", "latin-1"]).unicode_markup or ""


@contextmanager
def reserving(outputs: Mapping[str, FilePath]) -> Iterator[None]:
    """Check a command's output paths, each under its option, and refuse to read any as input."""
    count = len(_reserved)
    try:
        for option, path in outputs.items():
            check_writable(path)
            refuse_reserved(path, f"is given to {option}")
            _reserved.append((option, path))
        yield
    finally:
        del _reserved[count:]


def refuse_reserved(path: FilePath, use: str = "is an input") -> None:
    for option, output in _reserved:
        if _is_same(path, output) and not _is_stream(output):
            raise InputError(
                f"'{path}' {use}, and {option} would write over it. Choose another path."
            )


def _is_same(first: FilePath, second: FilePath) -> bool:
    with suppress(OSError):
        return os.path.samefile(first, second)
    return os.path.realpath(first) == os.path.realpath(second)


def _is_stream(path: FilePath) -> bool:
    """A pipe or a device, which is written in place."""
    is_own = os.fspath(path).startswith(("/dev/std", "/dev/fd/"))
    return is_own or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


def check_writable(path: FilePath) -> None:
    """Fail now if `write_bytes` would fail later. Nothing is left behind."""
    with _writing(path):
        if not _is_stream(path):
            with _draft(path):
                pass


def write_bytes(path: FilePath, content: bytes) -> None:
    with _writing(path):
        if _is_stream(path):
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
        raise InputError(f"Cannot write '{path}': {_cause(error)}. Choose another path.") from error


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def write_text(path: FilePath, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_json(path: FilePath, document: object) -> None:
    write_text(path, json.dumps(document, indent=1) + "\n")
