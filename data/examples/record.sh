#!/usr/bin/env bash
# Records the workbench's example traces on the best device, and writes them and their list beside this script.
# Needs riffle, and `slow` and `fast` of docs/examples, on the PATH.
# Usage: [PROBES=N] [PROGRAM_MIB=N] record.sh [RECORDS]     The defaults suit a large card.
set -euo pipefail

folder=$(cd "$(dirname "$0")" && pwd)
records=${1:-16M}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache

riffle generate gallery.npy --records "$records" --probes probes.npy --probe-count "${PROBES:-3072}" >/dev/null 2>&1
riffle bench link --quick --size 64M >/dev/null

link_value() {
  sed -n "s/^$1=//p" cache/riffle/links/*
}

# list NAME TITLE
list() {
  printf '[%s]\ntitle=%s\ncard=%s\nupload=%.0f\ndownload=%.0f\n' "$1" "$2" "$(link_value device)" \
    "$(link_value upload)" "$(link_value download)" >>examples.ini
}

# match NAME OPTION...
match() {
  riffle match gallery.npy probes.npy --metric hamming --repeat 3 --quiet -o matches.tsv --trace "$1.json" "${@:2}"
}

list heap 'Uploads From the Heap'
match heap-slow --transfer pageable --chunk 32M
match heap-cured --transfer pinned --chunk 32M

list turns 'One Buffer'
match turns-slow --transfer pinned --chunk 32M --buffers 1
match turns-cured --transfer pinned --chunk 32M --buffers 2

# With many probes, so short a search would be limited by the host's merging, whatever its chunks.
riffle generate probes.npy --records 8 --seed 7 >/dev/null 2>&1
list chunks 'Tiny Chunks'
match chunks-slow --transfer pinned --limit 1M --repeat 2 --chunk 128K
match chunks-cured --transfer pinned --limit 1M --repeat 2 --chunk 8M

list program 'Another Program'
riffle trace --quiet -o program-slow.json -- slow "${PROGRAM_MIB:-16}" 32 >/dev/null
riffle trace --quiet -o program-cured.json -- fast "${PROGRAM_MIB:-16}" 32 >/dev/null

gzip --best --no-name ./*.json
cp ./*.json.gz examples.ini "$folder"
