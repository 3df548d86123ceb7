"""The extension, python/native. Its failures are those of `_errors.from_library`."""

from typing import Any, NewType, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

version: str

# These three names exist only for type checkers.
Subset = NewType("Subset", object)
Groups = NewType("Groups", object)
# The offsets, scores, records, shifts and reverse scores of all matches. Each is a Column, but the last two may be None.
# NumPy's stubs know the buffer protocol only from Python 3.12 on.
Columns: TypeAlias = tuple[Any, Any, Any, Any, Any]

@final
class Options:
    def __new__(
        cls,
        pairs: tuple[tuple[str, str], ...],
        subset: Subset | None = None,
        record_groups: Groups | None = None,
        probe_groups: Groups | None = None,
        /,
    ) -> Options: ...
    @staticmethod
    def accept(name: str, value: str | None, /) -> bool:
        """Whether there is such an option, and it takes the value, if one is given."""

@final
class Task:
    """Any thread may use it, while another does its work."""

    def cancel(self) -> None: ...
    def get_progress(self) -> tuple[str | None, float]:
        """The stage, and how much of it is done: from 0 to 1, or below 0 where that is unknown."""

    def take_warnings(self) -> list[str]: ...

@final
class Gallery:
    def get_records(self) -> int: ...
    def is_cut_short(self) -> bool: ...
    def read_id(self, record: int, /) -> str | None: ...
    def with_masks(self, masks: Gallery, /) -> Gallery: ...

@final
class Column:
    def __buffer__(self, flags: int, /) -> memoryview: ...

@final
class Matcher:
    """It refuses a call while another is under way."""

    def open_devices(self, options: Options, records_trace: bool, /) -> None: ...
    def place(self, gallery: Gallery, options: Options, task: Task, /) -> None: ...
    def prepare(self, probes: Gallery, query: Options, task: Task, /) -> None: ...
    def query(self, probes: Gallery, query: Options, task: Task, /) -> Columns: ...
    def replace(self, rows: NDArray[np.int64], records: Gallery, /) -> None: ...
    def save_trace(self, path: bytes, /) -> None: ...
    def get_placement(self) -> dict[str, Any] | None:
        """None where no gallery is placed."""

    def get_last_search(self) -> dict[str, Any]: ...
    def close(self) -> None:
        """Frees the devices, unless a call is under way; then they last as long as this object. The trace stays."""

def list_devices() -> list[dict[str, Any]]: ...
def open_array(array: NDArray[Any], type: str, name: str, partner: Gallery | None, options: Options, /) -> Gallery:
    """The array must be contiguous. It is held, and not copied, for as long as the library uses it."""

def open_files(paths: tuple[bytes, ...], partner: Gallery | None, options: Options, task: Task, /) -> Gallery: ...
def new_subset(records: int, starts_full: bool, added: NDArray[np.int64], removed: NDArray[np.int64], /) -> Subset: ...
def new_groups(labels: NDArray[np.int64], /) -> Groups: ...
def open_groups(source: bytes, rows: Gallery, /) -> Groups: ...
def read_group_label(groups: Groups, group: int, /) -> str | None: ...
