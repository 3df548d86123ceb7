"""Other libraries' arrays as NumPy's, in the same memory where the layout allows. The library decides what they mean."""

import os
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import ArgumentError

# DLPack's numbers for plain host memory, and for host memory that CUDA or ROCm has pinned.
_HOST_DEVICES = (1, 3, 11)
# NumPy has no bfloat16, so this type only marks the values as such.
_BFLOAT16 = np.dtype([("bfloat16", np.uint16)])


def find_paths(source: object) -> tuple[bytes, ...] | None:
    """The files that `source` names, or None where it is data."""
    if isinstance(source, np.ndarray):
        return None
    names = source if isinstance(source, (list, tuple)) else (source,)
    if not names or not all(isinstance(name, (str, os.PathLike)) for name in names):
        return None
    paths = tuple(os.fsencode(name) for name in names)
    if any(b"\0" in path for path in paths):
        raise ArgumentError("a path cannot hold a NUL character")
    return paths


def _from_arrow(column: Any) -> NDArray[Any]:
    arrow = sys.modules["pyarrow"]
    if isinstance(column, (arrow.Table, arrow.RecordBatch)):
        if column.num_columns != 1:
            raise ValueError(f"it has the columns {column.column_names}; give the one to search, as in table[name]")
        column = column.column(0)
    if isinstance(column, arrow.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if isinstance(column, arrow.ExtensionArray):
        column = column.storage
    if column.null_count > 0:
        raise ValueError(f"{column.null_count} of its values are null; drop them, or fill them in")
    if isinstance(column, (arrow.BinaryArray, arrow.LargeBinaryArray)):
        column = column.cast(arrow.binary(len(column[0].as_py()) if len(column) else 1))
    if arrow.types.is_fixed_size_binary(column.type):
        width = column.type.byte_width
        stored = np.frombuffer(column.buffers()[1] or b"", np.uint8, len(column) * width, column.offset * width)
        return stored.reshape(len(column), width)
    if not hasattr(column.type, "value_field"):
        return np.asarray(column.to_numpy(zero_copy_only=False))

    lengths = np.asarray(column.value_lengths())
    width = int(lengths[0]) if len(column) else 0
    if (lengths != width).any():
        row = int(np.argmax(lengths != width))
        raise ValueError(f"row {row} has {lengths[row]} values, but the first has {width}")
    values = _from_arrow(column.flatten())
    return values.reshape(len(column), width, *values.shape[1:])


def _from_sequence(rows: Any) -> NDArray[Any]:
    if len(rows) > 0 and all(isinstance(row, bytes) for row in rows):
        return np.array([np.frombuffer(row, np.uint8) for row in rows])
    # NumPy would round a list of 64-bit hashes to floats, as soon as some were too large for int64.
    if len(rows) > 0 and all(isinstance(row, int) for row in rows) and max(rows) >= 1 << 63 and min(rows) >= 0:
        return np.array(rows, np.uint64)
    return np.array(rows)


def _convert(source: Any) -> NDArray[Any]:
    if type(source).__module__.partition(".")[0] == "pyarrow" and hasattr(source, "nbytes"):
        return np.asarray(source) if hasattr(source, "strides") else _from_arrow(source)
    if isinstance(source, (list, tuple)):
        return _from_sequence(source)
    if isinstance(source, bytes):
        return np.frombuffer(source, np.uint8)
    if hasattr(source, "mask") and np.ma.is_masked(source):
        raise ValueError("some of its values are masked; fill them in, or drop their rows")
    if hasattr(source, "__dlpack__") and not isinstance(source, np.ndarray):
        if source.__dlpack_device__()[0] not in _HOST_DEVICES:
            raise ValueError("it lies on a device; copy it to the host, as with .cpu()")
        # Through `__array__`, unlike DLPack, PyTorch learns that it may no longer move the tensor's memory.
        if not hasattr(source, "__array__"):
            return np.from_dlpack(source)
        # A model's output records its gradient, which a search has no use for.
        if getattr(source, "requires_grad", False):
            source = source.detach()
        if str(getattr(source, "dtype", "")) == "torch.bfloat16":
            return np.asarray(source.view(sys.modules["torch"].int16)).view(_BFLOAT16)
    array = np.asarray(source)
    if array.dtype == object and array.ndim == 0:
        raise ValueError(f"its type is {type(source).__name__}; give an array, a path or a list of paths")
    # A column of pandas holds each vector as an object.
    return _from_sequence(array.tolist()) if array.dtype == object else array


def as_array(source: object, name: str) -> NDArray[Any]:
    """A contiguous array: row by row or, with two axes, column by column. `name` is for messages."""
    try:
        array = source if type(source) is np.ndarray and source.dtype != object else _convert(source)
    except (TypeError, ValueError, BufferError, RuntimeError, OverflowError) as cause:
        raise ArgumentError(f"{name}: cannot be read as an array: {cause}") from cause
    if array.flags.c_contiguous or (array.flags.f_contiguous and array.ndim == 2):
        return array
    return np.ascontiguousarray(array)


def open_array(source: object, name: str, partner: _native.Gallery | None, options: _native.Options) -> _native.Gallery:
    array = as_array(source, name)
    kind = array.dtype
    # JAX and TensorFlow give NumPy a type of this name.
    is_bfloat16 = kind.kind == "V" and (kind == _BFLOAT16 or kind.name == "bfloat16")
    return _native.open_array(array, "bfloat16" if is_bfloat16 else kind.str, name, partner, options)


def as_row_numbers(source: object, name: str, count: int) -> NDArray[np.int64]:
    """A number, a collection of numbers or a bool for each of `count` rows, as a list of numbers."""
    rows = as_array(sorted(source) if isinstance(source, (set, frozenset)) else source, name)
    if rows.dtype == bool and rows.shape == (count,):
        rows = np.flatnonzero(rows)
    if rows.ndim > 1 or (rows.size > 0 and rows.dtype.kind not in "iu"):
        raise ArgumentError(f"{name} must be a flat list of row numbers, or a bool for each of the {count:,} records")
    for extreme in (rows.min(), rows.max()) if rows.size > 0 else ():
        if not 0 <= extreme < count:
            raise ArgumentError(f"{name}: there is no row {extreme}; the gallery has {count:,}, counted from 0")
    return rows.astype(np.int64).reshape(-1)
