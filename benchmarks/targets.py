#!/usr/bin/env python3
"""Times whole searches, and prints each beside its yardstick or peer from the same run.

The yardsticks, in yardsticks/, are bare OpenCL that gives a device's ceilings. `ninja -C build` builds them and Riffle.
The `order` and `floats` rows need PyTorch, the `everyday` rows need PyTorch and pandas, and the `cpu` and `everyday-cpu`
rows need faiss-cpu. The script exits with 1 if an `everyday` search fails or gives a wrong result.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import peers

CPU_RECORDS = 1 << 24
# With more probes than this, an H100 takes longer to score a record than its link takes to bring it.
MAX_LINK_BOUND_PROBES = 4096


class Bench:
    def __init__(self, build: Path, folder: Path, gallery_bytes: int) -> None:
        self.build, self.folder, self.gallery_bytes = build, folder, gallery_bytes
        self.riffle = build / "riffle"
        self.gallery = folder / "gallery.npy"
        self.contents = ""
        self.records = 0
        self.stats: dict[str, Any] = {}
        self.yardstick = cache(self.run_yardstick)

    def run_yardstick(self, name: str) -> str:
        return subprocess.check_output([self.build / "benchmarks" / "yardsticks" / "yardstick", name], text=True)

    def ceiling(self, name: str, line: str, unit: str) -> float:
        """The highest figure, times 1e9, on the yardstick's lines that match."""
        lines = [text for text in self.yardstick(name).splitlines() if re.search(line, text)]
        if not lines:
            raise SystemExit(f"the yardstick '{name}' has no figure for '{line}' on this device")
        return 1e9 * max(float(figure) for text in lines for figure in re.findall(rf"([\d.]+) {unit}", text))

    def call(self, *arguments: object) -> None:
        done = subprocess.run([self.riffle, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)

    def use_gallery(self, kind: str, width: int) -> None:
        """Random bytes or floats are the same at any width, so only the header changes."""
        row_bytes = width * (4 if kind == "float32" else 1)
        self.records = self.gallery_bytes // row_bytes
        if self.contents != kind:
            self.gallery.unlink(missing_ok=True)
            self.call("generate", self.gallery, "--records", self.gallery_bytes // 512, "--type", kind, "--dim",
                      128 if kind == "float32" else 512)
            self.contents = kind
        peers.reshape(self.gallery, self.records, width)
        self.kind, self.width = kind, width

    def make_probes(self, count: int) -> Path:
        self.call("generate", "probes.npy", "--records", count, "--type", self.kind, "--dim", self.width, "--seed", 7)
        return self.folder / "probes.npy"

    def seconds(self, probes: Path, options: str, passes: int = 3) -> float:
        self.call("match", self.gallery, probes, "-o", "out.npy", "--stats", "stats.json", "--repeat", passes,
                  *options.split())
        self.stats = json.loads((self.folder / "stats.json").read_text())
        return float(min(each["seconds"] for each in self.stats["passes"]))

    def pair_rate(self, count: int, options: str, passes: int = 3) -> float:
        seconds = self.seconds(self.make_probes(count), f"--transfer resident {options}", passes)
        return float(self.stats["records"] * count / seconds)

    def show(self, work: str, ours: float, unit: str, against: str, theirs: float, target: float | None) -> None:
        verdict = "|" if target is None else f"{target:.3g} | {'met' if ours >= target * theirs else 'SHORT'}"
        print(f"| {work} | {ours / 1e9:,.4g} {unit} | {against}: {theirs / 1e9:,.4g} | {ours / theirs:.2f} "
              f"| {verdict} |", flush=True)


def link_rows(bench: Bench) -> None:
    bench.use_gallery("uint8", 32)
    link = bench.ceiling("link", "^pinned", "GB/s")
    for count in (8192, 4096, 2048, 1024, 1):
        pinned = bench.seconds(bench.make_probes(count), "--metric hamming --transfer pinned --device-memory 1G")
        bench.show(f"Streamed, `pinned`, Q = {count:,}", bench.gallery_bytes / pinned, "GB/s", "link", link,
                   0.95 if count <= MAX_LINK_BOUND_PROBES else None)
    # Against the pinned pass of one probe, which is the fastest.
    probes = bench.make_probes(256)
    split = bench.seconds(probes, f"--metric hamming --transfer resident --device-memory {bench.gallery_bytes * 3 // 4}")
    bench.show("`resident` with room for three quarters, 256 probes", bench.gallery_bytes / split, "GB/s", "`pinned`",
               bench.gallery_bytes / pinned, 3)


def start_rows(bench: Bench) -> None:
    bench.use_gallery("uint8", 32)
    allowed = 0.5 + 2 * bench.gallery_bytes / bench.ceiling("pread", "^pread", "GB/s")
    probes = bench.make_probes(1024)
    bench.seconds(probes, "--metric hamming --limit 1000", 1)
    seconds = peers.best_seconds(lambda: bench.seconds(probes, "--metric hamming", 1), 3)
    bench.show(f"Start to exit, `auto`, 1,024 probes ({seconds:.2f} s)", bench.gallery_bytes / seconds, "GB/s",
               f"0.5 s + 2 x pread ({allowed:.2f} s)", bench.gallery_bytes / allowed, 1)


def tensor_ceiling(bench: Bench) -> float:
    return bench.ceiling("bits", "^tensor", "G pairs/s")


def bit_rows(bench: Bench) -> None:
    bench.use_gallery("uint8", 32)
    bench.show("1 probe", 32 * bench.pair_rate(1, "--metric hamming", 10), "GB/s", "memory",
               bench.ceiling("bits", " 8 probes", "GB/s"), 0.85)
    plain = bench.pair_rate(8192, "--metric hamming --kernel tensor", 2)
    bench.show("8,192 probes, `tensor`", plain, "G pairs/s", "tensor", tensor_ceiling(bench), 0.75)
    bench.show("The same, k = 1,000", bench.pair_rate(8192, "--metric hamming --kernel tensor -k 1000", 2), "G pairs/s",
               "k = 10", plain, 0.5)
    bench.show("8,192 probes, `portable`", bench.pair_rate(8192, "--metric hamming --kernel portable", 1), "G pairs/s",
               "carry-save", bench.ceiling("bits", "^carry-save", "G pairs/s"), 0.75)


def warpgroup_rows(bench: Bench) -> None:
    if not re.search("^warpgroup", bench.yardstick("bits"), re.MULTILINE):
        print("| 8,192 probes, `auto` | | `wgmma`: only on compute capability 9.0 | | | skipped |", flush=True)
        return
    bench.use_gallery("uint8", 32)
    bench.show("8,192 probes, `auto`", bench.pair_rate(8192, "--metric hamming", 2), "G pairs/s", "`wgmma`",
               bench.ceiling("bits", "^warpgroup", "G pairs/s"), 0.8)


def order_rows(bench: Bench) -> None:
    bench.use_gallery("uint8", 32)
    plain = bench.pair_rate(8192, "--metric hamming", 1)
    probes = bench.make_probes(8192)
    peers.order_worst_to_best(bench.gallery, probes)
    bench.contents = "ordered"
    seconds = bench.seconds(probes, "--metric hamming --transfer resident", 2)
    bench.show("8,192 probes, worst to best", bench.records * 8192 / seconds, "G pairs/s", "random order", plain, 0.5)


def tanimoto_rows(bench: Bench) -> None:
    for bits in (1024, 2048):
        bench.use_gallery("uint8", bits // 8)
        bench.show(f"Tanimoto, {bits:,} bits, 1,024 probes", bench.pair_rate(1024, "--metric tanimoto"), "G pairs/s",
                   "tensor x 256 / bits", tensor_ceiling(bench) * 256 / bits, 0.6)


def byte_rows(bench: Bench) -> None:
    bench.use_gallery("uint8", 128)
    bench.show("uint8 x 128, `l2`, 8,192 probes", bench.pair_rate(8192, "--metric l2", 2), "G pairs/s", "tensor",
               bench.ceiling("bytes", "^tensor", "G pairs/s"), 0.6)


def float_rows(bench: Bench) -> None:
    for dimension in (128, 768):
        bench.use_gallery("float32", dimension)
        for metric in ("l2", "dot"):
            ours = bench.pair_rate(1024, f"--metric {metric}", 2)
            theirs = peers.torch_pair_rate(bench.gallery, bench.folder / "probes.npy", metric)
            bench.show(f"float32 x {dimension}, `{metric}`, 1,024 probes", ours, "G pairs/s", "PyTorch", theirs, 2)


def group_rows(bench: Bench) -> None:
    bench.use_gallery("uint8", 32)
    link, probes = bench.ceiling("link", "^pinned", "GB/s"), bench.make_probes(1024)
    streamed = "--metric hamming --transfer pinned --device-memory 1G"
    for score in ("best", "votes"):
        seconds = bench.seconds(probes, f"{streamed} --record-groups every:32 --probe-groups every:32 --group-score {score}")
        bench.show(f"Streamed, groups of 32, `{score}`", bench.gallery_bytes / seconds, "GB/s", "link", link, 0.9)
    peers.save_random_flags(bench.folder / "half.npy", bench.records)
    for name, options in (("Streamed", streamed), ("Resident", "--metric hamming --transfer resident")):
        whole, half = bench.seconds(probes, options), bench.seconds(probes, f"{options} --only half.npy")
        bench.show(f"{name}, 1,024 probes, a random half", bench.gallery_bytes / half, "GB/s", "all records",
                   bench.gallery_bytes / whole, 1 / 1.1)


def group_size_rows(bench: Bench) -> None:
    """An everyday search, which the device would select for if it had no groups."""
    bench = Bench(bench.build, bench.folder, 32 * 10**6)
    bench.use_gallery("uint8", 32)
    plain = bench.pair_rate(10**4, "--metric hamming")
    both_sides = "--record-groups every:500 --probe-groups every:500"
    for work, options in (("records in groups of 32", "--record-groups every:32"),
                          ("both in groups of 500, `best`", both_sides),
                          ("the same, `votes` and `--ratio`", f"{both_sides} --group-score votes --ratio 0.75"),
                          ("`--mutual`", "--mutual")):
        bench.show(f"1e6 x 1e4, {work}", bench.pair_rate(10**4, f"--metric hamming {options}"), "G pairs/s", "plain",
                   plain, None)


def iris_rows(bench: Bench) -> None:
    """A million templates at the usual size of gallery."""
    templates = bench.gallery_bytes // 32000
    bench = Bench(bench.build, bench.folder, 2048 * templates)
    bench.use_gallery("uint8", 2048)
    for name, count in (("masks.npy", templates), ("probe-masks.npy", 64)):
        bench.call("generate", name, "--records", count, "--type", "uint8", "--dim", 2048, "--seed", count)
    rate = bench.pair_rate(64, "--metric masked-hamming --record-masks masks.npy --probe-masks probe-masks.npy "
                               "--shifts 15 --shift-bits 4 --row-bits 1024")
    bench.show("Iris templates of 16,384 bits, 64 probes, 31 rotations", rate, "G pairs/s", "target", 1e9, 1)
    (bench.folder / "masks.npy").unlink()


def cluster_rows(bench: Bench) -> None:
    (bench.folder / "equal.raw").write_bytes(bytes(range(32)) * 10**6)
    words = "match equal.raw --record-bytes 32 --type bits --self --threshold 8 --clusters -o out.tsv --quiet"
    begin = time.monotonic()
    with subprocess.Popen([bench.riffle, *words.split()], cwd=bench.folder) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds, gigabytes = time.monotonic() - begin, usage.ru_maxrss * 1024 / 1e9
    if status != 0 or (bench.folder / "out.tsv").read_text().count("\t0\n") != 10**6:
        raise SystemExit("the equal records were not made one cluster")
    print(f"| Clustering a million equal records, start to exit | {seconds:.2f} s, {gigabytes:.2f} GB | | "
          f"| 10 s, 1 GB | {'met' if seconds < 10 and gigabytes < 1 else 'SHORT'} |", flush=True)


def cpu_rows(bench: Bench) -> None:
    bench = Bench(bench.build, bench.folder, 32 * CPU_RECORDS)
    bench.use_gallery("uint8", 32)
    for count, times in ((256, 3.0), (1, 1.5)):
        ours = bench.pair_rate(count, "--metric hamming --device cpu", 5)
        work = f"PoCL, {count} probe{'s' * (count > 1)}"
        if count > 1:
            bench.show(work, ours, "G pairs/s", "scan", bench.ceiling("bits", " 256 probes", "G pairs/s"), 0.8)
        bench.show(work, ours, "G pairs/s", "FAISS", peers.faiss_pair_rate(bench.gallery, bench.folder / "probes.npy"),
                   times)


def everyday_cpu_rows(bench: Bench) -> None:
    for kind, width, records, count, metric, k, times in (
        ("float32", 128, 10**6, 500, "l2", 10, 1.1),
        ("float32", 768, 2 * 10**5, 500, "l2", 10, 1.1),
        ("uint8", 128, 10**6, 500, "l2", 10, 1.1),
        ("uint8", 32, 10**6, 2000, "hamming", 1000, 3),
    ):
        small = Bench(bench.build, bench.folder, records * width * (4 if kind == "float32" else 1))
        small.use_gallery(kind, width)
        ours = small.pair_rate(count, f"--metric {metric} -k {k} --device cpu", 5)
        theirs = peers.faiss_pair_rate(small.gallery, small.folder / "probes.npy", metric, k)
        shape = f"{8 * width} bits" if metric == "hamming" else f"{kind} x {width}"
        small.show(f"PoCL, {shape}, {records:,} x {count:,}, k = {k:,}", ours, "G pairs/s", "FAISS", theirs, times)


def scaling_rows(bench: Bench) -> None:
    """Ten times the work may take eleven times as long."""
    bench = Bench(bench.build, bench.folder, 32 * CPU_RECORDS)
    bench.use_gallery("uint8", 32)
    tenth = f"--metric hamming --limit {CPU_RECORDS // 10}"
    base = bench.pair_rate(256, tenth, 5)
    for work, ours in (("records", bench.pair_rate(256, "--metric hamming", 5)), ("probes", bench.pair_rate(2560, tenth, 5))):
        bench.show(f"Ten times the {work}", ours, "G pairs/s", "a tenth", base, 10 / 11)


GPU_ROWS: dict[str, Callable[[Bench], None]] = {
    "link": link_rows, "start": start_rows, "bits": bit_rows, "warpgroup": warpgroup_rows, "tanimoto": tanimoto_rows,
    "bytes": byte_rows, "order": order_rows, "floats": float_rows, "groups": group_rows,
    "group-sizes": group_size_rows, "irises": iris_rows, "clusters": cluster_rows,
}
ROWS = {**GPU_ROWS, "cpu": cpu_rows, "everyday-cpu": everyday_cpu_rows, "scaling": scaling_rows}


def print_ratios(bench: Bench, names: list[str]) -> None:
    print("| Work | Riffle | Against | Ratio | Target | |\n|---|---|---|---|---|---|")
    for name in names:
        for rows in GPU_ROWS.values() if name == "gpu" else [ROWS[name]]:
            rows(bench)
    print(*bench.stats.get("devices", []), end="\n\n")
    bench.gallery.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="+", choices=["gpu", "everyday", *ROWS],
                        help="gpu means all but cpu, everyday-cpu and scaling")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build", help="the build folder")
    parser.add_argument("--gigabytes", type=float, default=32, help="the size of the galleries of the GPU's ratios")
    parser.add_argument("--only", action="append", default=[], metavar="WORD",
                        help="keeps the everyday rows that mention this; may be repeated")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the everyday rows' records and probes")
    parser.add_argument("--folder", default="/dev/shm", help="where galleries are generated")
    arguments = parser.parse_args()
    if arguments.scale <= 0:
        parser.error("--scale must be above 0")
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        bench = Bench(arguments.build.resolve(), Path(folder), int(arguments.gigabytes * 1e9))
        if ratios := [name for name in arguments.rows if name != "everyday"]:
            print_ratios(bench, ratios)
        if {"gpu", "everyday"} & set(arguments.rows):
            # The other rows should run where PyTorch and pandas are missing.
            import everyday

            if not everyday.run(bench.riffle, bench.folder, arguments.only, arguments.scale):
                raise SystemExit(1)


if __name__ == "__main__":
    main()
