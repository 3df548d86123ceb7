"""Plain scans in NumPy, and the data that the tests share. Few widths are used, since each needs a kernel of its own."""

import subprocess
import sys
import textwrap

import numpy as np

RANDOM = np.random.default_rng(1)
CODES = RANDOM.integers(0, 256, (300, 8), np.uint8)
BITS = np.unpackbits(CODES, axis=1)
# Small whole numbers, whose scores are exact in every type.
VECTORS = RANDOM.integers(-20, 20, (300, 4)).astype(np.float32)


def hamming(probes, gallery):
    return np.unpackbits(probes[:, None] ^ gallery[None], axis=2).sum(axis=2).astype(np.float64)


def l2(probes, gallery):
    return ((probes[:, None].astype(np.float64) - gallery[None]) ** 2).sum(axis=2)


def best(distances, k):
    records = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, records, axis=1), records


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(one, other)
        assert one.dtype == other.dtype


def run_script(text):
    """Runs a program that needs a process to itself, and returns what it printed."""
    with open("script.py", "w") as script:
        script.write(textwrap.dedent(text))
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout
