"""Take many outputs apart at once, into arrays of the numbers at each place in them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.blackbox.tally import Counts
from verify.auditing.samplers.outputs import Key

_FROM_THE_END = 32  # characters of a text that are also counted from its end


class RowGroup(NamedTuple):
    rows: Counts  # which of the outputs have this part
    values: NDArray[Any]  # one row for each of them


class Parts:
    def __init__(self) -> None:
        self.blocks: dict[str, list[RowGroup]] = defaultdict(list)
        self.members: dict[str, list[RowGroup]] = defaultdict(list)  # whole numbers, by collection

    def add(self, path: str, rows: Counts, keys: Sequence[Key], parent: str = "") -> None:
        kinds = [key[0] if type(key) is tuple else type(key).__name__ for key in keys]
        for kind, where, alike in _grouped(kinds, rows, keys):
            self._put(f"(type({path}) is {kind})", where, np.ones(len(where), bool))
            contents = alike if kind in ("int", "str") else [key[1] for key in alike]
            if kind in ("int", "bool"):
                self._put(path, where, _whole_numbers(contents), parent)
            elif kind == "float":
                self._put(path, where, np.array(list(map(float.fromhex, contents))))
            elif kind in ("array", "scalar"):
                self._add_arrays(path, where, contents, parent)
            elif kind in ("str", "name", "bytes"):
                self._add_texts(path, where, contents)
            elif kind != "NoneType":
                self._add_collections(path, where, contents)

    def _put(self, path: str, rows: Counts, values: NDArray[Any], parent: str = "") -> None:
        self.blocks[path].append(block := RowGroup(rows, values.reshape(len(rows), -1)))
        if parent and values.dtype.kind in "biuO":
            self.members[parent].append(block)

    def _add_collections(self, path: str, rows: Counts, contents: Sequence[Any]) -> None:
        lengths = np.array(list(map(len, contents)))
        self._put(f"len({path})", rows, lengths)
        order = np.argsort(-lengths, kind="stable")
        rows, contents = rows[order], [contents[i] for i in order.tolist()]  # the longest first
        reaching = len(rows) - np.bincount(lengths).cumsum()
        for i, count in enumerate(reaching[:-1]):
            self.add(f"{path}[{i}]", rows[:count], [c[i] for c in contents[:count]], path)
        if path == "y" and (count := reaching[0]):
            self.add("y[-1]", rows[:count], [c[-1] for c in contents[:count]])

    def _add_arrays(self, path: str, rows: Counts, contents: Sequence[Any], parent: str) -> None:
        for (dtype, shape), where, alike in _grouped([c[:2] for c in contents], rows, contents):
            self._put(f"({path} is {dtype} of shape {shape})", where, np.ones(len(where), bool))
            joined = b"".join([content[2] for content in alike])
            values = np.frombuffer(joined, dtype if dtype.kind in "biuf" else np.uint8)
            values = values.astype(float) if dtype.kind == "f" else values
            if shape or len(values) != len(where):
                self._put(f"{path}.size", where, np.full(len(where), np.prod(shape)))
                self._put(path + ("[{}]" if len(shape) == 1 else ".flat[{}]"), where, values, path)
            else:
                self._put(path, where, values, parent)

    def _add_texts(self, path: str, rows: Counts, texts: Sequence[Any]) -> None:
        lengths = list(map(len, texts))
        self._put(f"len({path})", rows, np.array(lengths))
        for _, where, alike in _grouped(lengths, rows, texts):
            if isinstance(alike[0], bytes):
                name, codes = path + "[%s]", np.frombuffer(b"".join(alike), np.uint8)
            else:
                joined = "".join(alike).encode("utf-32-le", "surrogatepass")
                name, codes = f"ord({path}[%s])", np.frombuffer(joined, "<u4")
            self._put(name % "{}", where, codes)
            backwards = codes.reshape(len(where), -1)[:, ::-1]
            self._put(name % "{-}", where, backwards[:, :_FROM_THE_END])


def _whole_numbers(numbers: Sequence[int]) -> NDArray[Any]:
    try:
        return np.array(numbers, np.int64)
    except OverflowError:
        return np.array(numbers, object)


def _grouped(
    labels: Sequence[Hashable], rows: Counts, items: Sequence[Any]
) -> Iterator[tuple[Any, Counts, Sequence[Any]]]:
    """Each label, with the rows and the items that have it."""
    if labels.count(labels[0]) == len(labels):
        yield labels[0], rows, items
        return
    places = defaultdict(list)
    for i, label in enumerate(labels):
        places[label].append(i)
    for label, found in places.items():
        yield label, rows[found], [items[i] for i in found]
