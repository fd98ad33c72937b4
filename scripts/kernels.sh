#!/usr/bin/env bash
# Regenerates the embedded PTX from src/gpu/kernels/*.cu. Usage: kernels.sh NVCC [OUTPUT FOLDER]
# The nvcc is CUDA 12.0, the first with wgmma: a driver refuses PTX that is newer than itself.
set -euo pipefail
nvcc=$1
bin=$(dirname "$nvcc")
cd "$(dirname "${BASH_SOURCE[0]}")/../src/gpu/kernels"
out=${2:-.}

# generate NAME SOURCE ARCHITECTURE ISA
# Marks the PTX with the oldest ISA that has its instructions; ptxas proves that.
generate() {
  "$nvcc" -ccbin "$bin"/*-conda-linux-gnu-g++ -std=c++17 -ptx "-arch=compute_$3" "$2.cu" -o - |
    sed -e "s/^\.version .*/.version $4/" -e '/^\s*\/\//d' -e '/^\s*$/d' >"$out/$1.ptx"
  "$bin/ptxas" "-arch=sm_$3" "$out/$1.ptx" -o /dev/null
}
generate portable portable 50 6.0
generate tensor_sm70 tensor 70 6.5
generate tensor_sm80 tensor 80 7.1
generate tensor_sm90a hopper 90a 8.0
