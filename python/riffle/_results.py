"""What searches return: tuples of arrays, whose rarer columns are attributes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import ArgumentError
from ._sets import Groups

Scores = NDArray[np.float64]
Numbers = NDArray[np.int64]
# The numbers of records or, where those have groups, the labels of groups.
Records = NDArray[Any]


class _Extras:
    # Each has the shape of the scores, and is None unless the search gives it.
    shifts: NDArray[np.int32] | None = None  # the best rotation of each match, in steps
    reverse_scores: Scores | None = None  # under group_score="coverage"
    # Where the probes have groups, the results are by group, and these are their labels in the same order.
    probe_groups: NDArray[Any] | None = None


class Ranges(_Extras, tuple[Numbers, Scores, Records]):
    """`offsets`, `scores` and `records`. The matches of probe i run from `offsets[i]` up to `offsets[i + 1]`."""


class Neighbours(_Extras, tuple[Scores, Records]):
    """`scores` and `records`, with a row for each probe."""


def make_ranges(columns: "_native.Columns", record_groups: Groups | None, probe_groups: Groups | None) -> Ranges:
    offsets, scores, records, shifts, reverse_scores = columns
    starts, numbers = np.frombuffer(offsets, np.int64), np.frombuffer(records, np.int64)
    ranges = Ranges((starts, np.frombuffer(scores), record_groups.label(numbers) if record_groups else numbers))
    if shifts is not None:
        ranges.shifts = np.frombuffer(shifts, np.int32)
    if reverse_scores is not None:
        ranges.reverse_scores = np.frombuffer(reverse_scores)
    if probe_groups:
        ranges.probe_groups = probe_groups.label(np.arange(len(starts) - 1))
    return ranges


def _pad(values: NDArray[Any], offsets: Numbers, k: int, filler: float) -> NDArray[Any]:
    shape = (len(offsets) - 1, k)
    if len(values) == shape[0] * k:
        return values.reshape(shape)
    try:
        grid = np.full(shape, None if values.dtype == object else filler, values.dtype)
        grid[np.arange(k) < (offsets[1:] - offsets[:-1])[:, None]] = values
    except (MemoryError, ValueError):
        raise ArgumentError(f"there is no memory for rows of k={k}; lower it, or use range_search") from None
    return grid


def make_neighbours(ranges: Ranges, k: int) -> Neighbours:
    """Lays the matches out in rows of k."""
    offsets, scores, records = ranges
    neighbours = Neighbours((_pad(scores, offsets, k, np.nan), _pad(records, offsets, k, -1)))
    if ranges.shifts is not None:
        neighbours.shifts = _pad(ranges.shifts, offsets, k, 0)
    if ranges.reverse_scores is not None:
        neighbours.reverse_scores = _pad(ranges.reverse_scores, offsets, k, np.nan)
    if ranges.probe_groups is not None:
        neighbours.probe_groups = ranges.probe_groups
    return neighbours


def make_plain_neighbours(columns: "_native.Columns", probes: int, k: int) -> Neighbours:
    """The same for a search without groups. Where every row is full, that takes only two arrays."""
    _, scores, records, shifts, _ = columns
    if shifts is not None or memoryview(records).nbytes != 8 * probes * k:
        return make_neighbours(make_ranges(columns, None, None), k)
    return Neighbours((np.ndarray((probes, k), np.float64, scores), np.ndarray((probes, k), np.int64, records)))
