#!/usr/bin/env bash
# Runs libFuzzer on each target of tests/fuzz/targets.cpp. An input that fails one is kept.
# Usage: fuzz.sh BUILD_FOLDER [SECONDS [TARGET...]]
set -euo pipefail
fuzzer=$1/tests/fuzz/doctor-fuzz
out=$1/fuzz
seconds=${2:-30}
targets=("${@:3}")
known=$(DOCTOR_FUZZ_TARGET='' "$fuzzer" 2>/dev/null)
((${#targets[@]})) || mapfile -t targets <<<"$known"
python3 -B "$(dirname "${BASH_SOURCE[0]}")/../tests/fuzz/seeds.py" "$out/corpus"

failed=0
for target in "${targets[@]}"; do
  if ! grep -qxF -- "$target" <<<"$known"; then
    echo "dev: there is no fuzz target '$target'; there are ${known//$'\n'/ }" >&2
    exit 2
  fi
  log=$out/$target.log
  result=ok
  # These are slow, and their seeds alone take that long.
  [[ $target == log || $target == report ]] && time=$((4 * seconds)) || time=$seconds
  # In so large a program, the entropic schedule takes more time than the target.
  DOCTOR_FUZZ_TARGET=$target DOCTOR_FUZZ_FOLDER=$out "$fuzzer" "-max_total_time=$time" \
    -entropic=0 -timeout=30 -print_final_stats=1 "-artifact_prefix=$out/$target-" \
    "$out/corpus/$target" >"$log" 2>&1 || { result="FAILED, see $log" && failed=1; }
  runs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")
  printf '%-16s %9s runs  %s\n' "$target" "$runs" "$result"
done
exit "$failed"
