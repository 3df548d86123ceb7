"""Arrow's columns, and so Parquet files."""

import numpy as np
import pytest
import riffle
from riffle._arrays import as_array
from scans import CODES, VECTORS, assert_same, best, hamming, l2, run_script


@pytest.fixture
def arrow():
    return pytest.importorskip("pyarrow")


def test_lists(arrow):
    fixed = arrow.FixedSizeListArray.from_arrays(arrow.array(VECTORS.ravel()), 4)
    loose = arrow.ListArray.from_arrays(np.arange(0, 1201, 4), fixed.values)
    tensors = arrow.FixedShapeTensorArray.from_numpy_ndarray(VECTORS)
    expected = best(l2(VECTORS[3:8], VECTORS[1:]), 10)
    for column in fixed, loose, tensors, arrow.chunked_array([fixed]), arrow.table({"vector": fixed}):
        assert np.shares_memory(as_array(column[1:], "gallery"), VECTORS)
        assert_same(riffle.Matcher(column[1:]).search(column[3:8]), expected)
    assert_same(riffle.Matcher(arrow.chunked_array([loose[1:9], loose[9:]])).search(loose[3:8]), expected)


def test_binaries(arrow):
    fixed = arrow.FixedSizeBinaryArray.from_buffers(arrow.binary(8), 300, [None, arrow.py_buffer(CODES)])
    assert np.shares_memory(as_array(fixed[1:], "gallery"), CODES)
    for column in fixed, fixed.cast(arrow.binary()), fixed.cast(arrow.large_binary()):
        found = riffle.Matcher(column[1:], metric="hamming").search(column[3:8])
        assert_same(found, best(hamming(CODES[3:8], CODES[1:]), 10))


def test_refused(arrow):
    for column, cause in [
        (arrow.array([[1.0, 2.0], None]), "null"),
        (arrow.array([[1.0, 2.0], [1.0, None]]), "null"),
        (arrow.array([[1.0, 2.0], [1.0], [1.0, 2.0, 3.0]]), "row 1 has 1 values, but the first has 2"),
        (arrow.array([b"ab", b"c"]), "width"),
        (arrow.table({"id": [1], "vector": [[1.0]]}), r"the columns \['id', 'vector'\]"),
    ]:
        with pytest.raises(riffle.ArgumentError, match=cause):
            riffle.Matcher(column)


def test_line_for_parquet(arrow):
    """The refusal of a Parquet file ends in a line of Python that searches it."""
    table = arrow.table({"id": ["a", "b", "c"], "embedding": [[0, 0, 0, 0.5], [9, 0, 0, 0], [1, 0, 0, 0]]})
    pytest.importorskip("pyarrow.parquet").write_table(table, "it's.parquet")
    with pytest.raises(riffle.ArgumentError, match="is a Parquet file") as refusal:
        riffle.Matcher("it's.parquet")
    assert "[[ 0,  2,  1, -1," in run_script(str(refusal.value).splitlines()[-1])
