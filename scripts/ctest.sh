#!/usr/bin/env bash
# Runs ctest, and then says why tests were skipped, which ctest keeps to its log.
# Usage: ctest.sh BUILD_FOLDER [CTEST OPTION...]
set -uo pipefail
log=$1/Testing/Temporary/LastTest.log
rm -f "$log"
ctest --test-dir "$1" --output-on-failure --no-tests=error -j "$(nproc)" "${@:2}"
status=$?
if grep -sq '^SKIPPED ' "$log"; then
  printf '\nWhy tests were skipped:\n'
  sed -n 's/^SKIPPED /\t/p' "$log"
fi
exit "$status"
