"""Times `cuda-doctor fleet summarize` against jq, on copies of a real report with 8 GPUs each."""

import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from timing import judge, medians, peak_mb

SAMPLE = Path(__file__).resolve().parent.parent / "scenarios/schema-1/validate.json"


def with_noise(gpu, index):
    rates = {name: rate * random.gauss(1, 0.01) for name, rate in gpu["measurements"].items()}
    return gpu | {"index": index, "measurements": rates}


def write_fleet(folder, nodes):
    report = json.loads(SAMPLE.read_text()) | {"redacted": False}
    for fact, key in [("gpu_status", "gpus"), ("driver_api", "devices"), ("stress_runs", "gpus")]:
        report["facts"][fact]["value"][key] *= 8
    folder.mkdir()
    for node in range(nodes):
        gpus = [with_noise(report["gpus"][0], index) for index in range(8)]
        text = json.dumps(report | {"host": f"gpu{node:05}", "gpus": gpus})
        (folder / f"{node}.json").write_text(text)


def main(doctor):
    if not shutil.which("jq"):
        print("fleet: skipped, as it needs jq")
        return True
    random.seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        write_fleet(small, 1000)
        write_fleet(large, 10000)
        ours = [doctor, "fleet", "summarize", "--strict"]
        times = medians({"1,000": [*ours, small], "10,000": [*ours, large]}, 5)
        times |= medians({"jq": ["jq", ".status", *large.iterdir()]}, 1)
        print("medians: " + ", ".join(f"{name} {seconds:.2f} s" for name, seconds in times.items()))
        return all([
            judge("jq / summarize", times["jq"] / times["10,000"], 2, at_least=True),
            judge("ten times the nodes / the time", times["10,000"] / times["1,000"], 12),
            judge("summarize: peak memory, MB", peak_mb([*ours, large], "VmHWM"), 256),
        ])


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
