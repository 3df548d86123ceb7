"""Searches, updates and what a matcher tells of itself."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
import riffle
from scans import CODES, VECTORS, assert_same, best, hamming, l2, run_script


@pytest.fixture(scope="module")
def matcher():
    with riffle.Matcher(CODES, metric="hamming") as shared:
        yield shared


def test_best_k(matcher):
    distances = hamming(CODES[:7], CODES)
    assert_same(matcher.search(CODES[:7]), best(distances, 10))
    # The second search with these options takes the way of short searches.
    for _ in range(2):
        assert_same(matcher.search(CODES[:7], np.int32(3)), best(distances, 3))
    assert (matcher.last_search.probes, matcher.last_search.matches) == (7, 21)


def test_a_loop_of_searches(matcher):
    for k in 2, 2, 2, 5, 5, 302, 302:
        for count in 1, 4, 0:
            scores, records = matcher.search(CODES[10 : 10 + count], k)
            assert scores.shape == records.shape == (count, k) and scores.flags.writeable
            assert_same((scores[:, :300], records[:, :300]), best(hamming(CODES[10 : 10 + count], CODES), min(k, 300)))


def test_padding(matcher):
    scores, records = best(hamming(CODES[:7], CODES), 5)
    scores, records = np.where(scores > 22, np.nan, scores), np.where(scores > 22, -1, records)
    assert 7 < (records >= 0).sum() < 35
    assert_same(matcher.search(CODES[:7], k=5, threshold=22), (scores, records))
    scores, records = matcher.search(CODES[:2], k=302)
    assert (records[:, :300] >= 0).all() and (records[:, 300:] == -1).all() and np.isnan(scores[:, 300:]).all()


@pytest.mark.parametrize("threshold", [0, 22, 64])
def test_range(matcher, threshold):
    # Half a million matches come in several batches, which split some probes. The last probes may have none.
    probes = np.concatenate([np.tile(CODES, (6, 1)), ~CODES[:3]])
    scores, records = best(hamming(probes, CODES), 300)
    passes = scores <= threshold
    offsets = np.concatenate([[0], passes.sum(axis=1).cumsum()])
    assert_same(matcher.range_search(probes, threshold), (offsets, scores[passes], records[passes]))


def test_nothing_to_search(matcher):
    assert [each.shape for each in matcher.search(CODES[:0], k=3)] == [(0, 3), (0, 3)]
    assert [each.tolist() for each in matcher.range_search(CODES[:0], 3)] == [[0], [], []]
    assert riffle.Matcher(CODES[:0], metric="hamming").search(CODES[:2], k=1)[1].tolist() == [[-1], [-1]]


def test_self(matcher):
    distances = hamming(CODES, CODES) + np.diag(np.full(300, np.inf))
    assert_same(matcher.search(k=2), best(distances, 2))
    assert_same(matcher.search(k=2, self=True), best(distances, 2))


def test_options_are_defaults():
    matcher = riffle.Matcher(CODES, metric="hamming", k=2, limit=100, transfer="staged", chunk=256, device_memory="1G")
    assert_same(matcher.search(CODES[:3]), best(hamming(CODES[:3], CODES[:100]), 2))
    assert matcher.search(CODES[:3], k=4)[0].shape == (3, 4)
    assert (len(matcher), matcher.placement.transfer, matcher.placement.record_bytes) == (100, "staged", 8)


def test_update():
    gallery = VECTORS.copy()
    matcher = riffle.Matcher(gallery)
    matcher.update([5, 299], [[50, 0, 0, 0], [0, 50, 0, 0]])
    matcher.update(7, np.full(4, 0.5))
    matcher.update(np.arange(300) == 9, VECTORS[:1])
    matcher.update([], VECTORS[:0])
    for rows, records, cause in [
        ([1, 2], [[1, 1, 1, 1], [0.1, 0, 0, 0]], "float32 cannot hold exactly"),
        ([1, 300], VECTORS[:2], "no row 300"),
        ([-1], VECTORS[:1], "counted from 0"),
        ([1.5], VECTORS[:1], "row numbers"),
        ([1], VECTORS[:2], "must be as many"),
        ([1], VECTORS[:1, :3], "same width"),
    ]:
        with pytest.raises(riffle.ArgumentError, match=cause):
            matcher.update(rows, records)
    np.testing.assert_array_equal(gallery, VECTORS)
    changed = VECTORS.copy()
    changed[[5, 299, 7, 9]] = [[50, 0, 0, 0], [0, 50, 0, 0], [0.5] * 4, VECTORS[0]]
    assert_same(matcher.search(changed[:10], k=300), best(l2(changed[:10], changed), 300))


def test_files_and_ids():
    np.save("first.npy", CODES[:100])
    np.save(os.fsdecode(b"r\xe9st.npy"), CODES[100:])
    Path("probes.txt").write_text("".join(row.tobytes().hex() + "\n" for row in CODES[98:102]))
    Path("ids.txt").write_text("".join(f"né {row}\n" for row in range(300)), "utf-8")
    paths = ["first.npy", Path(os.fsdecode(b"r\xe9st.npy"))]
    for gallery in paths, CODES:
        matcher = riffle.Matcher(gallery, metric="hamming", record_ids=Path("ids.txt"))
        assert_same(matcher.search("probes.txt"), best(hamming(CODES[98:102], CODES), 10))
        assert matcher.ids([[101, -1]]).tolist() == [["né 101", None]]
    with pytest.raises(riffle.ArgumentError, match="from -1 to 299"):
        matcher.ids([300])


def test_trace():
    with riffle.Matcher(CODES, metric="hamming", trace=True) as matcher:
        matcher.search(CODES[:1])
    matcher.save_trace(Path("trace.json"))
    events = json.loads(Path("trace.json").read_text())
    assert any("NDRange" in event["name"] for event in events)
    with pytest.raises(riffle.Error, match="nowhere") as failure:
        matcher.save_trace("nowhere/trace.json")
    assert not isinstance(failure.value, ValueError)


def test_devices(matcher):
    [default] = [device for device in riffle.devices() if device.is_default]
    assert default.name == matcher.placement.device and "staged" in default.transfers
    assert riffle.Matcher(CODES, metric="hamming", device=[default]).placement.device == default.name


def test_readme():
    readme = Path(__file__).parents[2].joinpath("README.md").read_text()
    [lines] = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    assert run_script(lines) == "[0 1 2]\n"
