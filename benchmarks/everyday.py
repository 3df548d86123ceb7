"""The `everyday` rows of targets.py: searches of millions of records, each timed beside its target on an H100."""

import json
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas
import samples
import torch
from samples import Sample, Tensor

DISTANCES = ("hamming", "l2")
PASSES = 3
CHECKED_PROBES = 4

# A maker takes the numbers of records and of probes.
Maker = Callable[[int, int], Sample]


@dataclass(frozen=True)
class Row:
    data: str
    make: Maker
    metric: str
    target_ms: int
    k: int = 10
    threshold: float | None = None  # A search by threshold has no k, and writes TSV.
    records: int = 10**6
    probes: int = 10**4  # With 0, the gallery is searched by itself.
    kernel: str = "auto"


def bits(width: int) -> Maker:
    return lambda records, probes: Sample(samples.random_bits(records, width),
                                          samples.random_bits(probes, width) if probes else None)


def fingerprints(records: int, _probes: int) -> Sample:
    return Sample(samples.fingerprints(records), None)


def short_vectors(records: int, probes: int) -> Sample:
    return samples.embeddings(records, probes, dimension=128, typical_cosine=0)


def long_vectors(records: int, probes: int) -> Sample:
    return samples.embeddings(records, probes, dimension=768, typical_cosine=0.75)


def converted(make: Maker, convert: Callable[[Tensor], Tensor]) -> Maker:
    def make_converted(records: int, probes: int) -> Sample:
        sample = make(records, probes)
        return Sample(convert(sample.gallery), convert(sample.probes))

    return make_converted


def quantise(vectors: Tensor) -> Tensor:
    return (vectors * 600).clamp(-127, 127).to(torch.int8)


hashes = bits(256)
ROWS = (
    Row("256 bits", hashes, "hamming", 5),
    Row("256 bits", hashes, "hamming", 10, k=100),
    Row("256 bits", hashes, "hamming", 50, k=1000),
    Row("256 bits", hashes, "hamming", 1500, threshold=106),
    Row("256 bits", hashes, "hamming", 200, k=1000, records=10**8),
    Row("256 bits", hashes, "hamming", 300, probes=0),
    Row("12,800 bits", bits(12800), "hamming", 12, probes=1000),
    Row("2,048 sparse bits", fingerprints, "tanimoto", 3000, threshold=0.7, records=2 * 10**6, probes=0),
    Row("float32 x 128", short_vectors, "l2", 12),
    Row("float32 x 128", short_vectors, "l2", 20, k=100),
    Row("float32 x 128", short_vectors, "l2", 150, kernel="portable"),
    Row("float32 x 128 with an offset of 100", converted(short_vectors, lambda vectors: vectors + 100), "l2", 20),
    Row("float32 x 768", long_vectors, "l2", 55),
    Row("float32 x 768", long_vectors, "l2", 70, k=100),
    Row("float16 x 768", converted(long_vectors, lambda vectors: vectors.half()), "cosine", 50),
    Row("int8 x 768", converted(long_vectors, quantise), "dot", 30),
)


def describe(row: Row, records: int, probes: int) -> str:
    size = f"{records:,} x {probes:,}" if probes else f"{records:,} by itself"
    query = f"k = {row.k:,}" if row.threshold is None else f"threshold {row.threshold}, to TSV"
    kernel = "" if row.kernel == "auto" else f", `{row.kernel}`"
    return f"{row.data}, `{row.metric}`, {size}, {query}{kernel}"


@lru_cache(maxsize=1)
def save_sample(folder: Path, make: Maker, records: int, probes: int) -> Sample:
    """Consecutive rows with the same data share the files."""
    torch.manual_seed(1)
    sample = make(records, probes)
    for name, rows in (("records.npy", sample.gallery), ("queries.npy", sample.probes)):
        if rows is not None:
            np.save(folder / name, rows.cpu().numpy())
    return sample


