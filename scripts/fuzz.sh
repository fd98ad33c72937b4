#!/usr/bin/env bash
# Runs libFuzzer on each binary reader, starting from the samples that the unit tests use. Usage: fuzz.sh [SECONDS]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
out=build/fuzz
flags=(-std=c++20 -O1 -g "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all -DFMT_HEADER_ONLY -Isrc)
mkdir -p "$out/seeds"
DOCTOR_SEED_FOLDER=$PWD/$out/seeds build/tests/doctor-tests --source-file='*/formats_test.cpp' >/dev/null
printf '#include "%s"\n' "$PWD"/src/formats/*.cpp "$PWD"/src/util/{text,format,reflect,version}.cpp |
  clang++ "${flags[@]}" -c -xc++ - -o "$out/readers.o"
for reader in elf pe fatbin archive; do
  clang++ "${flags[@]}" "-DREADER=$reader" tests/fuzz/target.cpp "$out/readers.o" -lminizip -lz -o "$out/$reader"
  mkdir -p "$out/$reader-corpus"
  "$out/$reader" "-max_total_time=${1:-60}" -timeout=5 "-artifact_prefix=$out/" "$out/$reader-corpus" "$out/seeds" 2>&1 |
    tail -n 3
done
