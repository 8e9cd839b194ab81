#!/usr/bin/env bash
# Makes the folder $1 a conda environment with the packages of environment.yml, unless it already is one.
# With "cuda" as $2, ONNX Runtime's CUDA build replaces its CPU build.
# With TOOLS=no, what only tests and checks need is left out.
set -euo pipefail
prefix=$1
wanted=$(<"$(dirname "$0")/../environment.yml")
if [[ ${TOOLS:-} == no ]]; then wanted=${wanted%%$'\n'  # Tests*}; fi
if [[ ${2:-} == cuda ]]; then
  # The CUDA builds come in other versions, and do not bring NVIDIA's libraries with them.
  nvidia=$(printf '\\n  - %s' 'cudnn >=9,<10' cuda-cudart libcublas libcufft libcurand)
  wanted=$(sed "/onnxruntime/s/>=.*cpu/>=1.22,<2 *cuda*$nvidia/" <<<"$wanted")
  command -v nvidia-smi >/dev/null || export CONDA_OVERRIDE_CUDA=${CONDA_OVERRIDE_CUDA:-12.9}
fi
"$(dirname "$0")/environment.sh" "$prefix" <<<"$wanted"
