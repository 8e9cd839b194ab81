#!/usr/bin/env bash
# Installs build/, which was built with the conda environment $1, under $2. The libraries that it needs get an
# environment of their own there, so that they outlast the checkout and replace nothing of the system's. Copies of their
# files would not do: each holds the paths of its own certificates and plug-ins.
set -euo pipefail
scripts=$(dirname "$0")
prefix=$(realpath -m "$2")
if [[ -n ${DESTDIR:-} ]]; then
  echo "A conda environment cannot be staged in DESTDIR: use cmake --install, or make package" >&2
  exit 2
fi
mkdir -p "$prefix/lib"
listed=$("$scripts/libraries.sh" "$1" exact)
mapfile -t libraries <<<"$listed"
"$scripts/environment.sh" "$prefix/lib/stillwatch" pkg-config "${libraries[@]}"
"$1/bin/cmake" --install "$scripts/../build" --prefix "$prefix" >/dev/null
echo "Installed $("$prefix/bin/stillwatch" --version) as $prefix/bin/stillwatch"