def read_matches(results: Path, probes: Sequence[int]) -> list[Tensor]:
    """The records that each of these probes matched, best first."""
    if results.suffix == ".npy":
        matrix = np.load(results, mmap_mode="r")
        lists = [matrix[probe][matrix[probe] >= 0] for probe in probes]
    else:
        table = pandas.read_csv(results, sep="\t", usecols=["probe", "record"], dtype="int64")
        lists = [table["record"][table["probe"] == probe].to_numpy() for probe in probes]
    return [torch.tensor(records, dtype=torch.int64, device=samples.DEVICE) for records in lists]


def probe_is_right(row: Row, sample: Sample, probe: int, found: Tensor) -> bool:
    sign = 1 if row.metric in DISTANCES else -1
    probes = sample.gallery if sample.probes is None else sample.probes
    costs = sign * samples.plain_scores(sample.gallery, probes[probe], row.metric)
    if sample.probes is None:
        # No record matches itself, and a search by threshold lists each pair only under its lower number.
        costs[probe if row.threshold is None else 0 : probe + 1] = torch.inf
    ranked, records = costs.sort(stable=True)
    count = min(row.k, int(costs.isfinite().sum())) if row.threshold is None else int((costs <= sign * row.threshold).sum())
    if not sample.gallery.is_floating_point():
        return bool(torch.equal(found, records[:count]))
    # Riffle sums these in float32, which may swap two records whose scores all but tie.
    is_whole = len(found) == len(found.unique()) == count
    return is_whole and bool(torch.allclose(costs[found], ranked[:count], rtol=1e-5, atol=1e-6))


def results_are_right(row: Row, sample: Sample, results: Path) -> bool:
    last = len(sample.gallery if sample.probes is None else sample.probes) - 1
    probes = [last * step // (CHECKED_PROBES - 1) for step in range(CHECKED_PROBES)]
    return all(probe_is_right(row, sample, probe, found) for probe, found in zip(probes, read_matches(results, probes)))


def run_row(riffle: Path, folder: Path, row: Row, records: int, probes: int) -> bool:
    """Prints the row, and returns whether its results were right."""
    sample = save_sample(folder, row.make, records, probes)
    samples.leave_card_free()
    # Only the first pass writes results. That is most of a search by threshold, so no later pass may stand for it.
    if row.threshold is None:
        results, query = folder / "found.npy", f"-k {row.k} --repeat {PASSES}"
    else:
        results, query = folder / "found.tsv", f"--threshold {row.threshold}"
    arguments = (f"match records.npy {'queries.npy' if probes else '--self'} --metric {row.metric} {query} "
                 f"--kernel {row.kernel} --transfer resident -o {results.name} --stats stats.json --quiet")
    if subprocess.run([riffle, *arguments.split()], cwd=folder).returncode != 0:
        print(f"| {describe(row, records, probes)} | | | | {row.target_ms:,} | FAILED |", flush=True)
        return False
    passes = json.loads((folder / "stats.json").read_text())["passes"]
    first_ms, best_ms = 1e3 * passes[0]["seconds"], 1e3 * min(each["seconds"] for each in passes)
    is_right = results_are_right(row, sample, results)
    results.unlink()
    if not is_right:
        verdict = "WRONG"
    elif records != row.records:
        verdict = "scaled"
    else:
        verdict = "met" if first_ms <= row.target_ms else "met when repeated" if best_ms <= row.target_ms else "SHORT"
    print(f"| {describe(row, records, probes)} | {passes[0]['matches']:,} | {first_ms:,.1f} | {best_ms:,.1f} "
          f"| {row.target_ms:,} | {verdict} |", flush=True)
    return is_right


def run(riffle: Path, folder: Path, words: Sequence[str], scale: float) -> bool:
    """Prints the rows whose full-size description has one of the words, if any are given. Returns whether all were right."""
    rows = [row for row in ROWS if not words or any(word in describe(row, row.records, row.probes) for word in words)]
    if not rows:
        raise SystemExit(f"no everyday row mentions {' or '.join(map(repr, words))}")
    print("| Work | Matches | First pass, results written (ms) | Best pass (ms) | Target (ms) | |\n|---|---|---|---|---|---|")

    def scaled(count: int) -> int:
        return max(2, round(count * scale)) if count else 0

    outcomes = [run_row(riffle, folder, row, scaled(row.records), scaled(row.probes)) for row in rows]
    save_sample.cache_clear()
    samples.leave_card_free()
    return all(outcomes)
