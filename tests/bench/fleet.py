"""Times `cuda-doctor fleet summarize` against jq, on a real report that is given 8 GPUs."""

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
    return gpu | {"index": index, "serial": f"165282305432{index}", "measurements": rates}


def as_in_a_server(gpu, index):
    """With what the sample is too old to have: 18 NVLinks, a serial and more counters."""
    link = {"state": "up", "errors": 0, "replays": 0, "recoveries": 0, "failed_recoveries": 0}
    return gpu | {
        "index": index,
        "serial": f"165282305432{index}",
        "corrected_ecc_errors": 0,
        "rows_remapped_for_corrected": 0,
        "rows_remapped_for_uncorrected": 0,
        "banks_without_spare_rows": 0,
        "pcie_replays": 140,
        "nvlinks_up": 18,
        "nvlinks": [{"index": number} | link for number in range(18)],
    }


def write_fleet(folder, nodes):
    report = json.loads(SAMPLE.read_text()) | {"redacted": False}
    for fact, key in [("driver_api", "devices"), ("stress_runs", "gpus")]:
        report["facts"][fact]["value"][key] *= 8
    status = report["facts"]["gpu_status"]["value"]
    status["gpus"] = [as_in_a_server(status["gpus"][0], index) for index in range(8)]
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
            judge("jq / summarize", times["jq"] / times["10,000"], 10, at_least=True),
            judge("ten times the nodes / the time", times["10,000"] / times["1,000"], 12),
            judge("summarize: peak memory, MB", peak_mb([*ours, large]), 256),
        ])


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
