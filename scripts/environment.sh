#!/usr/bin/env bash
# Makes the folder $1 a conda environment, unless it already is the one that is wanted. The further arguments are its
# packages, from conda-forge. With none, an environment file is read from standard input.
set -euo pipefail
prefix=$1
shift
if (($#)); then
  wanted=$(printf 'channels: [conda-forge]\ndependencies:\n' && printf '  - %s\n' "$@")
else
  wanted=$(cat)
fi
installed=$prefix/stillwatch-environment.yml
[[ -f $installed && $(<"$installed") == "$wanted" ]] && exit

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo "$wanted" >"$scratch/environment.yml"

if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
  export BIN_FOLDER=${XDG_CACHE_HOME:-$HOME/.cache}/stillwatch/bin
  conda=$BIN_FOLDER/micromamba
  if [[ ! -x $conda ]]; then
    echo "No micromamba, mamba or conda on the PATH: installing micromamba into $BIN_FOLDER" >&2
    curl -fsSL https://micro.mamba.pm/install.sh -o "$scratch/install.sh"
    INIT_YES=no CONDA_FORGE_YES=no bash "$scratch/install.sh" </dev/null
  fi
fi

echo "Installing packages into $prefix" >&2
if [[ -d $prefix/conda-meta ]]; then action=update; else action=create; fi
CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env $action --quiet --prefix "$prefix" --file "$scratch/environment.yml"
cp "$scratch/environment.yml" "$installed"
