"""The labels of inputs and outputs, and the one rule by which two lists of them are matched.

Labels are compared as text, since a file holds nothing else. Two lists with the same labels are
matched by label. A list that only numbers its rows is matched by position. Any other two lists
are an error, and so is a table with no labels beside numbers that are out of order.
"""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError

Labels: TypeAlias = tuple[Hashable, ...]
_WHOLE = re.compile(r"(-?\d{1,18})(\.0)?", re.ASCII)


class Numbering(tuple[Hashable, ...]):
    """Labels that nobody chose: 0, 1, 2 by default, or the row numbers that pandas and R write."""


class Unlabelled(Numbering):
    """Of a distribution or a plain matrix that came with no labels at all."""


def as_label(value: Any) -> Hashable:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(as_label, value))
    if not isinstance(value, Hashable):
        raise InputError(f"The label {value!r:.40} is not hashable. Use text, numbers or tuples.")
    return value


def checked_labels(labels: Iterable[Any] | None, count: int, what: str) -> Labels:
    """One distinct label for each input or output. The default is 0, 1, 2 and so on."""
    if labels is None or (isinstance(labels, range) and labels == range(count)):
        return Numbering(range(count))
    if isinstance(labels, Numbering) and len(labels) == count:
        return Numbering(labels)
    found = tuple(map(as_label, labels)) if isinstance(labels, Iterable) else ()
    if len(found) != count:
        raise InputError(f"There are {count} {what} and {len(found)} labels. Give one for each.")
    seen: set[Hashable] = set()
    for label in found:
        if label in seen:
            raise InputError(f"Two {what} are labelled {label!r:.40}. Give each its own label.")
        seen.add(label)
    return found


def are_chosen(labels: Labels | None) -> bool:
    return labels is not None and not isinstance(labels, Numbering)


def label_text(label: Hashable) -> str:
    """1, 1.0 and "1" are one label, and so are the two ways to encode an accent."""
    text = unicodedata.normalize("NFC", str(label))
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


class Positions:
    """Where each label stands. A label that is there as it is comes before one with its text."""

    def __init__(self, labels: Sequence[Hashable]) -> None:
        self.labels = labels
        self._exact = {label: i for i, label in enumerate(labels)}
        self._by_text: dict[str, int] = {}

    def get(self, label: Hashable) -> int | None:
        if label in self._exact:
            return self._exact[label]
        self._by_text = self._by_text or {label_text(x): i for i, x in enumerate(self.labels)}
        return self._by_text.get(label_text(label))

    def of_input(self, x: Any) -> int:
        if (found := self.get(as_label(x))) is None:
            raise InputError(f"There is no input {x!r:.40}. Choose one of: {_listed(self.labels)}.")
        return found

    def are_several(self, x: Any) -> bool:
        """Whether x is a list or an array of labels. One that spells a single label is not."""
        if not isinstance(x, list | range) and not (hasattr(x, "__array__") and np.ndim(x)):
            return False
        return len(x) > self._longest or self.get(as_label(list(x))) is None

    @cached_property
    def _longest(self) -> int:
        return max(len(str(label)) for label in self.labels)

    def of_inputs(self, inputs: Any) -> NDArray[np.intp]:
        distinct, places = factorised(inputs)
        return np.array(list(map(self.of_input, distinct)), np.intp)[places]


def factorised(values: Iterable[Any]) -> tuple[list[Hashable], NDArray[np.intp]]:
    """The distinct labels among many, and the place of each value among those."""
    if len(getattr(values, "columns", ())) == 1:  # a DataFrame of one column
        values = np.asarray(values)[:, 0]
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.ndim == 1 and array.dtype.kind in "biuf":
            distinct, places = np.unique(array, return_inverse=True)
            return distinct.tolist(), places
        values = array.tolist()
    keys = list(values)
    try:
        numbers = dict.fromkeys(keys, 0)
    except TypeError:  # lists or arrays stand for tuples
        numbers = dict.fromkeys(keys := list(map(as_label, keys)), 0)
    numbers = {key: number for number, key in enumerate(numbers)}
    return list(numbers), np.fromiter(map(numbers.get, keys), np.intp, len(keys))


