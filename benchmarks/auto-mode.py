#!/usr/bin/env python3
"""Sets `--transfer auto` and `--readback auto` beside every named mode that the device has.

Each mode runs several times, by turns, and its best time counts. The time is that of set-up and all searches, since some
modes pay at the start for what they save later. Exits with 1 if `auto` takes over 10% longer than the best named mode.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ALLOWED_RATIO = 1.1


@dataclass
class Timing:
    seconds: float = float("inf")
    processor_seconds: float = float("inf")
    picked: str = ""


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed: {done.stderr.strip()}")
    return done.stdout


def time_once(match: list[str], option: str, mode: str, timing: Timing) -> None:
    before = processor_seconds()
    stats = json.loads(run([*match, f"--{option}", mode, "--stats", "-", "-o", "/dev/null"]))
    timing.processor_seconds = min(timing.processor_seconds, processor_seconds() - before)
    timing.seconds = min(timing.seconds, stats["setup_seconds"] + sum(each["seconds"] for each in stats["passes"]))
    timing.picked = stats[option]


def compare(title: str, match: list[str], option: str, modes: list[str], turns: int) -> bool:
    """`auto` and the mode that it picks are the same work, so the better of their times counts for both."""
    time_once(match, option, "auto", Timing())  # This builds the kernels.
    timings = {mode: Timing() for mode in ["auto", *modes]}
    for _ in range(turns):
        for mode, timing in timings.items():
            time_once(match, option, mode, timing)
    print(f"\n{title:<24} {'seconds':>8} {'processor':>10}")
    for mode, timing in timings.items():
        print(f"{mode:<24} {timing.seconds:8.3f} {timing.processor_seconds:10.3f}")
    same = [timings["auto"], timings[timings["auto"].picked]]
    ratio = min(each.seconds for each in same) / min(each.seconds for each in timings.values())
    processor_ratio = min(each.processor_seconds for each in same) / min(
        each.processor_seconds for each in timings.values()
    )
    print(f"auto is {same[0].picked}: {ratio:.2f} times the best time, {processor_ratio:.2f} times the processor time")
    return ratio <= ALLOWED_RATIO


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--riffle", default=str(Path(__file__).parent.parent / "build" / "riffle"))
    parser.add_argument("--device", type=int, help="its index in `riffle devices`; default: Riffle's choice")
    parser.add_argument("--records", default="16M", help="of 32 bytes each")
    parser.add_argument("--searches", default="8", help="for the table of repeated searches")
    parser.add_argument("--turns", type=int, default=5)
    arguments = parser.parse_args()
    devices = json.loads(run([arguments.riffle, "devices", "--json"]))["devices"]
    chosen = [
        each for each in devices if each["index"] == arguments.device or (arguments.device is None and each["default"])
    ]
    if not chosen:
        parser.error(f"there is no device {arguments.device}")
    device = chosen[0]
    print(f"{device['name']}, {device['platform']} {device['driver']}")
    with tempfile.TemporaryDirectory() as folder:
        gallery, probe = f"{folder}/gallery.npy", f"{folder}/probe.npy"
        run(
            [
                arguments.riffle,
                "generate",
                gallery,
                "--records",
                arguments.records,
                "--probes",
                probe,
                "--probe-count",
                "1",
            ]
        )
        match = [
            arguments.riffle,
            "match",
            gallery,
            probe,
            "--metric",
            "hamming",
            "--device",
            str(device["index"]),
            "--quiet",
        ]
        tables = [
            ("One search", [], "transfer"),
            (f"{arguments.searches} searches", ["--repeat", arguments.searches], "transfer"),
            ("Many results", ["--threshold", "112"], "readback"),
        ]
        passed = [
            compare(title, match + options, option, device[f"{option}s"], arguments.turns)
            for title, options, option in tables
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
