"""The one reader of tables. A file's suffix chooses the library that opens it."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from verify.channel.grid import Grid, grid_of, vector_grid
from verify.channel.layout import Line, grid_of_lines
from verify.channel.readings import Kind, Layout
from verify.channel.text_table import parse
from verify.errors import InputError
from verify.storage import FilePath, decoded, read_bytes

MAX_BYTES = 1 << 30
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_FORMS = "CSV, JSON, .xlsx, .npy, .npz, .mat or .mtx"


def read_grid(path: FilePath, kind: Kind, layout: Layout | None = None) -> Grid:
    content, source, suffix = read_bytes(path, MAX_BYTES), f"'{path}'", Path(path).suffix.lower()
    layout = layout or Layout()
    if suffix in _SPREADSHEETS:
        rows = _chosen(_opened(_sheets, content, source), layout.name, source, "sheets")
        lines = [Line(i, list(map(_cell_text, row))) for i, row in enumerate(rows, 1)]
        return grid_of_lines([line for line in lines if any(line.cells)], source, kind, layout)
    if suffix in _ARRAYS:
        array = _chosen(_opened(_ARRAYS[suffix], content, source), layout.name, source, "arrays")
        is_vector = kind == "distribution" and array.ndim == 1
        return vector_grid(array, source) if is_vector else grid_of(array, source)
    if "\0" in (text := decoded(content)):
        raise InputError(f"{source} is not text, nor a format that is read. Save it as {_FORMS}.")
    if suffix == ".json":
        from verify.channel.json_table import parse_json

        return parse_json(text, source, kind, layout)
    return parse(text, source, kind, layout)


def _opened(load: Callable[[io.BytesIO], Any], content: bytes, source: str) -> dict[str, Any]:
    try:
        return load(io.BytesIO(content))
    except ImportError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise InputError(
            f"{source} cannot be read as its suffix says: {error}. Save it again, as {_FORMS}."
        ) from error


def _chosen(tables: Mapping[str, Any], name: str, source: str, what: str) -> Any:
    if name in tables or len(tables) == 1:
        return tables[name] if name in tables else next(iter(tables.values()))
    if not tables:
        raise InputError(f"There are no numbers in {source}. Give at least one row.")
    raise InputError(
        f"{source} is ambiguous: it has {len(tables)} {what} ({', '.join(tables):.80}), and none "
        f"is called {name}. Give one of them that name, or save it alone."
    )


def _sheets(stream: io.BytesIO) -> dict[str, Any]:
    from python_calamine import load_workbook

    book = load_workbook(stream)
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
    }
    return {name: x.to_python(skip_empty_area=False) for name, x in sheets.items() if x.height}


def _cell_text(value: Any) -> str:
    """A spreadsheet keeps whole numbers as floats."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def _npy(stream: io.BytesIO) -> dict[str, Any]:
    return {"": np.lib.format.read_array(stream, allow_pickle=False)}


def _npz(stream: io.BytesIO) -> dict[str, Any]:
    arrays = np.load(stream, allow_pickle=False)
    if not {"format", "shape", "data"} <= arrays.keys():
        return _numeric(arrays)
    from scipy.sparse import load_npz

    return {"": load_npz(io.BytesIO(stream.getvalue()))}


def _mat(stream: io.BytesIO) -> dict[str, Any]:
    from scipy.io import loadmat

    return _numeric(loadmat(stream))


def _mtx(stream: io.BytesIO) -> dict[str, Any]:
    from scipy.io import mmread

    return {"": mmread(stream)}


def _numeric(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Without the text and the single numbers that are saved beside a table."""
    found = {name: x for name, x in arrays.items() if hasattr(x, "dtype")}
    return {
        name: x for name, x in found.items() if x.dtype.kind in "biufc" and np.prod(x.shape) > 1
    }


_ARRAYS = {".npy": _npy, ".npz": _npz, ".mat": _mat, ".mtx": _mtx}