def matching(labels: Labels, wanted: Labels, name: str, wanted_name: str) -> list[int]:
    """For each of `wanted`, its position in `labels`. The names are for the error message."""
    found = list(map(Positions(labels).get, wanted))
    order = [i for i in found if i is not None]
    if order and len(labels) == len(wanted):
        _refuse_two_orders(labels, wanted, name, wanted_name)
        _refuse_two_orders(wanted, labels, wanted_name, name)
    if len(set(order)) == len(labels) == len(wanted):
        return order
    if len(labels) != len(wanted) and not (are_chosen(labels) and are_chosen(wanted)):
        raise InputError(
            f"The sizes disagree: there are {len(labels)} {name} and {len(wanted)} {wanted_name}. "
            "Give one for each."
        )
    if _by_position(labels, wanted, bool(order)) or _by_position(wanted, labels, bool(order)):
        return list(range(len(labels)))
    odd = [x for x, i in zip(wanted, found, strict=True) if i is None][:1]
    odd += [labels[i] for i in sorted(set(range(len(labels))) - set(order))[:1]]
    subject = " and ".join(f"{x!r:.40}" for x in odd) or "one that reads like another"
    raise InputError(
        f"The labels do not match, at {subject}: the {wanted_name} are {_listed(wanted)}, and the "
        f"{name} are {_listed(labels)}. Give both the same labels, in any order, or give one of "
        "them none to match by position."
    )


def _refuse_two_orders(bare: Labels, other: Labels, name: str, other_name: str) -> None:
    if isinstance(bare, Unlabelled) and are_shuffled(other):
        raise InputError(
            f"The {name} have no labels, and the {other_name} are numbers out of order "
            f"({_listed(other)}), so either order may be meant. Label both, or sort the numbers."
        )


def _by_position(numbering: Labels, other: Labels, overlap: bool) -> bool:
    """Numbers that partly agree, as 0, 1, 2 and 3, 1, 2 do, suggest that a label is missing.

    Only the default numbering takes them by position, and only if they increase.
    """
    if not isinstance(numbering, Numbering) or not overlap:
        return isinstance(numbering, Numbering)
    return numbering[0] == 0 and (wholes := _wholes(other)) == sorted(wholes)


def _wholes(labels: Sequence[Hashable]) -> list[int]:
    return [int(text) for text in map(label_text, labels) if _WHOLE.fullmatch(text)]


def are_shuffled(labels: Sequence[Hashable]) -> bool:
    """Whether they are whole numbers that do not increase, as value_counts() leaves them."""
    return len(wholes := _wholes(labels)) == len(labels) and wholes != sorted(wholes)


def require_in_order(labels: Sequence[Hashable], what: str) -> None:
    """Consecutive rows must be consecutive values too, up or down."""
    if are_shuffled(labels) and are_shuffled(labels[::-1]):
        raise InputError(
            f"{what} joins consecutive inputs, and these are numbers out of order "
            f"({_listed(labels)}). Sort them, or list the neighbours."
        )


def merged(first: Labels, second: Labels) -> tuple[Labels, list[int]]:
    """The labels of both, each once, and the position among them of each of `second`."""
    known, own = Positions(first), set(second)
    union, places = list(first), []
    for label in second:
        place = known.get(label)
        if place is None or (first[place] != label and first[place] in own):
            place = len(union)
            union.append(label)
        places.append(place)
    return first if len(union) == len(first) else tuple(union), places


def _listed(labels: Sequence[Hashable]) -> str:
    return ", ".join(f"{x!r:.24}" for x in labels[:6]) + ", ..." * (len(labels) > 6)
