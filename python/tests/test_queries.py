"""Subsets, groups, filters, clusters, masks and shifts, as keywords."""

import pickle

import numpy as np
import pytest
import riffle
from scans import BITS, CODES, assert_same, best, hamming

DISTANCES = hamming(CODES[:12], CODES)


@pytest.fixture(scope="module")
def matcher():
    with riffle.Matcher(CODES, metric="hamming") as shared:
        yield shared


def test_subsets(matcher):
    odd = np.arange(300) % 2 == 1
    np.save("odd.npy", odd)
    expected = best(np.where(odd, DISTANCES, np.inf), 10)
    for rows in odd, odd.astype(int), np.flatnonzero(odd), range(1, 300, 2), set(range(1, 300, 2)), "odd.npy":
        assert_same(matcher.search(CODES[:12], only=rows), expected)
    assert_same(matcher.search(CODES[:12], except_=~odd), expected)
    assert_same(matcher.search(CODES[:12], **{"except": ~odd}), expected)
    assert matcher.search(CODES[0], k=2, only=[4, 5], except_=[4])[1].tolist() == [[5, -1]]
    assert matcher.search(CODES[0], k=1, only=[])[1].item() == -1
    assert matcher.search(CODES[0], k=1)[1].item() == 0
    for rows, cause in ([300], "only: there is no row 300"), (odd[1:], "299 flags"), ([0, 1, 1], "3 flags"):
        with pytest.raises(riffle.ArgumentError, match=cause):
            matcher.search(CODES[0], only=rows)


def test_groups_keep_their_labels(matcher):
    scores, groups = best(DISTANCES.reshape(4, 3, 30, 10).min(axis=(1, 3)), 2)
    labels = 1000 - np.arange(300) // 10
    np.savetxt("labels.txt", labels, "%d")
    texts = (1000 - groups).astype(str).astype(object)
    for source, expected in (
        (labels, 1000 - groups),
        ("every:10", groups),
        (labels.astype(str), texts),
        ("labels.txt", texts),
    ):
        found = matcher.search(CODES[:12], k=2, record_groups=source, probe_groups=list("dddcccbbbaaa"))
        assert_same(found, (scores, expected))
        assert pickle.loads(pickle.dumps(found)).probe_groups.tolist() == list("dcba")
    assert matcher.search(CODES[0], k=2, threshold=0, record_groups="labels.txt")[1].tolist() == [["1000", None]]
    for source, cause in (labels[1:], "299 labels"), (labels / 2, "whole numbers or of strings"):
        with pytest.raises(riffle.ArgumentError, match=cause):
            matcher.search(CODES[0], record_groups=source)


def test_a_limit_cuts_labels_flags_and_masks():
    labels, odd = np.arange(300) // 10, np.arange(300) % 2 == 1
    np.savetxt("labels.txt", labels)
    np.save("labels.npy", labels)
    np.save("odd.npy", odd)
    matcher = riffle.Matcher(CODES, metric="hamming", limit=100)
    scores, groups = best(DISTANCES[:, :100].reshape(12, 10, 10).min(axis=2), 2)
    for source in labels, labels[:100], "labels.txt", "labels.npy", [*labels[:100].astype(str), ""]:
        found = matcher.search(CODES[:12], k=2, record_groups=source)
        assert_same((found[0], found[1].astype(np.int64)), (scores, groups))
    expected = best(np.where(odd, DISTANCES, np.inf)[:, :100], 10)
    for rows in odd, odd[:100], odd.astype(int), np.flatnonzero(odd), "odd.npy":
        assert_same(matcher.search(CODES[:12], only=rows), expected)
    assert matcher.search(CODES[0], k=2, only=[0, 1, 1, 200])[1].tolist() == [[0, 1]]
    assert len(riffle.Matcher(CODES, record_masks=CODES, record_groups=labels, limit=100)) == 100
    with pytest.raises(riffle.ArgumentError, match="300 labels, but probes has 12"):
        matcher.search(CODES[:12], probe_groups=labels)

    uncut = riffle.Matcher(CODES[:100], metric="hamming", limit=100)
    for options in {"record_groups": labels}, {"record_groups": "labels.txt"}, {"only": odd}:
        with pytest.raises(riffle.ArgumentError, match=r"300 (labels|flags)"):
            uncut.search(CODES[0], **options)


def test_every_row_needs_a_label(matcher):
    for missing in "", np.nan:
        for labels in ["a", missing, "nan"], np.array(["a", missing, "nan"], object):
            with pytest.raises(riffle.ArgumentError, match="probe_groups: row 1 has no label"):
                matcher.search(CODES[:3], probe_groups=labels)
    assert matcher.search(CODES[:2], probe_groups=["nan", "a"]).probe_groups.tolist() == ["nan", "a"]
    from_h5py = np.array([b"a", b"bc"], object)
    assert matcher.search(CODES[:2], probe_groups=from_h5py).probe_groups.tolist() == [b"a", b"bc"]
    assert matcher.search(CODES[:0], probe_groups=[])[1].shape == (0, 10)


def test_coverage():
    matcher = riffle.Matcher(CODES, metric="hamming", record_groups=np.arange(300) // 10 + 7, group_score="coverage")
    found = matcher.range_search(CODES[7:11], 0, probe_groups="every:4")
    assert [each.tolist() for each in found] == [[0, 2], [0.75, 0.25], [7, 8]]
    assert found.reverse_scores.tolist() == [0.3, 0.1] and found.shifts is None


def test_ratio_and_mutual(matcher):
    probes = np.concatenate([CODES[:2], ~CODES[:1], CODES[:1] ^ np.uint8([1, 0, 0, 0, 0, 0, 0, 0])])
    assert matcher.search(probes, ratio=0.5)[1].tolist() == [[0], [1], [-1], [0]]
    assert matcher.search(probes[[0, 1, 3]], mutual=True)[1].tolist() == [[0], [1], [-1]]


def test_clusters():
    matcher = riffle.Matcher(CODES[[0, 1, 2, 1, 0, 1]], metric="hamming", k=3)
    assert matcher.clusters(2).tolist() == [0, 1, -1, 1, 0, 1]


def test_masks_and_shifts():
    masks = np.ones_like(BITS, bool)
    masks[:, :16] = False
    matcher = riffle.Matcher(CODES, record_masks=np.packbits(masks, axis=1))
    probes = np.roll(BITS[:3] ^ ~masks[:3], -2, axis=1)
    found = matcher.search(probes, k=1, probe_masks=np.ones((3, 64), bool), shifts=3)
    assert [each.ravel().tolist() for each in (*found, found.shifts)] == [[0, 0, 0], [0, 1, 2], [2, 2, 2]]
    with pytest.raises(riffle.ArgumentError, match="give probe_masks too"):
        matcher.search(CODES[:3])
    matcher.update([9], ~CODES[:1], probe_masks=masks[:1])
    assert matcher.search(~CODES[:1], k=1, probe_masks=masks[:1])[1].item() == 9
