#!/usr/bin/python3
"""Searches NumPy arrays through libriffle, with ctypes. The loader must find it: LD_LIBRARY_PATH=build/src."""

import ctypes as c
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

riffle = c.CDLL("libriffle.so.0")
ResultsFunc = c.CFUNCTYPE(c.c_int, c.c_uint64, c.c_size_t, c.POINTER(c.c_uint64), c.POINTER(c.c_int64),
                          c.POINTER(c.c_double), c.c_void_p, c.c_void_p)


class GError(c.Structure):
    _fields_ = [("domain", c.c_uint32), ("code", c.c_int), ("message", c.c_char_p)]


def call(name: str, *arguments: object) -> c.c_void_p:
    """Calls a function whose last parameter is a GError; one that has none ignores it."""
    function, error = getattr(riffle, name), c.POINTER(GError)()
    function.restype = c.c_void_p
    result = function(*arguments, c.byref(error))
    if error:
        message = error.contents.message.decode()
        riffle.g_error_free(error)
        raise RuntimeError(message)
    return c.c_void_p(result)


def nearest(gallery: NDArray[Any], probes: NDArray[Any], k: int, metric: str) -> NDArray[np.int64]:
    """The best k rows of `gallery` for each row of `probes`, padded with -1. Bits come packed, as uint8."""
    found = np.full((len(probes), k), -1, np.int64)
    filled = np.zeros(len(probes), int)

    def keep(first: int, count: int, offsets: Any, records: Any, *_: object) -> int:
        for i, probe in enumerate(range(first, first + count)):
            row = records[offsets[i] : offsets[i + 1]]
            found[probe, filled[probe] : filled[probe] + len(row)] = row
            filled[probe] += len(row)
        return 1

    with ExitStack() as stack:

        def own(pointer: c.c_void_p, free: str) -> c.c_void_p:
            stack.callback(getattr(riffle, free), pointer)
            return pointer

        def wrap(rows: NDArray[Any]) -> c.c_void_p:
            view = own(call("g_bytes_new_static", c.c_void_p(rows.ctypes.data), c.c_size_t(rows.nbytes)), "g_bytes_unref")
            width = c.c_size_t(rows.shape[1])
            if metric in ("hamming", "tanimoto"):
                return own(call("riffle_gallery_new_bits", view, width), "riffle_gallery_unref")
            return own(call("riffle_gallery_new_vectors", view, rows.dtype.name.encode(), width), "riffle_gallery_unref")

        gallery, probes = np.ascontiguousarray(gallery), np.ascontiguousarray(probes)
        options = own(call("riffle_options_new"), "riffle_options_free")
        matcher = own(call("riffle_matcher_new"), "riffle_matcher_free")
        call("riffle_options_set", options, b"metric", metric.encode())
        call("riffle_options_set", options, b"k", str(k).encode())
        call("riffle_matcher_place", matcher, wrap(gallery), options, None)
        call("riffle_matcher_search", matcher, wrap(probes), ResultsFunc(keep), None, None)
    return found


if __name__ == "__main__":
    vectors = np.random.default_rng(1).standard_normal((10_000, 100), np.float32)
    print(nearest(vectors, vectors[[7, 4242]] + np.float32(0.01), 3, "l2")[:, 0])
