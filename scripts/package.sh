#!/usr/bin/env bash
# Makes a conda package of build/, which was built with the conda environment $1, with the rattler-build $2.
set -euo pipefail
cd "$(dirname "$0")/.."
recipe=build/recipe
mkdir -p $recipe
cp LICENSE $recipe
scripts/libraries.sh "$1" exact | sed 's/^/    - /' >$recipe/exact
scripts/libraries.sh "$1" | sed 's/^/    - /' >$recipe/ranges
sed -e "/# The builds of environment.yml's/r $recipe/exact" -e "/# The ranges of environment.yml's/r $recipe/ranges" \
  packaging/recipe.yaml >$recipe/recipe.yaml

STILLWATCH_VERSION=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' build/CMakeCache.txt)
STILLWATCH_GLIBC=$(ls "$1/conda-meta" | sed -nE 's/^sysroot_linux-[^-]+-([0-9.]+)-.*/\1/p')
export STILLWATCH_VERSION STILLWATCH_GLIBC STILLWATCH_BUILD=$PWD/build
"$2" build --recipe $recipe/recipe.yaml --channel conda-forge --output-dir build/package --no-include-recipe
echo "To install it: micromamba create -n stillwatch -c conda-forge -c file://$PWD/build/package stillwatch"
