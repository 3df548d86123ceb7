"""The matcher: a gallery placed on devices, and its searches."""

import math
import os
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import as_array, as_row_numbers, find_paths, open_array
from ._errors import ArgumentError, Error, RiffleWarning, reword
from ._options import Settings, Texts, split_options
from ._tasks import TICK_SECONDS, ProgressFunction, Result, supervise

Scores = NDArray[np.float64]
Numbers = NDArray[np.int64]

_DEFAULT_K = 10
_MOST_QUERIES_KEPT = 64
# A search would ignore these, since the gallery has been read by then.
_GALLERY_KEYWORDS = frozenset({"record_ids", "record_masks"})


@dataclass(frozen=True)
class Placement:
    """Where a gallery lies, and how it is searched."""

    device: str
    metric: str
    transfer: str
    readback: str
    kernel: str | None  # of the latest search
    records: int
    record_bytes: int
    resident_records: int  # that stay in device memory
    device_bytes_peak: int
    host_bytes_peak: int


@dataclass(frozen=True)
class SearchStats:
    """What one search did."""

    seconds: float
    probes: int
    matches: int
    uploaded_bytes: int  # of the gallery


class _Query:
    """A search's options, and how long the last search with them took."""

    def __init__(self, texts: Texts) -> None:
        self.settings = Settings(texts)
        self.seconds = math.inf
        self.probe_count = 1

    def is_quick(self, probe_count: int) -> bool:
        return self.seconds * max(probe_count / self.probe_count, 1) < TICK_SECONDS


def _pad(values: NDArray[Any], offsets: Numbers, k: int, filler: float) -> NDArray[Any]:
    """Lays the matches out with a row of k for each probe."""
    shape = (len(offsets) - 1, k)
    if values.size == shape[0] * k:
        return values.reshape(shape)
    grid = np.full(shape, filler, values.dtype)
    grid[np.arange(k) < (offsets[1:] - offsets[:-1])[:, None]] = values
    return grid


