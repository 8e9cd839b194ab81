#!/usr/bin/env bash
# Prints the packages under "# Libraries" in the environment file that the environment $1 was made from, one a line.
# With "exact" as $2, each is the very build that is in $1.
set -euo pipefail
prefix=$1
sed -n '/^  # Libraries/,/^  # Tests/{s/ *#.*//; s/^  - //p}' "$prefix/stillwatch-environment.yml" | while read -r name range; do
  if [[ ${2:-} == exact ]]; then
    range=$(ls "$prefix/conda-meta" | sed -nE "s/^$name-([^-]+)-([^-]+)\.json$/==\1 \2/p")
  fi
  echo "$name${range:+ $range}"
done
# What the compiler's output needs.
echo "libstdcxx >=$("$prefix/bin/c++" -dumpversion)"
