#!/usr/bin/env bash
# Usage: scripts/fuzz.sh SECONDS [TARGET...]; `make fuzz` builds the fuzzer and calls this.
# Runs libFuzzer on each of the readers in tests/fuzz, or those named. What it learns and any input that fails stay in
# build/fuzz/TARGET; `build/bin/fuzzer FILE` runs one of them again.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=$1
shift
export OMP_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1 LSAN_OPTIONS=suppressions=$PWD/tests/unit/leak-suppressions.txt
targets=${*:-$(build/bin/fuzzer)}
status=0
for target in $targets; do
  corpus=build/fuzz/$target
  mkdir -p "$corpus"
  if build/bin/fuzzer -max_total_time="$seconds" -timeout=10 -artifact_prefix="$corpus/" "$corpus" 2>"$corpus.log"; then
    echo "$target: $(grep '^Done' "$corpus.log")"
  else
    echo "$target: FAILED, see $corpus.log"
    status=1
  fi
done
exit $status
