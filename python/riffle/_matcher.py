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
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import as_array, as_row_numbers, find_paths, open_array
from ._errors import ArgumentError, Error, RiffleWarning, reword
from ._options import Settings, Texts, split_options
from ._results import Neighbours, Numbers, Ranges, make_neighbours, make_plain_neighbours, make_ranges
from ._sets import Groups, make_subset
from ._tasks import TICK_SECONDS, ProgressFunction, Result, supervise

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
        self.probe_count = self.record_count = 1

    def is_quick(self, probe_count: int, record_count: int) -> bool:
        growth = max(probe_count / self.probe_count, 1) * max(record_count / self.record_count, 1)
        return self.seconds * growth < TICK_SECONDS


@dataclass
class _Search:
    """All that the library needs for one search."""

    query: _Query
    probes: _native.Gallery
    options: _native.Options
    record_count: int  # that it looks at
    record_groups: Groups | None = None
    probe_groups: Groups | None = None


class _PlainSearch(NamedTuple):
    """The latest search that gave nothing but probes and k. A loop of them is spared working out its options."""

    k: object  # as it was given
    width: int
    query: _Query


def _choose_k(options: dict[str, object]) -> int | None:
    """The command line's default. Clusters take no k."""
    if options.get("clusters"):
        return None
    has_groups = options.get("record_groups") is not None or options.get("probe_groups") is not None
    return 1 if (options.get("ratio") or options.get("mutual")) and not has_groups else _DEFAULT_K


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
        texts, objects = split_options(options)
        self._settings = Settings(texts)
        self._options = {
            name: value for name, value in options.items() if value is not None and name not in _GALLERY_KEYWORDS
        }
        self._queries: dict[Texts, _Query] = {}
        self._plain_search: _PlainSearch | None = None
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
            if "record-masks" in objects:
                masks = self._open(objects["record-masks"], "record_masks", self._settings)
                self._gallery = self._gallery.with_masks(masks)
            if "record-groups" in objects:
                self._options["record_groups"] = Groups(objects["record-groups"], "record_groups", self._gallery)
            self._place()
        except BaseException:
            self.close()
            raise
        self._pass_on_warnings(depth=1)

    def search(self, /, probes: object = None, k: int | None = None, **options: object) -> Neighbours:
        """Finds each probe's best `k` records, or 10. Without probes, the gallery is searched for duplicates.

        Returns `scores` and `records`, with a row of k for each probe, best first. Where a probe has fewer matches, as
        under `threshold=`, its row is padded with NaN and -1.
        """
        if not options and type(probes) is np.ndarray and (found := self._repeat_search(probes, k)):
            return found
        asked: Any = k if k is not None else self._options.get("k")
        if asked is None:
            asked = _choose_k({**self._options, **options})
        ranges = self._find(probes, {**options, "k": asked})
        width = 1 if asked is None else int(asked)
        neighbours = make_neighbours(ranges, width)
        if not options and probes is not None:
            self._note_plain_search(k, asked, width)
        return neighbours

    def range_search(self, /, probes: object = None, threshold: float | None = None, **options: object) -> Ranges:
        """Finds every match that is at least as good as `threshold`, or with `k=` the best k of those.

        Returns `offsets`, `scores` and `records`. The matches of probe i, best first, are those from `offsets[i]` up to
        `offsets[i + 1]`. Without probes, the gallery is searched for duplicates.
        """
        if threshold is not None:
            options["threshold"] = threshold
        elif "threshold" not in self._options:
            raise ArgumentError("range_search needs a threshold")
        return self._find(probes, options)

    def clusters(self, /, threshold: float, **options: object) -> Numbers:
        """Joins the records that are within `threshold` of each other, directly or through others.

        Returns each record's cluster, as the number of its lowest record, or -1 for a record that is alone.
        """
        ranges = self._find(None, {"k": None, **options, "threshold": threshold, "clusters": True})
        return make_neighbours(ranges, 1)[1].reshape(-1)

    def update(self, /, rows: object, new_records: object, **options: object) -> None:
        """Replaces the records at `rows`, in the matcher alone: the gallery's array or file is never written.

        `new_records` are read as probes are, and `options` may say how. A refused update changes nothing.
        """
        texts, objects = self._add_defaults(options)
        settings = Settings(texts)
        with self._take_turn():
            numbers = as_row_numbers(rows, "rows", len(self))
            records = self._open_beside(new_records, "new_records", settings, objects)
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

    def _open_beside(
        self, source: object, name: str, settings: Settings, objects: dict[str, object]
    ) -> _native.Gallery:
        """Opens probes or new records, which are read to suit the gallery."""
        gallery = self._get_gallery()
        rows = self._open(source, name, settings, gallery)
        if "probe-masks" in objects:
            return rows.with_masks(self._open(objects["probe-masks"], "probe_masks", settings, gallery))
        return rows

    def _place(self) -> None:
        self._supervise("Placing", partial(self._native.place, self._get_gallery(), self._settings.make_for_placing()))

    def _place_if_lost(self) -> None:
        """A failure of a device or of memory takes the gallery off the devices. Its updates are kept."""
        if self._native.get_placement() is None:
            self._place()

    def _forget_timings(self) -> None:
        """A failure may have cost the gallery its place, which a search that is known to be quick would not check."""
        self._queries.clear()
        self._plain_search = None

    def _note_plain_search(self, k: object, asked: object, width: int) -> None:
        texts, objects = self._add_defaults({"k": asked})
        with self._lock:
            query = self._queries.get(texts)
            self._plain_search = _PlainSearch(k, width, query) if query and not objects else None

    def _repeat_search(self, probes: NDArray[Any], k: object) -> Neighbours | None:
        """Returns None unless this is the latest plain search again, and will be short."""
        with self._take_turn():
            plain = self._plain_search
            if plain is None or type(k) is not type(plain.k) or k != plain.k:
                return None
            query = plain.query
            rows = open_array(probes, "probes", self._get_gallery(), query.settings.for_reading)
            count = rows.get_records()
            if not query.is_quick(count, len(self)):
                return None
            try:
                columns = self._native.query(rows, query.settings.for_matching, self._short_task)
            except Error:
                self._forget_timings()
                raise
            self._warnings += self._short_task.take_warnings()
            if self._warnings:
                self._pass_on_warnings(depth=2)
        return make_plain_neighbours(columns, count, plain.width)

    def _add_query(self, texts: Texts) -> _Query:
        if len(self._queries) >= _MOST_QUERIES_KEPT:
            self._queries.clear()
        self._queries[texts] = query = _Query(texts)
        return query

    def _find(self, probes: object, options: dict[str, object]) -> Ranges:
        is_self = options.get("self", self._options.get("self", probes is None))
        if bool(is_self) != (probes is None):
            raise ArgumentError("give either probes or self=True, which makes the gallery its own probes")
        if is_self:
            options["self"] = True
            if options.get("probe_masks") is not None:
                raise ArgumentError("without probes, record_masks masks both sides; drop probe_masks")
        texts, objects = self._add_defaults(options)
        with self._take_turn():
            query = self._queries.get(texts) or self._add_query(texts)
            gallery = self._get_gallery()
            rows = gallery if is_self else self._open_beside(probes, "probes", query.settings, objects)
            search = _Search(query, rows, query.settings.for_matching, gallery.get_records())
            if objects:
                self._add_sets(search, objects)
            try:
                # Starting a thread would slow a short search down, and Ctrl+C can wait for its end.
                if query.is_quick(rows.get_records(), search.record_count):
                    columns = self._run(search, self._short_task)
                    self._warnings += self._short_task.take_warnings()
                else:
                    self._place_if_lost()
                    columns = self._supervise("Searching", partial(self._prepare_and_run, search))
            except Error:
                self._forget_timings()
                raise
            self._pass_on_warnings(depth=2)
        return make_ranges(columns, search.record_groups, search.record_groups if is_self else search.probe_groups)

    def _add_sets(self, search: _Search, objects: dict[str, object]) -> None:
        subset = None
        if "only" in objects or "except" in objects:
            subset, search.record_count = make_subset(objects.get("only"), objects.get("except"), self._get_gallery())
        given = objects.get("record-groups")
        if isinstance(given, Groups):
            search.record_groups = given
        elif given is not None:
            search.record_groups = Groups(given, "record_groups", self._get_gallery())
        if "probe-groups" in objects:
            search.probe_groups = Groups(objects["probe-groups"], "probe_groups", search.probes)
        groups = [each.native if each else None for each in (search.record_groups, search.probe_groups)]
        search.options = _native.Options(search.query.settings.matching_texts, subset, groups[0], groups[1])

    def _prepare_and_run(self, search: _Search, task: _native.Task) -> "_native.Columns":
        """Building the kernel apart gives that a stage of its own, and keeps it out of the search's time."""
        self._native.prepare(search.probes, search.options, task)
        return self._run(search, task)

    def _run(self, search: _Search, task: _native.Task) -> "_native.Columns":
        query, begin = search.query, time.perf_counter()
        columns = self._native.query(search.probes, search.options, task)
        query.seconds = time.perf_counter() - begin
        query.probe_count, query.record_count = max(search.probes.get_records(), 1), max(search.record_count, 1)
        return columns
