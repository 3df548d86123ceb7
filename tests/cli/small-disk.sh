#!/bin/bash
# small-disk.sh SIZE COMMAND...: runs the command with a file system of that size at disk/, which starts with out.tsv and
# trace.json, and then copies what it holds to left/. It is run in a mount namespace of its own.
mount -t tmpfs -o size="$1" none disk || exit
cp out.tsv trace.json disk
"${@:2}"
status=$?
cp -r disk left
exit "$status"
