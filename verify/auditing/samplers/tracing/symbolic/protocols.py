"""Make symbolic values answer Python's and NumPy's protocols as real ones would."""

import dis
import math
import operator
import sys
from collections.abc import Callable, Iterator, MutableSequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from verify.auditing.samplers.tracing.symbolic import array_functions as functions
from verify.auditing.samplers.tracing.symbolic.arrays import (
    RandomArray,
    as_array,
    converted,
    entry_of,
    handed_back,
    record_of,
    settle,
)
from verify.auditing.samplers.tracing.symbolic.operations import apply, cast
from verify.auditing.samplers.tracing.symbolic.scalars import (
    Random,
    example,
    is_continuous,
    settled,
)
from verify.auditing.samplers.tracing.symbolic.walk import current

__all__ = ["Random", "RandomArray"]


def _methods_of(kind: type) -> Callable[[type], type]:
    def install(methods: type) -> type:
        for name, method in vars(methods).items():
            if callable(method):
                setattr(kind, name, method)
        return methods

    return install


class _Common:
    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        if Selection in map(type, operands):
            return NotImplemented
        if method != "__call__" or options.keys() - {"out"} or ufunc.signature or ufunc.nout > 1:
            return functions.on_real_values(getattr(ufunc, method), *operands, **options)
        result = functions.each(ufunc, *operands)
        for out in options.get("out", ()):
            if not np.can_cast(as_array(result).cells.dtype[0], out.dtype, "same_kind"):
                raise TypeError(f"the output of {ufunc.__name__} cannot be cast to {out.dtype}")
            out[...] = result
            return out
        return result

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        return functions.called(function, *arguments, **options)

    def __reduce_ex__(self, protocol: Any) -> Any:
        current().refuse("it keeps a draw inside an object that cannot be looked into")

    def __bool__(self) -> bool:
        return bool(apply(operator.ne, self, 0) if is_continuous(self) else settle(self))

    def __repr__(self) -> str:
        return repr(settle(self))

    def __str__(self) -> str:
        return str(settle(self))

    def __format__(self, specification: str) -> str:
        return format(settle(self), specification)


_methods_of(Random)(_methods_of(RandomArray)(_Common))


@_methods_of(Random)
class _Scalar:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not hasattr(example(self), name):
            raise AttributeError(name)
        if name == "item":
            return partial(cast, type(example(self).item()), self)
        if name == "astype":
            return lambda dtype: cast(np.dtype(dtype).type, self)
        if name in ("clip", "round"):
            return partial(functions.called, getattr(np, name), self)
        return getattr(example(self) if name in _LAYOUT else settled(self), name)

    def __index__(self) -> int:
        operator.index(example(self))
        caller = sys._getframe(1)  # rewritten code settles an index itself
        step = dis.opname[caller.f_code.co_code[caller.f_lasti]]
        if type(example(self)) is bool and step.endswith("SUBSCR"):
            current().refuse("it indexes with a truth value, in code whose source cannot be read")
        return operator.index(settled(self))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """Or NumPy would make an array of objects, whose arithmetic is Python's."""
        is_cast = dtype is not None and np.dtype(dtype).kind == "i" and is_continuous(self)
        return np.array(int(self) if is_cast else settled(self), dtype)

    def __int__(self) -> int:
        return settled(apply(int, self))

    def __float__(self) -> float:
        return float(settled(self))

    def __hash__(self) -> int:
        return hash(settled(self))

    def __round__(self, *digits: Any) -> Any:
        return apply(round, self, *digits)

    def __copy__(self, memo: Any = None) -> Any:
        return self

    __deepcopy__ = __copy__


def _operator(function: Callable[..., Any], is_reflected: bool) -> Callable[..., Any]:
    def method(self: Random, other: Any) -> Any:
        if type(other) in (np.ndarray, RandomArray, Selection):
            return NotImplemented
        if isinstance(other, MutableSequence) and type(example(self)) in (bool, int):  # for *=
            return NotImplemented
        return apply(function, other, self) if is_reflected else apply(function, self, other)

    return method


_LAYOUT = ("dtype", "shape", "ndim", "size")
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift")
for _name in (*_ARITHMETIC, "and", "or", "xor"):
    setattr(Random, f"__r{_name}__", _operator(getattr(operator, f"__{_name}__"), True))
for _name in (*_ARITHMETIC, "and", "or", "xor", "lt", "le", "gt", "ge", "eq", "ne"):
    setattr(Random, f"__{_name}__", _operator(getattr(operator, f"__{_name}__"), False))
