#!/bin/sh
# Runs one fuzz target, or each in turn, for some seconds. Further arguments go to libFuzzer.
# What it learns stays in BUILD/corpus for the next run; an input that finds a fault goes to
# BUILD/faults.
set -eu

here=$(dirname "$0")
build=$1
targets=${2:-$(ls "$here/corpus")}
seconds=$3
shift 3

# A process that meets a fault leaves its temporary files behind.
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
trap 'exit 1' HUP INT TERM

for target in $targets; do
    mkdir -p "$build/corpus/$target" "$build/faults"
    FUZZ_TARGET=$target UBSAN_OPTIONS=print_stacktrace=1 "$build/fuzzer" \
        -max_total_time="$seconds" -max_len=8192 -timeout=20 -print_final_stats=1 \
        -dict="$here/dictionaries/$target" -artifact_prefix="$build/faults/$target-" \
        "$@" "$build/corpus/$target" "$here/corpus/$target"
done
