"""What results and mechanisms can show of themselves."""

from typing import Any

import verify


class Displayed:
    """Figures and typesetting, which the package's front door loads only when they are wanted."""

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw this with matplotlib, and return the axes. See `verify.plot`."""
        return verify.plot(self, ax, **options)

    def _repr_latex_(self) -> str | None:
        return verify.typeset(self)
