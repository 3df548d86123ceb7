"""Arrays of every kind and layout are read as their .npy files would be, and where they lie."""

import array
import gc
import re
import tracemalloc
import weakref

import numpy as np
import pytest
import riffle
from riffle._arrays import as_array
from scans import BITS, CODES, VECTORS, assert_same, best, hamming, l2

NEAREST_CODES = best(hamming(CODES[:5], CODES), 10)
NEAREST_VECTORS = best(l2(VECTORS[:5], VECTORS), 10)


class OnlyDLPack:
    def __init__(self, values, device=1):
        self.values, self.device = values, device

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device, 0


SPELLINGS = {
    "bool": BITS.astype(bool),
    "zeros and ones": BITS.astype(np.int64),
    "signs": BITS.astype(np.float32) * 2 - 1,
    "matrices": BITS.astype(bool).reshape(-1, 8, 8),
    "matrices by column": np.asfortranarray(BITS.astype(bool).reshape(-1, 8, 8)),
    "bytes": [row.tobytes() for row in CODES],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_bits(spelling):
    rows = SPELLINGS[spelling]
    assert_same(riffle.Matcher(rows, metric="hamming").search(CODES[:5]), NEAREST_CODES)
    assert_same(riffle.Matcher(CODES, metric="hamming").search(rows[:5]), NEAREST_CODES)


def test_flat_arrays():
    hashes = CODES.view(np.uint64).ravel()
    assert_same(riffle.Matcher(hashes, metric="hamming").search(hashes[:5]), NEAREST_CODES)
    assert_same(riffle.Matcher(hashes.tolist(), metric="hamming").search(hashes[:5]), NEAREST_CODES)
    matcher = riffle.Matcher(CODES, metric="hamming")
    for probe in CODES[0], CODES[0].tobytes(), bytearray(CODES[0]), array.array("B", CODES[0]):
        assert_same(matcher.search(probe), [each[:1] for each in NEAREST_CODES])


LAYOUTS = {
    "int64": VECTORS.astype(np.int64),
    "float64": VECTORS.astype(np.float64),
    "big-endian": VECTORS.astype(">f4"),
    "by column": np.asfortranarray(VECTORS),
    "strided": np.repeat(VECTORS, 2, axis=1)[:, ::2],
    "reversed": VECTORS[::-1].copy()[::-1],
    "unaligned": np.frombuffer(b"x" + VECTORS.tobytes(), np.float32, offset=1).reshape(-1, 4),
    "buffer": memoryview(VECTORS),
    "DLPack": OnlyDLPack(VECTORS),
    "lists": VECTORS.tolist(),
    "objects": np.array([*VECTORS, None], object)[:-1],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_numbers(layout):
    matcher = riffle.Matcher(LAYOUTS[layout], metric="l2")
    assert_same([each[:5] for each in matcher.search(LAYOUTS[layout])], NEAREST_VECTORS)


def test_nothing_is_rounded():
    gallery = np.full((3, 4), 1e9) + [[2e-6], [1e-6], [0]]
    assert riffle.Matcher(gallery).search(gallery[2], k=3)[1].tolist() == [[2, 1, 0]]


@pytest.mark.parametrize("wrap", [np.asarray, memoryview, OnlyDLPack, lambda rows: rows.reshape(4, -1).T])
def test_no_copy(wrap):
    """A mode that streams reads the gallery at each search, so it sees a change only if it has the same memory."""
    gallery = np.zeros((300, 4), np.float32)
    matcher = riffle.Matcher(wrap(gallery), transfer="staged", chunk=1024)
    gallery[:] = 1
    assert matcher.search(np.zeros(4, np.float32), k=1)[0].item() == 4


def test_memory_map():
    np.save("gallery.npy", VECTORS)
    mapped = np.load("gallery.npy", mmap_mode="r")
    assert np.shares_memory(as_array(mapped, "gallery"), mapped)
    matcher = riffle.Matcher(mapped, transfer="staged", chunk=1024)
    del mapped
    assert_same(matcher.search(VECTORS[:5]), NEAREST_VECTORS)


def test_lifetime():
    gc.disable()
    try:
        for ending in "close", "drop":
            gallery, probes = VECTORS.copy(), VECTORS[:5].copy()
            held_gallery, held_probes = weakref.ref(gallery), weakref.ref(probes)
            matcher = riffle.Matcher(gallery, transfer="staged", chunk=1024)
            del gallery
            found = matcher.search(probes)
            del probes
            assert held_gallery() is not None and held_probes() is None
            if ending == "close":
                matcher.close()
            else:
                del matcher
            assert held_gallery() is None
            assert_same(found, NEAREST_VECTORS)
    finally:
        gc.enable()


def test_searches_leave_nothing():
    matcher = riffle.Matcher(VECTORS)
    tracemalloc.start()
    sizes = []
    for _ in range(2):
        for _ in range(200):
            matcher.search(VECTORS[:1].copy(), k=301)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 200 * 16


@pytest.mark.parametrize(
    ("gallery", "cause"),
    [
        (None, "its type is NoneType"),
        ({"a": 1}, "its type is dict"),
        ([[1.0, 2.0], [3.0]], "gallery: "),
        (np.float32(1), "0 dimensions"),
        (VECTORS.astype(np.complex64), "complex numbers"),
        (np.zeros((3, 2), "M8[s]"), "dates or times"),
        (VECTORS.reshape(-1, 2, 2), "more than 2 dimensions"),
        (np.ma.masked_less(VECTORS, 0), "masked"),
        (OnlyDLPack(VECTORS, device=2), "lies on a device"),
        (np.full((3, 4), 2**60 + 1), 'beyond 2^53, the limit for exact integers; type="float64" rounds'),
    ],
)
@pytest.mark.filterwarnings("ignore:Creating an ndarray from ragged")
def test_refused(gallery, cause):
    with pytest.raises(riffle.ArgumentError, match=re.escape(cause)):
        riffle.Matcher(gallery, metric="l2")


def test_torch():
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(VECTORS, requires_grad=True)
    assert as_array(tensor, "gallery").ctypes.data == tensor.data_ptr()
    assert_same(riffle.Matcher(tensor).search(tensor[:5]), NEAREST_VECTORS)
    assert_same(riffle.Matcher(tensor.bfloat16()).search(tensor.bfloat16().T.contiguous().T[:5]), NEAREST_VECTORS)
