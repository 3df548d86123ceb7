"""Waiting for long work, with Ctrl+C and progress.

Python handles signals only between its own instructions. So long work runs on a thread of its own, while the caller's
thread waits in Python, where it can be interrupted and can draw.
"""

import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from . import _native

Result = TypeVar("Result")
# Takes a stage, such as "Searching", and how much of it is done: from 0 to 1, or None where that is unknown.
ProgressFunction = Callable[[str, float | None], object]

# How often progress is reported. Work that is known to be shorter needs no thread.
TICK_SECONDS = 0.1
_BAR_DELAY_SECONDS = 1.0
_BAR_WIDTH = 30


class _Bar:
    """One line on standard error, which appears once the work has proved long."""

    def __init__(self) -> None:
        self._begin = time.monotonic()
        self._width = 0

    def draw(self, stage: str, fraction: float | None) -> None:
        if time.monotonic() - self._begin < _BAR_DELAY_SECONDS:
            return
        line = f"{stage}..."
        if fraction is not None:
            line = f"{stage} [{'=' * int(fraction * _BAR_WIDTH):{_BAR_WIDTH}}] {int(100 * fraction):3}%"
        self._width = max(self._width, len(line))
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        # A notebook knows no escape sequence for this.
        if self._width > 0:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


def _is_watched() -> bool:
    """Whether a person is likely to be looking at standard error, in a terminal or a notebook."""
    return sys.stderr is not None and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"))


def supervise(
    first_stage: str,
    work: Callable[[_native.Task], Result],
    task: _native.Task,
    progress: bool | ProgressFunction | None,
) -> Result:
    """Does the work on another thread. An exception on this one cancels it; a second one ends the wait for that."""
    results: list[Result] = []
    failures: list[BaseException] = []
    finished = threading.Event()

    def run() -> None:
        try:
            results.append(work(task))
        except BaseException as failure:
            failures.append(failure)
        finished.set()

    bar = _Bar()
    report = progress if callable(progress) else None
    if progress is True or (progress is None and _is_watched()):
        report = bar.draw
    # As a daemon, a thread that is stuck in a driver or on a pipe does not keep the program from ending.
    thread = threading.Thread(target=run, name="riffle", daemon=True)
    try:
        thread.start()
        while not finished.wait(TICK_SECONDS):
            stage, fraction = task.get_progress()
            if report:
                report(stage or first_stage, min(fraction, 1.0) if fraction >= 0 else None)
        if failures:
            raise failures[0]
        return results[0]
    except BaseException:
        task.cancel()
        raise
    finally:
        if thread.is_alive():
            thread.join()
        bar.erase()
        # A failure's traceback leads back to this list, and that cycle would keep the probes and the gallery alive.
        failures.clear()