for _unary in (operator.neg, operator.pos, operator.invert, abs, math.floor, math.ceil, math.trunc):
    setattr(Random, f"__{_unary.__name__}__", lambda self, f=_unary: apply(f, self))


@_methods_of(RandomArray)
class _Array:
    cells: Any
    exposed: list[bool]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        if name in _LAYOUT:
            return getattr(self.cells["value"], name)
        if name == "T":
            return functions.called(np.transpose, self)
        if name in _AS_FUNCTIONS:
            return partial(functions.called, getattr(np, name), self)
        if callable(getattr(np.ndarray, name)):
            return partial(functions.on_real_values, getattr(np.ndarray, name), self)
        return functions.on_real_values(getattr, self, name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        self.exposed[0] |= not copy
        return np.array(settle(self), dtype, copy=copy)

    def __bytes__(self) -> bytes:
        return bytes(settle(self))

    def __pow__(self, other: Any) -> Any:
        """A real array squares itself, which gives another type for truth values."""
        return np.square(self) if type(other) is int and other == 2 else np.power(self, other)

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self.cells)))

    def __contains__(self, value: Any) -> bool:
        return settle(value) in settle(self)

    def __getitem__(self, index: Any) -> Any:
        if _is_mask_of(index, self):
            return Selection(RandomArray(self.cells.copy()), index.cells.copy())
        cells = self.cells[index if type(index) is int else settle(index)]
        if type(cells) is not np.ndarray:
            return entry_of(cells) if cells[1] else cells[0]
        return RandomArray(cells, self.exposed if cells.base is not None else None)

    def __setitem__(self, index: Any, value: Any) -> None:
        dtype = self.cells.dtype[0]
        if _is_mask_of(index, self) and (type(value) is Selection or not np.ndim(value)):
            whole = value.under(index.cells) if type(value) is Selection else value
            index, value = ..., functions.where(index, as_array(whole, dtype), self)
        value = settle(value) if self.exposed[0] else value
        if type(index) is int and type(value) in (Random, int, float, bool, dtype.type):
            self.cells[index] = np.array(record_of(value, dtype), self.cells.dtype)
        else:
            self.cells[settle(index)] = as_array(value, dtype).cells

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        is_same = np.dtype(dtype) == self.cells.dtype[0]
        return self if is_same and not copy else handed_back(converted(self, dtype))  # type: ignore[arg-type]

    def reshape(self, *shape: Any) -> Any:
        return functions.called(np.reshape, self, shape[0] if len(shape) == 1 else shape)

    def fill(self, value: Any) -> None:
        self[...] = value

    def flatten(self) -> RandomArray:
        return RandomArray(self.cells.flatten())

    def tolist(self) -> list[Any]:
        if self.cells.ndim > 1:
            return [row.tolist() for row in self]
        kind = type(self.cells.dtype[0].type(1).item())
        return [apply(kind, entry) for entry in self]

    def copy(self, order: Any = "C") -> RandomArray:
        return RandomArray(self.cells.copy(order))

    def __copy__(self, memo: Any = None) -> RandomArray:
        return self.copy("K")

    __deepcopy__ = __copy__


_AS_FUNCTIONS = ("ravel", "squeeze", "clip", "round", "argsort", "sum", "mean")
_AS_FUNCTIONS += ("argmax", "argmin", "max", "min")  # type: ignore[assignment]


def _is_mask_of(index: Any, array: Any) -> bool:
    if type(index) is not RandomArray or index.cells.shape != array.cells.shape:
        return False
    return bool(index.cells.dtype[0].kind == "b" and index.cells["rule"].any())


class Selection(NDArrayOperatorsMixin):
    """a[mask] for a random mask. It keeps every entry, so that a[mask] *= -1 needs no fork."""

    def __init__(self, whole: Any, mask: Any) -> None:
        self._whole, self._mask = whole, mask

    def under(self, mask: Any) -> Any:
        if not np.array_equal(mask, self._mask):
            current().refuse("it mixes the entries that two random masks select")
        return self._whole

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, out: Any = ()) -> Any:
        if method != "__call__" or any(type(x) is not Selection and np.ndim(x) for x in operands):
            return NotImplemented
        wholes = [x.under(self._mask) if type(x) is Selection else x for x in operands]
        result = ufunc(*wholes, out=tuple(x.under(self._mask) for x in out) or None)
        return out[0] if out else Selection(result, self._mask)

    def _refuse(self, *_: Any, **__: Any) -> Any:
        current().refuse("it uses the entries that a random mask selects, other than to set them")

    __array__ = __array_function__ = __bool__ = __repr__ = __len__ = __iter__ = _refuse
    __getitem__ = __reduce_ex__ = _refuse
    __class__ = property(_refuse)
