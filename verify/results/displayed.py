"""What results and mechanisms can show of themselves."""

from typing import Any, NoReturn

import verify


class Displayed:
    """Figures and typesetting, which the package's front door loads only when they are wanted."""

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw this with matplotlib, and return the axes. See `verify.plot`."""
        return verify.plot(self, ax, **options)

    def _repr_latex_(self) -> str | None:
        return verify.typeset(self)


class Result(Displayed):
    """Anything that a command prints: text for people, and a dict for JSON."""

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "A result is neither true nor false: a verdict has four values. "
            "Compare it, as in result.verdict == 'proved'."
        )
