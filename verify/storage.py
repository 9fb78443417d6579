"""Read users' files, with one clear error."""

import os
from contextlib import suppress
from typing import TypeAlias

from verify.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
RESERVED: list[tuple[str, FilePath]] = []  # the outputs of the running command, by option


def read_bytes(path: FilePath, limit: int) -> bytes:
    refuse_reserved(path)
    try:
        with open(path, "rb") as stream:
            is_large = os.fstat(stream.fileno()).st_size > limit
            content = b"" if is_large else stream.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read '{path}': {cause(error)}. Check the path.") from error
    if is_large or len(content) > limit:
        raise InputError(
            f"'{path}' is larger than the limit of {limit >> 20} MiB. Use a smaller file."
        )
    return content


def decoded(content: bytes) -> str:
    """UTF-16 or UTF-32 with a byte-order mark, UTF-8, or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    encodings = ["utf-8", "windows-1252", "latin-1"]
    return UnicodeDammit(content, user_encodings=encodings).unicode_markup or ""


def refuse_reserved(path: FilePath, use: str = "is an input") -> None:
    for option, output in RESERVED:
        if _is_same(path, output) and not is_stream(output):
            raise InputError(
                f"'{path}' {use}, and {option} would write over it. Choose another path."
            )


def _is_same(first: FilePath, second: FilePath) -> bool:
    with suppress(OSError):
        return os.path.samefile(first, second)
    return os.path.realpath(first) == os.path.realpath(second)


def is_stream(path: FilePath) -> bool:
    """A pipe or a device, which is written in place."""
    is_own = os.fspath(path).startswith(("/dev/std", "/dev/fd/"))
    return is_own or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


def cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
