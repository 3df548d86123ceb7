"""Failures and warnings, in Python's terms."""

import os
import pickle
import re

import numpy as np
import pytest
import riffle
from riffle._errors import reword
from scans import CODES, VECTORS, assert_same, best, hamming, run_script


def refused(cause):
    return pytest.raises(riffle.ArgumentError, match=re.escape(cause))


def test_questions_name_keywords():
    with refused('may be packed bits or vectors; give metric="hamming"'):
        riffle.Matcher(CODES)
    matcher = riffle.Matcher(CODES, metric="hamming")
    signed = (CODES[:3].astype(np.int16) - 128).astype(np.int8)
    with refused('probes: holds int8 and gallery does not; give probe_type="offset-bits" if'):
        matcher.search(signed)
    assert_same(matcher.search(signed, probe_type="offset-bits"), best(hamming(CODES[:3], CODES), 10))


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("with --id-column and --probe-id-column", "with id_column and probe_id_column"),
        ("give --id-column 1 or --id-column none", 'give id_column=1 or id_column="none"'),
        ("give --metric l2, dot or cosine for vectors", 'give metric="l2", "dot" or "cosine" for vectors'),
        ("it needs --self and --except too", "it needs self=True and except_ too"),
        ("lower --host-memory or -k", "lower host_memory or k"),
        ("--threshold 0.5 is no score", "threshold=0.5 is no score"),
        ("my--type bits.npy, --odd name.npy: cannot open it", "my--type bits.npy, --odd name.npy: cannot open it"),
    ],
)
def test_rewording(message, reworded):
    assert reword(message) == reworded


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 0}, "k: "),
        ({"k": 2.5}, "k: "),
        ({"k": True}, "k: "),
        ({"k": 2**62}, "no memory for rows"),
        ({"threshold": 0.5}, 'threshold=0.5 is no score under metric="hamming"'),
        ({"threshold": float("nan")}, "is not a number"),
        ({"treshold": 3}, "there is no option treshold; did you mean threshold?"),
        ({"output": "out.tsv"}, "only for the command line"),
        ({"chunk": "1M"}, "give such options to riffle.Matcher"),
        ({"metric": "l2"}, "compares vectors"),
        ({"metric": "a\0b"}, "NUL"),
        ({"metric": object()}, "metric cannot be"),
        ({"self": True}, "either probes or self=True"),
    ],
)
def test_wrong_options(options, cause):
    matcher = riffle.Matcher(CODES, metric="hamming")
    with refused(cause):
        matcher.search(CODES[:2], **options)
    assert matcher.search(CODES[:2], k=1)[1].tolist() == [[0], [1]]


def test_wrong_calls():
    with refused("missing.npy: cannot open it"):
        riffle.Matcher("missing.npy")
    with refused("give the path to save_trace"):
        riffle.Matcher(VECTORS, trace="trace.json")
    with riffle.Matcher(VECTORS) as matcher:
        with refused("needs a threshold"):
            matcher.range_search(VECTORS)
        with refused("trace=True"):
            matcher.save_trace("trace.json")
    matcher.close()
    for call in matcher.search, lambda: matcher.search(VECTORS), lambda: matcher.update(0, VECTORS[0]):
        with refused("is closed"):
            call()


def test_kinds_of_error():
    assert issubclass(riffle.ArgumentError, riffle.Error) and issubclass(riffle.ArgumentError, ValueError)
    with pytest.raises(riffle.Error) as failure:
        riffle.Matcher(VECTORS, device_memory=1)
    assert not isinstance(failure.value, ValueError)
    assert str(pickle.loads(pickle.dumps(failure.value))) == str(failure.value)


def test_warnings():
    matcher = riffle.Matcher(VECTORS)
    for _ in range(2):
        with pytest.warns(riffle.RiffleWarning, match="NaN") as caught:
            records = matcher.search(np.full(4, np.nan, np.float32), k=1)[1]
        assert records.item() == -1 and [each.filename for each in caught] == [__file__]


def test_warnings_of_files():
    for name in "gallery", "probes":
        with open(f"{name}.fps", "w") as file:
            file.write(f"#FPS1\n#type={name}\n0123456789abcdef\tx\n")
    with pytest.warns(riffle.RiffleWarning, match="fingerprints of type 'probes'"):
        riffle.Matcher("gallery.fps", metric="hamming").search("probes.fps")


@pytest.mark.skipif("RIFFLE_SIMCARD" not in os.environ, reason="only `meson test` names the simulated card")
def test_recovery_from_a_failed_device(monkeypatch):
    monkeypatch.setenv("OPENCL_LAYERS", os.environ["RIFFLE_SIMCARD"])
    output = run_script("""
        import ctypes, os, numpy as np, riffle

        card = ctypes.CDLL(os.environ["RIFFLE_SIMCARD"])
        matcher = riffle.Matcher(np.zeros((300, 4), np.float32))
        probe = np.ones(4, np.float32)
        matcher.update(7, probe)
        for call in lambda: matcher.search(probe, k=1), lambda: matcher.update(9, probe + 1):
            matcher.search(probe, k=1)
            card.simcard_fail(ctypes.c_uint64(1), True)
            try:
                call()
            except riffle.Error as failure:
                print(type(failure).__name__)
            card.simcard_fail(ctypes.c_uint64(0), False)
            print(matcher.search(probe, k=1)[1].item())
    """)
    assert output.split() == ["Error", "7", "Error", "7"]
