#!/usr/bin/env bash
# Runs a command line meant for the compiler $1 with the Clang beside it, on that compiler's standard library.
set -euo pipefail
compiler=$1
shift
bin=$(dirname "$compiler")
exec "$bin"/clang++-[0-9]* --sysroot="$("$compiler" -print-sysroot)" -isystem "$bin/../include" \
  -Wl,-rpath,"$bin/../lib" --gcc-install-dir="$(dirname "$("$compiler" -print-libgcc-file-name)")" "$@"
