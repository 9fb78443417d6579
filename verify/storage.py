"""Read and write users' files, with one clear error and nothing half written."""

import json
import os
import secrets
from pathlib import Path

from verify.errors import InputError


def read_bytes(path: str | os.PathLike[str], limit: int) -> bytes:
    try:
        with open(path, "rb") as stream:
            content = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error
    if len(content) > limit:
        raise InputError(
            f"'{path}' is larger than the limit of {limit >> 20} MiB. Use a smaller file."
        )
    return content


def write_bytes(path: str | os.PathLike[str], content: bytes) -> None:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            target.write_bytes(content)
        else:
            draft.write_bytes(content)
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. Choose another path."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: str | os.PathLike[str], document: object) -> None:
    write_text(path, json.dumps(document, indent=1) + "\n")
