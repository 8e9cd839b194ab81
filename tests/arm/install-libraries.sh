#!/usr/bin/env bash
# Puts a cross-compiler, and the 64-bit Arm libraries that the kernels' tests need, into the folder $1. It needs apt, but
# not root.
set -euo pipefail
root=$1
environment=$(dirname "$0")/../../scripts/environment.sh
# conda-forge has no cross-compiler of GCC 16, and Debian's lacks the library of C++23.
"$environment" "$root/compiler" 'gxx_linux-aarch64 >=15.2'
# Debian 12's Highway is too old.
CONDA_SUBDIR=linux-aarch64 CONDA_OVERRIDE_GLIBC=2.28 "$environment" "$root/conda" 'libhwy >=1.2,<2'

packages=(libc6-dev libopencv-video-dev libgmock-dev nlohmann-json3-dev libeigen3-dev)
[[ -f $root/unpacked && $(<"$root/unpacked") == "${packages[*]}" ]] && exit
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{lists,archives}/partial
touch "$state/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o APT::Sandbox::User="$(id -un)"
  -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" -o Debug::NoLocking=true)
"${apt[@]}" update
"${apt[@]}" install --yes --download-only --no-install-recommends "${packages[@]}"
# The cross compiler has its own of these.
rm -f "$state"/archives/{libgcc-*-dev,libstdc++-*-dev}_*.deb
for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
# Links such as libm.so point at absolute paths, which here would be this machine's.
find "$root"/{lib,usr/lib} -lname '/*' -printf '%p %l\n' | while read -r link target; do ln -sfnr "$root$target" "$link"; done
echo "${packages[*]}" >"$root/unpacked"
