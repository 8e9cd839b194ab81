#!/usr/bin/env bash
# Makes the folder $1 a conda environment with the packages of environment.yml, unless it already is one.
# With "cuda" as $2, ONNX Runtime's CUDA build replaces its CPU build.
set -euo pipefail
prefix=$1
wanted=$(<"$(dirname "$0")/../environment.yml")
if [[ ${2:-} == cuda ]]; then
  # The CUDA builds come in other versions, and do not bring NVIDIA's libraries with them.
  nvidia=$(printf '\\n  - %s' 'cudnn >=9,<10' cuda-cudart libcublas libcufft libcurand)
  wanted=$(sed "/onnxruntime/s/>=.*cpu/>=1.22,<2 *cuda*$nvidia/" <<<"$wanted")
  command -v nvidia-smi >/dev/null || export CONDA_OVERRIDE_CUDA=${CONDA_OVERRIDE_CUDA:-12.9}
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

echo "Installing the dependencies into $prefix" >&2
if [[ -d $prefix/conda-meta ]]; then action=update; else action=create; fi
CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env $action --quiet --prefix "$prefix" --file "$scratch/environment.yml"
cp "$scratch/environment.yml" "$installed"