class Matcher:
    """A gallery placed on devices, ready for any number of searches. Threads that share one take turns.

    `gallery` is an array with a row for each record, a path, or a list of paths. An array is read where it lies, so
    leave it unchanged while the matcher is open, and change records with `update`.

    `options` are those of `riffle match`, with underscores for hyphens: `metric="hamming"`, `device_memory="2G"`. They
    are also the defaults of each search.

    `progress` says whether long work shows a bar on standard error. By default it does in a terminal or a notebook. It
    may also be a function, which is given the stage and the fraction done ten times a second.

    With `trace`, the matcher records its work for `save_trace`.
    """

    def __init__(
        self,
        /,
        gallery: object,
        *,
        progress: bool | ProgressFunction | None = None,
        trace: bool = False,
        **options: object,
    ) -> None:
        if not isinstance(trace, bool):
            raise ArgumentError("trace is True or False; give the path to save_trace")
        self._progress = False if options.get("quiet") and progress is None else progress
        if options.get("record_masks") is not None and options.get("metric") is None:
            options["metric"] = "masked-hamming"
        texts, arrays = split_options(options)
        self._settings = Settings(texts)
        self._options = {
            name: value for name, value in options.items() if value is not None and name not in _GALLERY_KEYWORDS
        }
        self._queries: dict[Texts, _Query] = {}
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._native = _native.Matcher()
        self._short_task = _native.Task()
        self._warnings: list[str] = []
        self._gallery: _native.Gallery | None = None

        try:
            # This comes first since it refuses a forked process, in which reading a file could hang.
            self._native.open_devices(self._settings.for_matching, trace)
            self._gallery = self._open(gallery, "gallery", self._settings)
            if "record_masks" in arrays:
                masks = self._open(arrays["record_masks"], "record_masks", self._settings)
                self._gallery = self._gallery.with_masks(masks)
            self._place()
        except BaseException:
            self.close()
            raise
        self._pass_on_warnings(depth=1)

    def search(self, /, probes: object = None, k: int | None = None, **options: object) -> tuple[Scores, Numbers]:
        """Finds each probe's best `k` records, or 10. Without probes, the gallery is searched for duplicates.

        Returns `scores` and `records`, with a row of k for each probe, best first. Where a probe has fewer matches, as
        under `threshold=`, its row is padded with NaN and -1.
        """
        asked: Any = k if k is not None else self._options.get("k", _DEFAULT_K)
        offsets, scores, records = self._find(probes, {**options, "k": asked})
        width = int(asked)
        try:
            return _pad(scores, offsets, width, np.nan), _pad(records, offsets, width, -1)
        except (MemoryError, ValueError):
            raise ArgumentError(f"there is no memory for rows of k={width}; lower it, or use range_search") from None

    def range_search(
        self, /, probes: object = None, threshold: float | None = None, **options: object
    ) -> tuple[Numbers, Scores, Numbers]:
        """Finds every match that is at least as good as `threshold`, or with `k=` the best k of those.

        Returns `offsets`, `scores` and `records`. The matches of probe i, best first, are those from `offsets[i]` up to
        `offsets[i + 1]`. Without probes, the gallery is searched for duplicates.
        """
        if threshold is not None:
            options["threshold"] = threshold
        elif "threshold" not in self._options:
            raise ArgumentError("range_search needs a threshold")
        return self._find(probes, options)

    def update(self, /, rows: object, new_records: object, **options: object) -> None:
        """Replaces the records at `rows`, in the matcher alone: the gallery's array or file is never written.

        `new_records` are read as probes are, and `options` may say how. A refused update changes nothing.
        """
        texts, arrays = self._add_defaults(options)
        settings = Settings(texts)
        with self._take_turn():
            numbers = as_row_numbers(rows, "rows", len(self))
            records = self._open_beside(new_records, "new_records", settings, arrays)
            self._place_if_lost()
            try:
                self._native.replace(numbers, records)
            except Error:
                self._forget_timings()
                raise
            self._pass_on_warnings(depth=1)

    def ids(self, records: object) -> NDArray[np.object_]:
        """The labels that the gallery's files, or `record_ids=`, give these records: strings, in an array of the same
        shape. It has None for the padding, -1, and for a record without a label."""
        gallery = self._get_gallery()
        numbers = as_array(records, "records")
        if numbers.size > 0 and (numbers.dtype.kind not in "iu" or numbers.min() < -1 or numbers.max() >= len(self)):
            raise ArgumentError(f"records must be whole numbers from -1 to {len(self) - 1:,}, as a search gives them")
        labels = [gallery.read_id(int(number)) if number >= 0 else None for number in numbers.flat]
        return np.array(labels, object).reshape(numbers.shape)

    def save_trace(self, path: str | os.PathLike[str]) -> None:
        """Saves the latest work of a matcher that was made with `trace=True`, even once it is closed. The workbench and
        `riffle diagnose` open the file."""
        with self._take_turn():
            self._native.save_trace(os.fsencode(path))

    @property
    def placement(self) -> Placement:
        """The device, metric and modes that are in use."""
        with self._take_turn():
            self._place_if_lost()
            return Placement(**self._native.get_placement() or {})

    @property
    def last_search(self) -> SearchStats:
        """The figures of the latest search, or zeros before any."""
        with self._take_turn():
            return SearchStats(**self._native.get_last_search())

    def close(self) -> None:
        """Frees the devices and lets go of the gallery, as dropping the matcher does. Closing again does nothing."""
        if os.getpid() != self._process:
            return
        with self._lock:
            self._native.close()
            self._gallery = None

    def __enter__(self) -> "Matcher":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._get_gallery().get_records()

    def __bool__(self) -> bool:
        """A matcher is true even when it is empty or closed, as `if matcher:` expects."""
        return True

    def __repr__(self) -> str:
        return f"<riffle.Matcher of {len(self):,} records>" if self._gallery else "<riffle.Matcher, closed>"

    def __reduce__(self) -> NoReturn:
        raise Error("a Matcher cannot be copied, pickled or sent to another process; make one in each process")

    def _get_gallery(self) -> _native.Gallery:
        if self._gallery is None:
            raise ArgumentError("this matcher is closed")
        return self._gallery

    def _take_turn(self) -> AbstractContextManager[object]:
        # The check comes first, since a fork may have copied the lock while another thread held it.
        if os.getpid() != self._process:
            raise Error(
                "this matcher was made before the process forked, and OpenCL does not survive a fork; make a matcher "
                'in each process, and start those with multiprocessing.get_context("spawn")'
            )
        return self._lock

    def _supervise(self, stage: str, work: Callable[[_native.Task], Result]) -> Result:
        """Long work has a task of its own, since that may be cancelled, and may even outlast the wait for it."""
        task = _native.Task()
        result = supervise(stage, work, task, self._progress)
        self._warnings += task.take_warnings()
        return result

    def _pass_on_warnings(self, depth: int) -> None:
        """Blames the line that lies `depth` calls above the caller."""
        while self._warnings:
            warnings.warn(reword(self._warnings.pop(0)), RiffleWarning, stacklevel=depth + 2)

    def _add_defaults(self, options: dict[str, object]) -> tuple[Texts, dict[str, object]]:
        if not _GALLERY_KEYWORDS.isdisjoint(options):
            keyword = min(_GALLERY_KEYWORDS.intersection(options))
            raise ArgumentError(f"{keyword} describes the gallery, so give it to riffle.Matcher")
        return split_options({**self._options, **options})

    def _open(
        self, source: object, name: str, settings: Settings, partner: _native.Gallery | None = None
    ) -> _native.Gallery:
        if paths := find_paths(source):
            return self._supervise("Reading", partial(_native.open_files, paths, partner, settings.for_reading))
        return open_array(source, name, partner, settings.for_reading)

    def _open_beside(self, source: object, name: str, settings: Settings, arrays: dict[str, object]) -> _native.Gallery:
        """Opens probes or new records, which are read to suit the gallery."""
        gallery = self._get_gallery()
        rows = self._open(source, name, settings, gallery)
        if "probe_masks" in arrays:
            return rows.with_masks(self._open(arrays["probe_masks"], "probe_masks", settings, gallery))
        return rows

    def _place(self) -> None:
        self._supervise("Placing", partial(self._native.place, self._get_gallery(), self._settings.for_matching))

    def _place_if_lost(self) -> None:
        """A failure of a device or of memory takes the gallery off the devices. Its updates are kept."""
        if self._native.get_placement() is None:
            self._place()

    def _forget_timings(self) -> None:
        """A failure may have cost the gallery its place, which a search that is known to be quick would not check."""
        self._queries.clear()

    def _add_query(self, texts: Texts) -> _Query:
        if len(self._queries) >= _MOST_QUERIES_KEPT:
            self._queries.clear()
        self._queries[texts] = query = _Query(texts)
        return query

    def _find(self, probes: object, options: dict[str, object]) -> tuple[Numbers, Scores, Numbers]:
        is_self = options.get("self", self._options.get("self", probes is None))
        if bool(is_self) != (probes is None):
            raise ArgumentError("give either probes or self=True, which makes the gallery its own probes")
        if is_self:
            options["self"] = True
            if options.get("probe_masks") is not None:
                raise ArgumentError("without probes, record_masks masks both sides; drop probe_masks")
        texts, arrays = self._add_defaults(options)
        with self._take_turn():
            query = self._queries.get(texts) or self._add_query(texts)
            rows = self._get_gallery() if is_self else self._open_beside(probes, "probes", query.settings, arrays)
            try:
                # Starting a thread would slow a short search down, and Ctrl+C can wait for its end.
                if query.is_quick(rows.get_records()):
                    offsets, scores, records = self._run(rows, query, self._short_task)
                    self._warnings += self._short_task.take_warnings()
                else:
                    self._place_if_lost()
                    offsets, scores, records = self._supervise("Searching", partial(self._prepare_and_run, rows, query))
            except Error:
                self._forget_timings()
                raise
            self._pass_on_warnings(depth=2)
        return np.frombuffer(offsets, np.int64), np.frombuffer(scores, np.float64), np.frombuffer(records, np.int64)

    def _prepare_and_run(self, probes: _native.Gallery, query: _Query, task: _native.Task) -> tuple[Any, ...]:
        """Building the kernel apart gives that a stage of its own, and keeps it out of the search's time."""
        self._native.prepare(probes, query.settings.for_matching, task)
        return self._run(probes, query, task)

    def _run(self, probes: _native.Gallery, query: _Query, task: _native.Task) -> tuple[Any, ...]:
        begin = time.perf_counter()
        columns = self._native.query(probes, query.settings.for_matching, task)
        query.seconds, query.probe_count = time.perf_counter() - begin, max(probes.get_records(), 1)
        return columns
