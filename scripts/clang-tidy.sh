#!/usr/bin/env bash
# Runs clang-tidy from the conda environment $1 on the remaining arguments, with the standard library that GCC builds with.
set -euo pipefail
prefix=$1
shift
flags=(--extra-arg=--sysroot="$("$prefix/bin/c++" -print-sysroot)"
  --extra-arg=--gcc-install-dir="$(dirname "$("$prefix/bin/c++" -print-libgcc-file-name)")"
  --extra-arg=-isystem"$prefix/include" --extra-arg=-Wno-error)
printf '%s\0' "$@" | xargs -0 -n 1 -P "${JOBS:-$(nproc)}" "$prefix/bin/clang-tidy" --quiet -p build/lint "${flags[@]}"
