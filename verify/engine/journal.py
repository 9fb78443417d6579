"""The finished points of a long sweep, kept on disk until the sweep is complete."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from verify import __version__

_AFTER = 1.0  # seconds; a shorter sweep is not worth a file


class Journal:
    """One line for each point: its position and its certificate, which is checked again on use."""

    def __init__(self, sweep: Any) -> None:
        name = hashlib.sha256(json.dumps([__version__, sweep]).encode()).hexdigest()[:24]
        self.path: Path = user_cache_path("privacy-verify") / f"sweep-{name}.jsonl"
        self._waiting: list[str] = []
        self._start = time.monotonic()

    def entries(self) -> dict[int, Any]:
        found = {}
        with suppress(OSError), self.path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # a line that was cut off is solved again
                    position, certificate = json.loads(line)
                    found[position] = dict(certificate)
        return found

    def add(self, position: int, certificate: Any) -> None:
        self._waiting.append("\n" + json.dumps([position, certificate]))
        if time.monotonic() - self._start > _AFTER:
            self.flush()

    def flush(self) -> bool:
        """Whether everything is on disk. A sweep goes on where the cache cannot be written."""
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a") as stream:
                stream.writelines(self._waiting)
            self._waiting.clear()
        return not self._waiting

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
