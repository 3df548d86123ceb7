"""What other libraries do with the galleries of targets.py. Each is imported only by the rows that need it."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np


def reshape(path: Path, records: int, width: int) -> None:
    """Rewrites a .npy header in place, and cuts off a last row that is not whole."""
    with path.open("r+b") as file:
        np.lib.format.read_magic(file)
        _, _, dtype = np.lib.format.read_array_header_1_0(file)
        start = file.tell()
        header = str({"descr": dtype.str, "fortran_order": False, "shape": (records, width)})
        file.seek(10)
        file.write(header.ljust(start - 11).encode() + b"\n")
        file.truncate(start + records * width * dtype.itemsize)


def save_random_flags(path: Path, count: int) -> None:
    np.save(path, np.unpackbits(np.random.default_rng(0).integers(0, 256, count // 8 + 1, np.uint8), count=count).view(bool))


def best_seconds(run: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        begin = time.perf_counter()
        run()
        return time.perf_counter() - begin

    return min(once() for _ in range(repeats))


def faiss_pair_rate(gallery: Path, probes: Path, metric: str = "hamming", k: int = 10) -> float:
    """FAISS takes vectors as float32, and converting them is not timed."""
    import faiss

    records, queries = np.load(gallery), np.load(probes)
    if metric == "hamming":
        index = faiss.IndexBinaryFlat(8 * records.shape[1])
    else:
        index = faiss.IndexFlatL2(records.shape[1])
        records, queries = records.astype(np.float32), queries.astype(np.float32)
    index.add(records)
    return len(records) * len(queries) / best_seconds(lambda: index.search(queries, k), 3)


def torch_pair_rate(gallery: Path, probes: Path, metric: str) -> float:
    """Matmul and topk in float32 on the first 4 GB, already on the card, in the fastest of three block sizes."""
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    rows = np.load(gallery, mmap_mode="r")
    records = torch.from_numpy(np.array(rows[: 10**9 // rows.shape[1]])).cuda()
    queries = torch.from_numpy(np.load(probes)).cuda()
    halves = -0.5 * records.square().sum(1)

    def search(block: int) -> None:
        best = [
            (torch.addmm(half, queries, part.T) if metric == "l2" else queries @ part.T).topk(10).values
            for part, half in zip(records.split(block), halves.split(block))
        ]
        torch.cat(best, 1).topk(10).values.cpu()

    seconds = min(best_seconds(lambda: search(1 << power), 2) for power in (16, 18, 20))
    torch.cuda.empty_cache()
    return len(records) * len(queries) / seconds


def order_worst_to_best(gallery: Path, probes: Path) -> None:
    """Makes every probe the first with 8 bits flipped at most, and sorts the gallery by falling distance to that one."""
    import torch

    queries = np.load(probes)
    centre = queries[0].copy()
    queries[:] = centre
    for flips in np.random.default_rng(1).integers(0, 8 * len(centre), (8, len(queries))):
        queries[np.arange(len(queries)), flips // 8] ^= (1 << flips % 8).astype(np.uint8)
    np.save(probes, queries)

    rows = np.load(gallery, mmap_mode="r+")
    block = 1 << 24
    records = torch.empty(rows.shape, dtype=torch.uint8, device="cuda")
    distances = torch.empty(len(rows), dtype=torch.int16, device="cuda")
    ones = torch.tensor([bin(byte).count("1") for byte in range(256)], dtype=torch.uint8, device="cuda")
    for first in range(0, len(rows), block):
        part = records[first : first + block].copy_(torch.from_numpy(rows[first : first + block]))
        distances[first : first + block] = ones[(part ^ torch.from_numpy(centre).cuda()).int()].sum(1)
    order = distances.argsort(descending=True)
    for first in range(0, len(rows), block):
        torch.from_numpy(rows[first : first + block]).copy_(records[order[first : first + block]])
    del records, distances, order, part
    torch.cuda.empty_cache()
