#!/usr/bin/env python3
"""What the Python package adds: under 50 us to a search, and no copy to an array of 4 GB.

The time added is that of the whole call from Python, less what the library measures of the same search. So it includes
wrapping the probes and making the arrays of results.
"""

import argparse
import resource
import statistics
import sys
import time

import numpy as np
import riffle
from numpy.typing import NDArray

TARGET_MICROSECONDS = 50
SEARCHES = 2000
# A copy would add as much as the array holds. The driver and the buffers that it streams through add far less.
TARGET_SHARE = 0.1


def time_searches(name: str, matcher: riffle.Matcher, probes: object) -> bool:
    added, inner = [], []
    for _ in range(SEARCHES):
        begin = time.perf_counter()
        matcher.search(probes, k=10)
        seconds = time.perf_counter() - begin
        inner.append(matcher.last_search.seconds * 1e6)
        added.append(seconds * 1e6 - inner[-1])
    print(f"{name}: Python adds {statistics.median(added):.1f} us to a search of {statistics.median(inner):.0f} us")
    return statistics.median(added) < TARGET_MICROSECONDS


def time_thread(matcher: riffle.Matcher, probe: object) -> None:
    """A search with new options could be long, so it gets a thread. That has no target."""
    added = []
    for threshold in range(SEARCHES // 10):
        begin = time.perf_counter()
        matcher.search(probe, k=10, threshold=1000 + threshold)
        added.append(time.perf_counter() - begin - matcher.last_search.seconds)
    print(f"With new options each time, Python adds {statistics.median(added) * 1e6:.0f} us")


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def measure_memory(gallery: NDArray[np.uint8], device: str | None) -> int:
    before, begin = peak_bytes(), time.perf_counter()
    with riffle.Matcher(gallery, metric="hamming", device=device) as matcher:
        seconds = time.perf_counter() - begin
        assert matcher.search(gallery[-1], k=1)[1].item() == len(gallery) - 1
        name = f"{gallery.nbytes / 1e9:g} GB, {matcher.placement.transfer}"
    added = peak_bytes() - before
    print(f"{name}: the matcher takes {seconds * 1e3:.0f} ms to make, and adds {added / 1e6:.0f} MB to the peak")
    return added


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device")
    parser.add_argument("--gigabytes", type=float, default=4)
    arguments = parser.parse_args()

    random = np.random.default_rng(1)
    codes, vectors = random.integers(0, 256, (1000, 32), np.uint8), random.random((1000, 128), np.float32)
    met = []
    for name, gallery, metric in ("256 bits", codes, "hamming"), ("128 float32", vectors, "l2"):
        with riffle.Matcher(gallery, metric=metric, device=arguments.device) as matcher:
            met += [time_searches(f"{count} x {name}", matcher, gallery[:count]) for count in (1, 100)]
            if metric == "l2":
                time_thread(matcher, gallery[0])

    large = np.full((int(arguments.gigabytes * 1e9) // 32, 32), 0xA5, np.uint8)
    large[-1] = 0xF0
    met.append(measure_memory(large, arguments.device) < TARGET_SHARE * large.nbytes)
    print("The targets are met." if all(met) else "A target is missed.")
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
