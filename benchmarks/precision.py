#!/usr/bin/env python3
"""Times searches of the same numbers stored as float32, float64 and int32. The wider two may take three times as long.

A time is the best of several passes. A resident pass shows the kernel's cost; a pass from the file includes reading,
converting and sending the records.
"""

import argparse
import json
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np

TYPES = ("float32", "float64", "int32")
TARGET = 3
BLOCK_VALUES = 1 << 24


def write_arrays(folder: Path, name: str, rows: int, dimension: int, seed: int, offset: int) -> None:
    """Whole numbers within 2^20 of the offset, which each type holds exactly."""
    random = np.random.default_rng(seed)
    arrays = [np.lib.format.open_memmap(folder / f"{name}-{kind}.npy", "w+", kind, (rows, dimension)) for kind in TYPES]
    step = BLOCK_VALUES // dimension
    for first in range(0, rows, step):
        block = random.integers(-(1 << 20), 1 << 20, (min(step, rows - first), dimension), dtype=np.int32)
        for array in arrays:
            array[first : first + step] = block + offset


def search(riffle: Path, folder: Path, kind: str, options: str, passes: int) -> float:
    """Returns the processor time that the whole run took."""
    command = f"match gallery-{kind}.npy probes-{kind}.npy -q -o out.npy --stats stats.json --repeat {passes} {options}"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([riffle, *command.split()], cwd=folder, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def best_pass(riffle: Path, folder: Path, kind: str, options: str, passes: int) -> float:
    search(riffle, folder, kind, options, passes)
    return float(min(each["seconds"] for each in json.loads((folder / "stats.json").read_text())["passes"]))


def processor_time(riffle: Path, folder: Path, kind: str, options: str, passes: int) -> float:
    """What one more pass adds to a run. The first of the short runs may have to build the kernel."""
    short = min(search(riffle, folder, kind, options, 1) for _ in range(2))
    return (search(riffle, folder, kind, options, 1 + passes) - short) / passes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--riffle", type=Path, default=Path(__file__).parent.parent / "build" / "riffle")
    parser.add_argument("--values", type=float, default=3.2e7, help="the numbers in a gallery; 1e9 suits a GPU")
    parser.add_argument("--probes", type=int, default=128, help="for the rows with many; 1024 suits a GPU")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[3, 128, 768])
    parser.add_argument("--offset", type=int, default=0, help="up to 15000000; a large one defeats the tensor filter")
    parser.add_argument("--from-file", default="map", help="the transfer mode of those rows; staged suits a GPU")
    parser.add_argument("--processor-time", action="store_true", help="for PoCL on a busy host: not the clock's time")
    parser.add_argument("--folder", default="/dev/shm", help="where galleries are written, at 16 bytes a number")
    arguments = parser.parse_args()
    measure = processor_time if arguments.processor_time else best_pass
    searches = [(metric, arguments.probes, "resident") for metric in ("l2", "dot", "cosine")]
    searches += [("l2", 1, "resident"), ("l2", 1, arguments.from_file)]

    print("| Dimension | Metric | Probes | Transfer | float32 | float64 | int32 | |\n|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=arguments.folder) as name:
        folder = Path(name)
        for dimension in arguments.dimensions:
            # The kernels pad a short vector, so it costs as much as one of 16.
            write_arrays(folder, "gallery", int(arguments.values) // max(dimension, 16), dimension, 1, arguments.offset)
            for metric, probes, transfer in searches:
                write_arrays(folder, "probes", probes, dimension, 2, arguments.offset)
                options = f"--metric {metric} --transfer {transfer}"
                passes = 20 if probes == 1 else 3
                base, *wide = (measure(arguments.riffle.resolve(), folder, kind, options, passes) for kind in TYPES)
                ratios = " | ".join(f"{seconds / base:.2f}" for seconds in wide)
                verdict = "met" if max(wide) <= TARGET * base else "SHORT"
                print(f"| {dimension} | `{metric}` | {probes:,} | `{transfer}` | {1000 * base:,.1f} ms | {ratios} "
                      f"| {verdict} |", flush=True)
        print(*json.loads((folder / "stats.json").read_text())["devices"])


if __name__ == "__main__":
    main()
