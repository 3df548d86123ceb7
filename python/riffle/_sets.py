"""The subset of records that a search keeps to, and the groups that it scores."""

import math
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import as_array, as_row_numbers, find_paths
from ._errors import ArgumentError

_NO_ROWS = np.zeros(0, np.int64)


def _list_members(source: object, name: str, gallery: _native.Gallery) -> NDArray[np.int64]:
    """As in a file, flags and row numbers may go on to the records that a limit has left out."""
    count, is_cut_short = gallery.get_records(), gallery.is_cut_short()
    values = as_array(sorted(source) if isinstance(source, (set, frozenset)) else source, name)
    if values.ndim == 1 and values.size > 0 and values.dtype.kind in "biu":
        # No one lists the records 0 and 1 again and again, but astype(int) writes flags so.
        if values.dtype == bool or (len(values) > 2 and values.min() >= 0 and values.max() <= 1):
            if len(values) < count or (len(values) > count and not is_cut_short):
                raise ArgumentError(
                    f"{name} has {len(values):,} flags for {count:,} records; give a flag for each, or a list of rows"
                )
            return np.flatnonzero(values[:count])
        if is_cut_short:
            values = values[values < count]
    return as_row_numbers(values, name, count)


def make_subset(only: object, without: object, gallery: _native.Gallery) -> tuple["_native.Subset", int]:
    """Either may be None. Also returns roughly how many of the gallery's records the subset has."""
    count = gallery.get_records()
    added = _NO_ROWS if only is None else _list_members(only, "only", gallery)
    removed = _NO_ROWS if without is None else _list_members(without, "except_", gallery)
    size = len(added) if only is not None else max(count - len(removed), 0)
    return _native.new_subset(count, only is None, added, removed), size


def _as_labels(source: Any, name: str, rows: _native.Gallery) -> NDArray[Any]:
    # h5py gives strings as objects of bytes, which as records would be rows of bits.
    if isinstance(source, np.ndarray) and source.dtype == object:
        source = source.tolist()
    if isinstance(source, (list, tuple)) and all(isinstance(each, bytes) for each in source):
        source = np.array(source, bytes)
    labels = as_array(source, name)
    # NumPy's strings of varying length.
    if labels.dtype.kind == "T":
        source = labels.tolist()
        labels = as_array(source, name)
    if labels.ndim != 1 or (labels.size > 0 and labels.dtype.kind not in "biuSU"):
        raise ArgumentError(f"{name} must be a flat list of whole numbers or of strings, with one for each row")
    if rows.is_cut_short():
        labels = labels[: rows.get_records()]
    if labels.dtype.kind not in "SU":
        return labels
    # Rows without a label would all be taken for one subject. Among strings, NumPy has turned pandas' NaN into "nan".
    are_missing = labels == labels.dtype.type()
    if (labels == labels.dtype.type("nan")).any():
        given = np.asarray(source, object)[: len(labels)]
        are_missing |= np.array([isinstance(each, float) and math.isnan(each) for each in given])
    if are_missing.any():
        raise ArgumentError(f"{name}: row {are_missing.argmax()} has no label, so it is in no group; label every row")
    return labels


class Groups:
    """The group of each row. The library numbers groups from 0, in the order of their first rows."""

    def __init__(self, source: object, name: str, rows: _native.Gallery) -> None:
        self._labels: NDArray[Any] | None = None
        self._are_numbered = isinstance(source, str) and source.lower().startswith("every:")
        if isinstance(source, (str, os.PathLike)):
            [path] = find_paths(source) or ()
            self.native = _native.open_groups(path, rows)
            return
        labels = _as_labels(source, name, rows)
        _, first_rows, numbers = np.unique(labels, return_index=True, return_inverse=True)
        self._labels = labels[np.sort(first_rows)]
        self.native = _native.new_groups(numbers.astype(np.int64))

    def label(self, numbers: NDArray[np.int64]) -> NDArray[Any]:
        """The labels of these groups: int64 where they are whole numbers that it holds, and else objects."""
        if self._are_numbered:
            return numbers
        if self._labels is None:
            distinct, places = np.unique(numbers, return_inverse=True)
            return np.array([_native.read_group_label(self.native, int(each)) for each in distinct], object)[places]
        labels = self._labels[numbers]
        fits = labels.dtype.kind in "iu" and int(self._labels.max(initial=0)) < 1 << 63
        return labels.astype(np.int64 if fits else object)
