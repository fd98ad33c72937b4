"""Times the check of a large, real Python environment against `pip check` of the same one.

Usage: python_scan.py DOCTOR. The first run installs 20 GB in the lab. Where there is no GPU,
the stand-in driver of the tests is used, so that each package's GPU code is still judged.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import judge, peak_mb, succeeds

sys.path.append(str(Path(__file__).resolve().parent.parent / "environments"))
from bases import base  # noqa: E402

ROUNDS = 7
MUST_NAME = ["torch", "vllm", "tensorflow", "jax", "cudf", "cupy", "xgboost", "warp-lang"]


def variables_with_gpu(doctor):
    if succeeds(doctor, "--quick", "-q"):
        return dict(os.environ)
    stand_in = Path(doctor).resolve().parent / "tests/fakes/driver"
    return os.environ | {"LD_LIBRARY_PATH": str(stand_in)}


def seconds_of(command, variables):
    """Both commands may find faults: exit 1."""
    start = time.perf_counter()
    done = subprocess.run(command, env=variables, stdout=subprocess.DEVNULL, check=False)
    if done.returncode not in (0, 1):
        done.check_returncode()
    return time.perf_counter() - start


def left_out(command, variables):
    """What the doctor did not judge. A run that leaves work out must not count as fast."""
    done = subprocess.run([*command, "--json"], env=variables, capture_output=True, check=False)
    checks = {check["id"]: check for check in json.loads(done.stdout)["checks"]}
    missing = []
    for name in ["python.packages", "python.bindings", "python.libraries", "python.gpu-support"]:
        if checks[name]["status"] in ("skip", "error"):
            missing.append(f"{name} ({checks[name]['summary']})")
    return missing + [name for name in MUST_NAME if name.encode() not in done.stdout]


def size_of(folder):
    """Packages and gigabytes."""
    packages = sum(1 for _ in folder.glob("lib/python3*/site-packages/*.dist-info"))
    size = subprocess.check_output(["du", "--summarize", "--bytes", "--count-links", folder])
    return packages, int(size.split()[0]) / 1e9


def main(doctor):
    folder = base("large")
    variables = variables_with_gpu(doctor)
    python = folder / "bin/python"
    commands = {
        "doctor": [doctor, "--only", "python", "--python", python],
        # An installed pip has its byte code; let this one write its own.
        "pip check": [python, "-m", "pip", "check"],
    }
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    runs = {name: [] for name in commands}
    for _ in range(ROUNDS + 1):
        for name, command in commands.items():
            runs[name].append(seconds_of(command, variables))
    # The first round only warms the caches.
    times = {name: statistics.median(each[1:]) for name, each in runs.items()}
    print("medians: " + ", ".join(f"{name} {seconds:.3f} s" for name, seconds in times.items()))
    packages, gigabytes = size_of(folder)
    missing = left_out(commands["doctor"], variables)
    if missing:
        print(f"python_scan: MISSED, as these were not judged: {', '.join(missing)}")
    peak = peak_mb(commands["doctor"], environment=variables)
    results = [
        judge("packages in the environment", packages, 400, at_least=True),
        judge("its size, GB", gigabytes, 15, at_least=True),
        judge("--only python, seconds", times["doctor"], 1),
        judge("--only python: peak memory, MB", peak, 64),
    ]
    print(f"{'--only python / pip check':<58} {times['doctor'] / times['pip check']:8.2f}")
    return all(results) and not missing


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
