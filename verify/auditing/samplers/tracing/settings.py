"""What a call can change without holding it: context variables, and the libraries' settings."""

import contextvars
import decimal
import logging
import warnings
from collections.abc import Container, Mapping
from typing import Any

import numpy as np

# Their values are replaced even by a change that is undone, so they are compared by content.
_BY_CONTENT = {"current_context", "format_options", "numpy.ufunc.extobj"}


def settings(names: Container[str], modules: Mapping[str, Any]) -> list[Any]:
    """`names` are those in the code. Any inexact decimal sets flags, which count if it asks."""
    context = decimal.getcontext().copy()
    if "flags" not in names:
        context.clear_flags()
    loggers = logging.root, *logging.root.manager.loggerDict.values()
    options = getattr(modules.get("pandas._config.config"), "_global_config", None)
    variables = contextvars.copy_context().items()
    return [
        repr((context, np.get_printoptions(), np.geterr(), options)),
        {variable: (id(x), x) for variable, x in variables if variable.name not in _BY_CONTENT},
        [rule for rule in warnings.filters if rule[0] == "error"],
        [(x, level) for x in loggers if (level := getattr(x, "level", 0))],
        logging.root.manager.disable,
    ]
