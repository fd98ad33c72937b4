"""Shows on a real GPU that `validate` passes a sound one and can fail.

Usage: validate.py DOCTOR [FOLDER]. With FOLDER, the healthy reports are saved there.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import print_results, run_json, save


def validate(doctor, *options, **variables):
    command = [doctor, "validate", "--json", "--redact", *options]
    return run_json(command, env=os.environ | variables)


def said(report):
    findings = report["findings"]
    return " | ".join(f"{each['cause']}: {'; '.join(each['evidence'])}" for each in findings)


def sound_gpu(doctor, save_to):
    levels = {"passive": "--level=passive", "standard": "--level=standard", "burn": "--duration=3"}
    for name, option in levels.items():
        code, report = validate(doctor, option)
        status = report["status"]
        yield f"{name}: {status} {said(report)}", code == 0 and status == "healthy"
        save(report, save_to, f"healthy-validate-{name}")


def planted_faults(doctor, seam):
    for what in ("bit", "tensor", "fp32", "fp64"):
        location = "offset 0x12345678" if what == "bit" else "block 5"
        code, report = validate(doctor, "--level", "standard", LD_PRELOAD=seam, SEAM=what)
        text = said(report)
        found = text.startswith("gpu-hardware-fault") and location in text
        yield f"a wrong {what}: {text}", code == 1 and found
    for what in ("sm70", "sm80"):
        _, report = validate(doctor, LD_PRELOAD=seam, SEAM=what)
        rate = report["gpus"][0]["measurements"].get("tensor_tflop_s", 0)
        holds = rate > 0 and "gpu-hardware-fault" not in said(report)
        yield f"the {what} tensor kernel: {rate:.0f} TFLOP/s", holds


def beside_a_job(doctor):
    command = [doctor, "validate", "--json", "--duration", "10m"]
    burn = subprocess.Popen(command, stdout=subprocess.PIPE)
    time.sleep(9)
    code, report = validate(doctor)
    holds = code == 3 and report["gpus"][0]["status"] == "incomplete"
    yield f"beside a job: exit {code} {said(report)}", holds
    code, report = validate(doctor, "--level", "passive")
    yield f"passive beside a job: exit {code} {report['status']}", code == 0
    burn.send_signal(signal.SIGINT)
    report = json.loads(burn.communicate()[0])
    holds = burn.returncode == 3 and "burn_tflop_s" in report["gpus"][0]["measurements"]
    yield f"Ctrl-C: exit {burn.returncode} {report['checks'][-1]['summary']}", holds


def results(doctor, save_to=None):
    yield from sound_gpu(doctor, save_to)
    with tempfile.TemporaryDirectory() as folder:
        seam = f"{folder}/seam.so"
        source = Path(__file__).with_name("seam.c")
        subprocess.run(["gcc", "-shared", "-fPIC", source, "-o", seam], check=True)
        yield from planted_faults(doctor, seam)
    yield from beside_a_job(doctor)


if __name__ == "__main__":
    sys.exit(print_results(results(*sys.argv[1:])))
