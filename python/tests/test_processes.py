"""Threads, other processes, Ctrl+C and progress."""

import io
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import riffle
from scans import CODES, RANDOM, assert_same, best, hamming, run_script


@pytest.fixture(scope="module")
def endless():
    """Codes whose search against themselves would take even a card minutes, so that it ends only when it is stopped."""
    return RANDOM.integers(0, 256, (30_000_000 if riffle.devices()[0].type == "gpu" else 3_000_000, 8), np.uint8)


def test_threads():
    shared = riffle.Matcher(CODES, metric="hamming")

    def search(row):
        matcher = shared if row % 8 else riffle.Matcher(CODES, metric="hamming")
        assert_same(matcher.search(CODES[row], k=1 + row % 3), best(hamming(CODES[[row]], CODES), 1 + row % 3))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(search, range(32)))


def test_ctrl_c(endless):
    """The signal is sent from Python in mid-search, which also shows that the search has released the GIL."""
    searching = threading.Event()

    def note(stage, fraction):
        if stage == "Searching" and fraction and 0 < fraction < 1:
            searching.set()

    def interrupt():
        searching.wait()
        os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    matcher = riffle.Matcher(endless, metric="hamming", progress=note)
    # A short search with the same options must not make the long one seem short.
    matcher.search(endless[5], k=1)
    searching.clear()
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        matcher.search(endless, k=1)
    signal.signal(signal.SIGINT, earlier)
    assert matcher.search(endless[5], k=1)[1].item() == 5


def test_bar(endless, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            super().write(text)
            if "Searching [" in text:
                raise KeyboardInterrupt

    monkeypatch.setattr("riffle._tasks._BAR_DELAY_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(KeyboardInterrupt):
        riffle.Matcher(endless, metric="hamming").search()
    *_, bar, blank, end = sys.stderr.getvalue().split("\r")
    assert bar.endswith("%") and (blank, end) == (" " * len(bar), "")


def test_second_ctrl_c_ends_the_wait():
    """Nothing can cancel the opening of a pipe that nobody writes to."""
    os.mkfifo("pipe")
    assert "ended" in run_script("""
        import signal, riffle

        def interrupt(stage, fraction):
            if stage == "Reading":
                signal.signal(signal.SIGALRM, signal.default_int_handler)
                signal.setitimer(signal.ITIMER_REAL, 0.1)
                raise KeyboardInterrupt

        try:
            riffle.Matcher("pipe", progress=interrupt)
        except KeyboardInterrupt:
            print("ended")
    """)


def test_multiprocessing():
    lines = run_script("""
        import multiprocessing, numpy as np, riffle

        gallery = np.arange(40, dtype=np.float32).reshape(10, 4)

        def with_own(row):
            return riffle.Matcher(gallery).search(gallery[row], k=1)[1].item()

        def with_inherited(row):
            with matcher:
                return matcher.search(gallery[row])

        def attempt(method, function, argument):
            with multiprocessing.get_context(method).Pool(1) as pool:
                try:
                    print(pool.apply(function, [argument]), flush=True)
                except riffle.Error as failure:
                    print(failure, flush=True)

        if __name__ == "__main__":
            attempt("fork", with_own, 3)
            matcher = riffle.Matcher(gallery, trace=True)
            attempt("spawn", with_own, 4)
            attempt("fork", with_own, 5)
            attempt("fork", with_inherited, 6)
            attempt("fork", matcher.search, gallery)
            print(matcher.search(gallery[7], k=1)[1].item())
    """).splitlines()
    assert lines[:2] == ["3", "4"] and lines[5] == "7"
    assert "spawn" in lines[2] and "spawn" in lines[3] and "make one in each process" in lines[4]
