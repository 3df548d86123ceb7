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


def _list_members(source: object, name: str, count: int) -> NDArray[np.int64]:
    rows = as_row_numbers(source, name, count)
    # As in a file: no one lists the records 0 and 1 again and again, but astype(int) writes flags so.
    if len(rows) <= 2 or rows.max() > 1:
        return rows
    if len(rows) != count:
        raise ArgumentError(f"{name} has {len(rows):,} flags for {count:,} records; give a flag for each, or a list")
    return np.flatnonzero(rows)


def make_subset(only: object, without: object, count: int) -> tuple["_native.Subset", int]:
    """Either may be None. Also returns roughly how many of the `count` records the subset has."""
    added = _NO_ROWS if only is None else _list_members(only, "only", count)
    removed = _NO_ROWS if without is None else _list_members(without, "except_", count)
    size = len(added) if only is not None else max(count - len(removed), 0)
    return _native.new_subset(count, only is None, added, removed), size


def _as_labels(source: Any, name: str) -> NDArray[Any]:
    labels = as_array(source, name)
    # NumPy's strings of varying length.
    if labels.dtype.kind == "T":
        source = labels.tolist()
        labels = as_array(source, name)
    if labels.ndim != 1 or (labels.size > 0 and labels.dtype.kind not in "biuSU"):
        raise ArgumentError(f"{name} must be a flat list of whole numbers or of strings, with one for each row")
    if labels.dtype.kind not in "SU":
        return labels
    # Rows without a label would all be taken for one subject. Among strings, NumPy has turned pandas' NaN into "nan".
    are_missing = labels == labels.dtype.type()
    if (labels == labels.dtype.type("nan")).any():
        are_missing |= np.array([isinstance(each, float) and math.isnan(each) for each in np.asarray(source, object)])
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
        labels = _as_labels(source, name)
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
