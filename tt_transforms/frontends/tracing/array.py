"""The stand-in for an array, which writes an op for each NumPy call on it."""

import math
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...errors import PayloadError
from ..blame import users_line
from ..building import loops, tensors
from ..building.scalars import DType
from ..building.tensors import Shape, Tensor
from . import recording
from .indexing import Selection, is_advanced

Implementation = Callable[..., Any]
IMPLEMENTATIONS: dict[Any, Implementation] = {}
"""By the NumPy function. All ufuncs share the one under `np.ufunc`."""

_METHODS = (
    "all any argmax argmin clip copy cumprod cumsum dot max mean min prod ravel repeat round squeeze std sum "
    "swapaxes take var"
)
# Their order of summing is not NumPy's anyway, and float64 would make a whole network slow.
_PRODUCTS = (np.dot, np.tensordot, np.einsum)


def implements(*functions: Any) -> Callable[[Implementation], Implementation]:
    def register(implementation: Implementation) -> Implementation:
        IMPLEMENTATIONS.update(dict.fromkeys(functions, implementation))
        return implementation

    return register


class Traced(NDArrayOperatorsMixin):
    """An array whose values are unknown. A view with a `selection` follows its `base`, as in NumPy."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(
        self, tensor: Tensor, base: "Traced | None" = None, selection: Selection | None = None
    ) -> None:
        self._tensor, self._base, self._selection = tensor, base, selection
        self._base_as_read = base.tensor if base is not None else None
        self._recording = recording.current()
        self._identity = object()
        self._double: Traced | None = None
        self.shape: Shape = tensor.shape
        self.dtype: DType = tensor.dtype

    @property
    def tensor(self) -> Tensor:
        """The value that the array holds by now."""
        plain, at = self._state().superseded.pop(self._identity, (None, None))
        if plain and plain() is not None:
            raise recording.cannot_write_to_plain_array(at)
        if self._base is not None and self._base.tensor is not self._base_as_read:
            self._base_as_read = self._base.tensor
            self._tensor = self._followed().read(self._base_as_read)
        return self._tensor

    @property
    def exact(self) -> "Traced":
        """In the float64 that NumPy would have, if this is a float32 made from integers too wide for it."""
        return self if self._double is None else self._double

    @exact.setter
    def exact(self, double: "Traced") -> None:
        self._double = double

    def assign(self, value: Any) -> None:
        self._write(value)
        if self._double is not None:
            self._double.assign(value)

    def _write(self, value: Any) -> None:
        with self.located():
            new = loops.broadcast_to(_without_leading_units(lift(value, self.dtype), self.ndim), self.shape)
            if self._base is None:
                self._tensor = new
            else:
                # A view's float64 is a view too, and writes to that of the base.
                write = self._base.assign if self._double is None else self._base._write
                write(Traced(self._followed().write(new, self._base.tensor)))

    def supersede(self, plain: np.ndarray) -> None:
        """Take the place of a plain array, which is sound if nobody holds that by the time this is read."""
        if plain.base is not None:
            raise recording.cannot_write_to_plain_array()
        self._state().superseded[self._identity] = weakref.ref(plain), users_line()

    def fail_if_true(self, message: str) -> None:
        """Have a call raise the message, with the user's line, if this element turns out to be true."""
        line = users_line()
        self._state().checks.append((self.tensor, f"{line}: {message}" if line else message))

    def located(self) -> AbstractContextManager[None]:
        return self._state().located()

    def _state(self) -> recording.Recording:
        if self._recording is None or self._recording is not recording.current():
            raise PayloadError("this traced array has outlived the call of tt.trace that made it")
        return self._recording

    def _followed(self) -> Selection:
        if self._selection is None:
            raise PayloadError(
                "an array was changed in place while a reshaped or transposed view shares its memory: "
                "give the view its own with .copy()"
            )
        return self._selection

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        with self.located():
            return IMPLEMENTATIONS[np.ufunc](ufunc, method, *inputs, **options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function not in IMPLEMENTATIONS:
            known = sorted(
                {each.__name__ for each in IMPLEMENTATIONS if each is not np.ufunc} - {"__getitem__"}
            )
            raise PayloadError(f"np.{function.__name__} cannot be traced", choices=known)
        with self.located():
            if function in _PRODUCTS:
                return IMPLEMENTATIONS[function](*arguments, **options)
            return in_both_widths(IMPLEMENTATIONS[function], *arguments, **options)

    def __getitem__(self, index: Any) -> "Traced":
        return in_both_widths(lambda whole: whole._part(index), self)

    def _part(self, index: Any) -> "Traced":
        if is_advanced(index):
            with self.located():
                return IMPLEMENTATIONS[Traced.__getitem__](self, index)
        selection = Selection.of(index, self.shape)
        with self.located():
            part = selection.read(self.tensor)
            return Traced(part, self, selection) if selection.is_view else Traced(part)

    def __setitem__(self, index: Any, value: Any) -> None:
        with self.located():
            if getattr(index, "dtype", None) == np.bool_ and np.ndim(value) == 0:
                mask = index.reshape(index.shape + (1,) * (self.ndim - index.ndim))
                self.assign(in_both_widths(lambda x: np.where(mask, Traced(lift(value, x.dtype)), x), self))
            else:
                selection = Selection.of(index, self.shape)
                in_both_widths(lambda x: Traced(selection.read(x.tensor), x, selection), self).assign(value)

    def __len__(self) -> int:
        return len(shaped_like(self))

    def __iter__(self) -> Iterator["Traced"]:
        return (self[index] for index in range(len(self)))

    def _needs_values(self, *_: Any, **__: Any) -> NoReturn:
        raise PayloadError(
            "this line depends on the values in an array, which tracing does not know: instead of branching "
            "on them or taking a Python number from them, use np.where, np.maximum and other NumPy functions"
        )

    __bool__ = __int__ = __float__ = __index__ = __complex__ = item = tolist = _needs_values

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise PayloadError(
            "a traced array has no values to put in a plain NumPy array: leave out np.array and np.asarray, "
            "join arrays with np.stack, and make arrays to write to with np.zeros_like"
        )

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> "Traced":
        return self.transpose()

    @property
    def mT(self) -> "Traced":
        return self.swapaxes(-1, -2)

    def transpose(self, *axes: Any) -> "Traced":
        return self._call(np.transpose, (axes[0] if len(axes) == 1 else axes) if axes else None)

    def reshape(self, *shape: Any, **options: Any) -> "Traced":
        return self._call(np.reshape, shape[0] if len(shape) == 1 else shape, **options)

    def flatten(self) -> "Traced":
        return self.ravel().copy()

    def astype(self, dtype: Any, copy: bool = True) -> "Traced":
        with self.located():
            return Traced(lift(self, np.dtype(dtype))) if copy or dtype != self.dtype else self

    def __getattr__(self, name: str) -> Callable[..., "Traced"]:
        if name not in _METHODS.split():
            raise AttributeError(f"a traced array has no attribute {name!r}")
        return lambda *arguments, **options: self._call(getattr(np, name), *arguments, **options)

    def _call(self, function: Any, *arguments: Any, **options: Any) -> "Traced":
        return self.__array_function__(function, (), (self, *arguments), options)

    def __repr__(self) -> str:
        return f"<traced {self.dtype} array of shape {self.shape}>"


def in_both_widths(function: Implementation, *arguments: Any, **options: Any) -> Any:
    """Call it on the arguments' `exact` forms too, so that values that are equal in NumPy stay equal."""
    has_doubles = False

    def exact(x: Any) -> Any:
        nonlocal has_doubles
        if type(x) in (list, tuple):
            return type(x)(map(exact, x))
        has_doubles |= isinstance(x, Traced) and x.exact is not x
        return x.exact if isinstance(x, Traced) else x

    def joined(result: Any, double: Any) -> Any:
        if isinstance(result, list):
            return list(map(joined, result, double))
        if not isinstance(result, Traced) or result.dtype == double.dtype:
            return double
        result.exact = double
        return result

    doubles, named = exact(arguments), {name: exact(x) for name, x in options.items()}
    result = function(*arguments, **options)
    return joined(result, function(*doubles, **named)) if has_doubles else result


def lift(x: Any, dtype: DType | None = None) -> Tensor:
    """A traced array, a plain array or a number as a tensor."""
    if isinstance(x, Traced):
        dtype = x.dtype if dtype is None else dtype
        return loops.astype((x if dtype == x.dtype else x.exact).tensor, dtype)
    array = np.asarray(x, common_type(x) if dtype is None else dtype)
    return tensors.constant(array) if array.ndim else tensors.full((), array, array.dtype)


def operand(x: Any, dtype: DType) -> Tensor | np.generic:
    """Like `lift`, but a number stays one, for an elementwise op to hold in its body."""
    return dtype.type(x) if np.ndim(x) == 0 and not isinstance(x, Traced) else lift(x, dtype)


def common_type(*operands: Any) -> DType:
    kinds = [
        x if isinstance(x, int | float) else x.dtype if isinstance(x, Traced) else np.asarray(x)
        for x in operands
    ]
    if all(np.result_type(each).kind in "biu" for each in kinds):  # int64 and uint64 meet only in float64
        return np.result_type(*kinds)
    return without_stray_doubles(np.result_type(*kinds), *operands)


def without_stray_doubles(dtype: DType, *operands: Any) -> DType:
    """As in JAX, `x / np.sqrt(64)` or `image / 255` does not turn a whole program into float64."""
    if dtype == np.float64 and not any(isinstance(x, Traced) and x.dtype == dtype for x in operands):
        return np.dtype(np.float32)
    return dtype


def shaped_like(x: Any) -> np.ndarray:
    """A plain array that takes no memory, on which NumPy can work out a shape or complain about one."""
    return np.broadcast_to(np.False_, x.shape if isinstance(x, Traced) else np.shape(x))


def _without_leading_units(x: Tensor, rank: int) -> Tensor:
    extra = max(x.rank - rank, 0)
    return tensors.reshape(x, x.shape[extra:]) if set(x.shape[:extra]) == {1} else x
