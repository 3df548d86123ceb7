#!/usr/bin/env python3
"""Holds --ratio and --mutual to OpenCV's BFMatcher, on the ORB and SIFT descriptors of any photographs.

The first photograph is also turned and shrunk to give the probes. It needs opencv-python, and exits with 1 if a match
differs for any cause but a tie.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np

RATIO = 0.75


def run_riffle(riffle: Path, records: Any, probes: Any, options: str) -> dict[int, int]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/records.npy", records)
        np.save(f"{folder}/probes.npy", probes)
        text = subprocess.check_output([riffle, "match", "records.npy", "probes.npy", "--quiet", *options.split()],
                                       cwd=folder, text=True)
    return {int(cells[0]): int(cells[2]) for cells in map(str.split, text.splitlines()[1:])}


def is_tied(norm: int, row: Any, others: Any) -> bool:
    best, second = cv2.BFMatcher(norm).knnMatch(row[None], others, k=2)[0]
    return bool(best.distance == second.distance)


def compare(riffle: Path, name: str, records: Any, probes: Any) -> bool:
    norm, metric = (cv2.NORM_HAMMING, "hamming") if name == "ORB" else (cv2.NORM_L2, "l2")
    pairs = cv2.BFMatcher(norm).knnMatch(probes, records, k=2)
    answers = {
        f"--ratio {RATIO}": [best for best, second in pairs if best.distance < RATIO * second.distance],
        "--mutual": cv2.BFMatcher(norm, crossCheck=True).match(probes, records),
    }
    agrees = True
    for options, matches in answers.items():
        theirs = {match.queryIdx: match.trainIdx for match in matches}
        ours = run_riffle(riffle, records, probes, f"--metric {metric} {options}")
        differing = set(ours.items()) ^ set(theirs.items())
        wrong = [(probe, record) for probe, record in differing
                 if not is_tied(norm, probes[probe], records) and not is_tied(norm, records[record], probes)]
        print(f"{name}, {len(records):,} records, {len(probes):,} probes, {options}: {len(ours)} matches, "
              f"OpenCV {len(theirs)}; {len(differing) - len(wrong)} differ by a tie, {len(wrong)} otherwise")
        agrees &= not wrong
    return agrees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photographs", nargs="+")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build", help="the build folder")
    arguments = parser.parse_args()
    images = [cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in arguments.photographs]
    height, width = images[0].shape
    turned = cv2.warpAffine(images[0], cv2.getRotationMatrix2D((width / 2, height / 2), 20, 0.8), (width, height))
    agrees = True
    for name, detector in (("ORB", cv2.ORB_create(2000)), ("SIFT", cv2.SIFT_create())):
        records = np.concatenate([detector.detectAndCompute(image, None)[1] for image in images])
        agrees &= compare(arguments.build.resolve() / "riffle", name, records, detector.detectAndCompute(turned, None)[1])
    raise SystemExit(0 if agrees else 1)


if __name__ == "__main__":
    main()
