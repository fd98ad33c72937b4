"""What `run` adds to a command, and what `--import` adds to its slowest exercise.

Usage: run.py DOCTOR. The parts that need a GPU and torch are left out where there is none.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tomllib
from timing import judge, medians, succeeds

ROOT = Path(__file__).resolve().parents[2]
TORCH = [sys.executable, "-c", "import torch; (torch.ones(1, device='cuda') + 1).item()"]


def writer(megabytes):
    return f"dd if=/dev/zero bs=64k count={megabytes * 16} status=none"


def keeper_peak_mb(doctor, megabytes):
    """The command asks its own parent, which is the process that passes its output on."""
    script = f"{writer(megabytes)}; grep VmHWM /proc/$PPID/status >&2"
    done = subprocess.run(
        [doctor, "run", "--", "sh", "-c", script],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=True,
    )
    return int(done.stderr.split()[1]) / 1024


def plain_commands(doctor):
    times = medians({"true": ["true"], "run": [doctor, "run", "--", "true"]}, 100)
    yield judge("run -- true, ms more than true", 1000 * (times["run"] - times["true"]), 20)
    pipes = {
        "cat": ["sh", "-c", f"{writer(1024)} | cat | cat"],
        "run": ["sh", "-c", f'"$0" run -- {writer(1024)} | cat', doctor],
    }
    times = medians(pipes, 5)
    print(f"1 GB into a pipe: through cat {times['cat']:.2f} s, through run {times['run']:.2f} s")
    yield judge("rate of run / rate of cat", times["cat"] / times["run"], 0.5, at_least=True)
    small, large = keeper_peak_mb(doctor, 256), keeper_peak_mb(doctor, 1024)
    yield judge(f"memory for 1 GB / for 256 MB ({small:.1f} MB)", large / small, 1.1)


def torch_start(doctor):
    times = medians({"alone": TORCH, "run": [doctor, "run", "--", *TORCH]}, 7)
    print(f"torch and one kernel: alone {times['alone']:.2f} s, under run {times['run']:.2f} s")
    yield judge("run / torch alone", times["run"] / times["alone"], 1.05)


def exercise_alone(package, name):
    """Seconds, with empty caches as under --import."""
    data = tomllib.loads((ROOT / f"checks/data/packages/{package}.toml").read_text())
    code = next(each["code"] for each in data["exercise"] if each["name"] == name)
    common = (ROOT / "src/probes/python/import_package.py").read_text()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "exercise.py").write_text(f"{common}\n{code}\nmain(run)\n")
        caches = {"HOME": folder, "TMPDIR": folder, "CUDA_CACHE_DISABLE": "1"}
        settings = data.get("settings", {})
        forced = settings.get("forced", {}) | caches
        environment = settings.get("defaults", {}) | os.environ | forced
        command = [sys.executable, "-B", f"{folder}/exercise.py", data["module"], "run"]
        start = time.perf_counter()
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return time.perf_counter() - start


def exercises(doctor):
    whole, slowest = [], []
    names = None
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run([doctor, "--import", "--json"], capture_output=True, check=False)
        whole.append(time.perf_counter() - start)
        runs = json.loads(done.stdout)["facts"]["python_imports"]["value"]["runs"]
        # A bare import has no exercise in the data, and one that fails can't be timed.
        sound = [run for run in runs if not run["import_only"] and not run["error"]]
        names = names or [(run["framework"], run["exercise"]) for run in sound]
        times = {name: exercise_alone(*name) for name in names}
        names = [max(times, key=times.get)]
        slowest.append(times[names[0]])
    whole, slowest = statistics.median(whole), statistics.median(slowest)
    failed = [run["framework"] for run in runs if run["error"]]
    print(f"--import, {len(runs)} exercises: {whole:.1f} s; {names[0]} alone: {slowest:.1f} s")
    if failed:
        print(f"that includes trials of fixes, as these failed: {', '.join(failed)}")
    yield judge("--import / its slowest exercise", whole / slowest, 1.3)


def results(doctor):
    yield from plain_commands(doctor)
    if not succeeds(*TORCH):
        print("left out: torch's start and --import, which need a GPU and torch")
        return
    yield from torch_start(doctor)
    yield from exercises(doctor)


if __name__ == "__main__":
    sys.exit(0 if all(list(results(sys.argv[1]))) else 1)
